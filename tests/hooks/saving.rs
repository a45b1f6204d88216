//! The conversation, saved before compaction and at the end.

use std::fs;

use serde_json::{Value, json};

use super::{Workspace, hook, turn};
use crate::harness::{Outcome, User, items, one_user, teammates, until};

fn with(mut record: Value, field: &str, value: impl Into<Value>) -> Value {
    record[field] = value.into();
    record
}

/// Oldest first.
async fn saved(user: &User) -> Vec<Value> {
    let page = user.get("/v1/memories?kinds=message&page_size=1000").await.ok();
    items(&page["memories"]).iter().rev().cloned().collect()
}

async fn saved_texts(user: &User) -> Vec<Value> {
    saved(user).await.iter().map(|message| message["content"].clone()).collect()
}

#[tokio::test]
async fn a_conversation_is_private_and_grows_only_by_its_new_turns() {
    let (_deployment, ilse, bram) = teammates().await;
    let workspace = Workspace::new();
    let mut records = vec![
        turn(0, "user", "My PIN is on the lid"),
        turn(1, "user", "Go"),
        turn(2, "assistant", "Done"),
    ];
    workspace.record(&records);
    assert_eq!(hook(&ilse, &workspace.event("PreCompact")).await, "");
    let first = saved(&ilse).await;
    assert_eq!(
        ["project", "thread", "speaker"].map(|field| first[2][field].clone()),
        ["hive", "claude-code:s1", "assistant"]
    );

    ilse.erase(&first[0]).await.ok();
    records.push(turn(3, "user", "Go"));
    workspace.record(&records);
    for _ in 0..2 {
        hook(&ilse, &workspace.event("SessionEnd")).await;
        assert_eq!(saved_texts(&ilse).await, ["Go", "Done", "Go"]);
    }
    assert_eq!(bram.list().await, [""; 0]);
}

#[tokio::test]
async fn neither_noise_nor_recalled_text_is_saved() {
    let (_deployment, ilse) = one_user().await;
    let workspace = Workspace::new();
    ilse.remember("The queen is marked blue").await;
    let parts = json!({"name": "Marks", "description": "Blue for this year"});
    ilse.post("/v1/topics", json!({"project": "hive", "parts": parts})).await.ok();
    let injected = hook(&ilse, &workspace.event("SessionStart")).await;
    let recalled = ilse.tool("recall", json!({"query": "queen", "limit": 1})).await.ok();
    assert!(injected.contains("Blue for") && recalled.contains("marked blue"));

    let text = |text: &str| json!({"type": "text", "text": text});
    let attached = |attachment| json!({"type": "attachment", "attachment": attachment});
    let mut failure = turn(9, "assistant", vec![text("API Error: overloaded")]);
    failure["message"]["model"] = "<synthetic>".into();
    workspace.record(&[
        json!({"type": "summary", "summary": "Queens"}),
        attached(json!({"type": "hook_additional_context", "content": [injected]})),
        turn(0, "user", vec![text(&injected), text("Which colour?"), json!({"type": "image"})]),
        turn(1, "assistant", vec![json!({"type": "thinking", "thinking": "Hm"})]),
        turn(2, "assistant", vec![json!({"type": "tool_use", "name": "recall", "input": {}})]),
        turn(3, "user", vec![json!({"type": "tool_result", "content": [text(&recalled)]})]),
        turn(4, "assistant", vec![text(&format!("I found this:\n{recalled}"))]),
        with(turn(5, "user", "Summary: the queen is blue"), "isCompactSummary", true),
        with(turn(6, "user", "A skill's text"), "isMeta", true),
        with(turn(7, "assistant", "A subagent's words"), "isSidechain", true),
        with(turn(8, "user", "Said before the fork"), "forkedFrom", json!({"sessionId": "s0"})),
        failure,
        turn(10, "user", "<command-name>/compact</command-name>\n  <command-args></command-args>"),
        turn(11, "user", vec![text("[Request interrupted by user]")]),
        attached(json!({"type": "queued_command", "prompt": "And next year?"})),
    ]);
    hook(&ilse, &workspace.event("SessionEnd")).await;
    assert_eq!(saved_texts(&ilse).await, ["Which colour?", "I found this:", "And next year?"]);
}

#[tokio::test]
async fn a_broken_line_costs_only_itself() {
    let (_deployment, ilse) = one_user().await;
    let workspace = Workspace::new();
    hook(&ilse, &workspace.event("SessionEnd")).await;

    let [first, huge, last] =
        [(0, "鍵\0".to_owned()), (1, "ha ".repeat(70_000)), (2, "Bye".into())]
            .map(|(second, text)| turn(second, "user", text));
    let bytes = [
        format!("\u{feff}{first}\r\n\r\n[1]\n{{\"type\": \"user\", \"mess\n").as_bytes(),
        b"\xff\xfe\n",
        format!("{huge}\n{last}\n{{\"type\":").as_bytes(),
    ]
    .concat();
    fs::write(workspace.transcript(), bytes).unwrap();
    hook(&ilse, &workspace.event("SessionEnd")).await;
    let texts = saved_texts(&ilse).await;
    assert_eq!((texts.len(), &texts[0], &texts[2]), (3, &json!("鍵"), &json!("Bye")));
}

#[tokio::test]
async fn a_long_conversation_is_saved_after_the_hook_has_returned() {
    let (_deployment, ilse) = one_user().await;
    let workspace = Workspace::new();
    workspace.record(&Vec::from_iter((0..1_001).map(|n| turn(n, "user", format!("Step {n}")))));
    let event = workspace.event("SessionEnd").to_string();
    let outcome = Outcome::of(&mut ilse.command(&["hook", "--seconds", "1"]), &event).await;
    assert_eq!(outcome.ok(), "");

    let count = async || ilse.post("/v1/memories/forget", json!({"all": true})).await.ok();
    until("every turn is saved", async || count().await["count"] == 1_001).await;
}
