//! What a writer sees of the filter.

use scrubjay_core::limits;
use scrubjay_proto::v1::Redaction;
use serde_json::json;

use super::planted::{WORD, key};
use crate::harness::{contents, grpc, one_user};

const SAID: &str = "password: tulip99, card 4111 1111 1111 1111";
const KEPT: &str = "password: [REDACTED_PASSWORD], card [REDACTED_PAYMENT_CARD]";

#[tokio::test]
async fn each_protocol_says_what_was_redacted() {
    let (_deployment, ilse) = one_user().await;
    let report = |field: &str| {
        json!([
            {"field": field, "kind": "password", "count": 1},
            {"field": field, "kind": "payment_card", "count": 1},
        ])
    };
    let memory = ilse.remember(SAID).await;
    assert_eq!((&memory["content"], &memory["redactions"]), (&json!(KEPT), &report("content")));
    assert_eq!(ilse.reread(&memory).await["redactions"], json!([]));

    let batch = json!({"memories": [{"content": "Odile keeps bees"}, {"content": SAID}]});
    let reply = ilse.post("/v1/memories/batch", batch).await.ok();
    assert_eq!(reply["redactions"], report("memories[1].content"));

    let request = grpc::memory_request(&format!("{0} or {0}", key()));
    let memory = ilse.grpc().ingest().create_memory(request).await.unwrap().into_inner();
    let twice = Redaction { field: "content".into(), kind: "api_key".into(), count: 2 };
    assert_eq!(memory.redactions, [twice]);

    let sentence = "Redacted: password in content, payment_card in content.";
    let reply = ilse.tool("remember", json!({"content": SAID})).await;
    assert!(reply.ok().contains(sentence), "{}", reply.0);
    assert_eq!(reply.data()["redactions"], report("content"));
    let reply = ilse.tool("revise", json!({"id": memory.id, "content": SAID})).await;
    assert!(reply.ok().contains(sentence), "{}", reply.0);
    assert_eq!(ilse.cli(&["remember", SAID]).await.stderr.trim_end(), sentence);
}

#[tokio::test]
async fn a_map_keeps_every_entry_and_a_filter_finds_what_was_redacted() {
    let (_deployment, ilse) = one_user().await;
    let metadata = json!({key(): "old", key() + "2": "new", "password": WORD, "port": "5432"});
    let memory =
        ilse.store(json!({"content": "Keys", "thread": key(), "metadata": metadata})).await;
    assert_eq!(
        memory["metadata"],
        json!({
            "[REDACTED_API_KEY]": "old",
            "[REDACTED_API_KEY] 2": "new",
            "password": "[REDACTED_PASSWORD]",
            "port": "5432",
        }),
    );
    let page = ilse.get(&format!("/v1/memories?thread={}", key())).await.ok();
    assert_eq!(contents(&page["memories"]), ["Keys"]);
}

#[tokio::test]
async fn a_text_at_its_limit_is_taken_though_its_placeholders_are_longer() {
    let (_deployment, ilse) = one_user().await;
    let filled = |length: usize| ".".repeat(length - 14) + " password=abcd";
    let (content, tag) = (filled(limits::CONTENT_CHARS), filled(limits::LABEL_CHARS));
    let memory = ilse.store(json!({"content": content, "tags": [tag]})).await;
    assert!(memory["content"].as_str().unwrap().ends_with("=[REDACTED_PASSWORD]"));
    ilse.edit(&memory, json!({"pinned": true})).await.ok();
    ilse.recall(&filled(limits::QUERY_CHARS)).await;

    let too_long = json!({"content": filled(limits::CONTENT_CHARS + 1)});
    ilse.post("/v1/memories", too_long).await.refused(400, "content has 200001 characters");
}

#[tokio::test]
async fn a_retry_and_a_repeat_are_the_same_write() {
    let (_deployment, ilse) = one_user().await;
    let request = json!({"content": SAID, "request_id": "first"});
    let memory = ilse.store(request.clone()).await;
    assert_eq!(ilse.store(request).await, memory);
    assert_eq!(ilse.remember(KEPT).await["id"], memory["id"]);

    let edit = json!({"title": SAID, "expected_version": 1, "request_id": "second"});
    for _ in 0..2 {
        assert_eq!(ilse.edit(&memory, edit.clone()).await.ok()["version"], 2);
    }
}

#[tokio::test]
async fn memories_that_share_only_a_placeholder_both_stand() {
    let (_deployment, ilse) = one_user().await;
    for service in ["billing", "search"] {
        ilse.remember(&format!("The key of the {service} service is {}", key())).await;
        ilse.settle().await;
    }
    assert_eq!(ilse.list().await.len(), 2);
    assert_eq!(ilse.get("/v1/conflicts").await.ok()["conflicts"], json!([]));
}
