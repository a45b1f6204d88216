//! Conversations, and the records that a language model draws from them.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Team, answered, assert_has, detail, teammates, texts};
use crate::harness::{MockModel, items, text};

const SAID: &str = "I like tabs, and by the way we build the hive with Rust";
const LIKES: &str = "Ilse likes tabs for indentation";
const STACK: &str = "The hive is built with Rust";

async fn with_model() -> (Team, MockModel) {
    let model = MockModel::start().await;
    let facts = json!([
        {"content": LIKES, "category": "preference"},
        {"content": STACK, "category": "tech_stack"},
    ]);
    model.gives(SAID, facts);
    let url = model.url();
    let settings =
        [("SCRUBJAY_LLM_URL", &*url), ("SCRUBJAY_LLM_MODEL", "mock"), ("SCRUBJAY_WORK_TRIES", "1")];
    (Team::start_with(&settings).await, model)
}

fn conversation(said: &str) -> Value {
    let messages = json!([
        {"role": "user", "content": said},
        {"role": "assistant", "content": " "},
        {"role": "assistant", "content": null},
        {"role": "assistant", "content": [{"type": "text", "text": "Noted"}]},
    ]);
    json!({"messages": messages, "project_id": "hive", "domain": "coding"})
}

#[tokio::test]
async fn facts_are_placed_by_their_category_and_the_raw_text_stays_private() {
    let (team, _model) = with_model().await;
    let (ilse, bram) = (team.member("ilse"), team.member("bram"));
    let task = ilse.task("/v1/memories", conversation(SAID)).await;
    assert_has(&task, json!({"status": "completed", "error": null}));
    let records = items(&task["result"]["memories"]);
    for (content, scope, visibility) in [(LIKES, "global", "private"), (STACK, "project", "shared")]
    {
        let record = records.iter().find(|record| record["memory"] == content).unwrap();
        assert_has(record, json!({"scope": scope, "visibility": visibility, "domain": "coding"}));
        assert_has(record, json!({"owner_user_id": "ilse", "source_type": "conversation"}));
    }
    ilse.native.settle().await;

    assert_eq!(ilse.listed("").await, [LIKES, STACK]);
    assert_eq!(bram.native.list().await, [STACK]);
    let found = texts(&ilse.find(json!({"query": "tabs"})).await);
    assert!(found.contains(&LIKES.to_owned()) && !found.contains(&SAID.to_owned()), "{found:?}");
    detail(&bram.get(&format!("/v1/memories/status/{}", text(&task["task_id"]))).await, 404);

    let deleted = ilse.send(Method::DELETE, "/v1/memories", json!({})).await.ok();
    assert_eq!(deleted["message"], "Deleted 1 memories (preserved 1 shared)");
    assert_eq!(ilse.native.list().await, [STACK]);
}

#[tokio::test]
async fn a_given_visibility_holds_for_every_fact() {
    let (team, _model) = with_model().await;
    let mut request = conversation(SAID);
    request["visibility"] = "private".into();
    let task = team.member("ilse").task("/v1/memories", request).await;
    assert_eq!(texts(&task["result"]["memories"]), [LIKES, STACK]);
    assert!(team.member("bram").listed("").await.is_empty());
}

#[tokio::test]
async fn the_tool_waits_for_the_facts_and_a_resent_conversation_adds_nothing() {
    let (team, model) = with_model().await;
    let (ilse, mut arguments) = (team.member("ilse"), conversation(SAID));
    arguments["wait"] = true.into();
    for _ in 0..2 {
        let task = ilse.use_tool("remember_conversation", arguments.clone()).await;
        assert_eq!((&task["status"], task.get("error")), (&json!("completed"), None));
        assert_eq!(texts(&task["result"]["memories"]), [LIKES, STACK]);
    }
    assert_eq!(ilse.native.list().await.len(), 4);
    assert_eq!(model.calls(), 1);
}

#[tokio::test]
async fn a_failed_extraction_says_so_and_the_conversation_stays_findable() {
    let (team, model) = with_model().await;
    model.says("Odile keeps bees", "I would rather not.");
    let (ilse, mut arguments) = (team.member("ilse"), conversation("Odile keeps bees"));
    arguments["wait"] = true.into();
    let task = ilse.use_tool("remember_conversation", arguments).await;
    assert_has(&task, json!({"status": "failed", "result": null}));
    assert!(!text(&task["error"]).is_empty());
    assert_eq!(
        ilse.get(&format!("/v1/memories/status/{}", text(&task["task_id"]))).await.ok(),
        task
    );
    assert_eq!(ilse.find(json!({"query": "bees"})).await[0]["memory"], "Odile keeps bees");
}

#[tokio::test]
async fn with_no_model_the_messages_are_the_result() {
    let (_team, ilse, _) = teammates().await;
    let task = ilse.task("/v1/memories", conversation(SAID)).await;
    assert_eq!(texts(&task["result"]["memories"]), [SAID, "Noted"]);
    assert!(ilse.listed("").await.is_empty());

    let message = json!({"role": "user", "content": "Again"});
    for messages in [json!([]), json!(["Hello"]), json!(vec![message; 501])] {
        let refusal =
            answered(&ilse.post("/v1/memories", json!({"messages": messages})).await, 422);
        assert_eq!(refusal["detail"][0]["loc"], json!(["body", "messages"]));
    }
}
