//! The `task` tool and `scrubjay task`.

use scrubjay_core::text::estimate_tokens;
use serde_json::json;

use super::held_paths;
use crate::harness::{items, one_user};

#[tokio::test]
async fn an_agent_takes_a_task_from_start_to_finish() {
    let (_deployment, ilse) = one_user().await;
    let call = async |arguments| ilse.tool("task", arguments).await;
    call(json!({"action": "create", "id": "a", "text": "Fire\nthe kiln"})).await.ok();
    call(json!({"action": "create", "id": "b", "text": "Unload", "depends_on": ["a"]})).await.ok();
    let claim = call(
        json!({"action": "claim", "actor": "stoker", "paths": ["kiln"], "lease_seconds": 600}),
    )
    .await;
    assert_eq!(claim.data()["task"]["id"], "a");
    assert_eq!(call(json!({"action": "claim"})).await.ok(), "No task is ready.");
    call(json!({"action": "renew", "id": "a", "version": 1, "lease_seconds": 900})).await.ok();
    call(json!({"action": "lock", "id": "a", "paths": ["shelf", "cones"]})).await.ok();
    assert_eq!(
        call(json!({"action": "unlock", "id": "a", "paths": ["cones"], "version": 1})).await.ok(),
        "Released 1."
    );
    call(json!({"action": "note", "id": "a", "text": "Cone six"})).await.ok();
    let shown = call(json!({"action": "show", "id": "a"})).await;
    assert!(shown.data()["events"].to_string().contains("Cone six"));
    let shown = shown.ok();
    for part in [r#""Fire\nthe kiln""#, "in_progress version 1", r#"lock "shelf""#, "Cone six"] {
        assert!(shown.contains(part), "{shown}");
    }

    call(json!({"action": "move", "id": "a", "status": "done", "version": 1})).await.ok();
    assert!(held_paths(&ilse).await.is_empty());
    let listed = call(json!({"action": "list", "status": "todo"})).await;
    assert_eq!(
        listed.data()["tasks"],
        json!([{"id": "b", "title": "Unload", "status": "todo", "version": 0}])
    );
    call(json!({"action": "list", "paths": ["kiln"]})).await.refused("takes no paths");
    call(json!({"action": "burn"})).await.refused("must be one of");
}

#[tokio::test]
async fn the_tool_keeps_to_its_share_of_the_tokens() {
    let (_deployment, ilse) = one_user().await;
    let tools = ilse.mcp("tools/list", json!({})).await;
    let tool = items(&tools["tools"]).iter().find(|tool| tool["name"] == "task").unwrap();
    let tokens = estimate_tokens(&tool.to_string());
    assert!(tokens <= 260, "{tokens} tokens");
}

#[tokio::test]
async fn a_person_does_the_same_at_the_command_line() {
    let (_deployment, ilse) = one_user().await;
    for (command, expected) in [
        ("add Fire --id a", "a  todo  v0  Fire"),
        ("add Unload --id b", "b  todo"),
        ("depend b a", "depends_on"),
        ("list --ready", "Fire"),
        ("claim --actor stoker --lock kiln --lease 10m", "in_progress  v1  stoker  until"),
        ("renew a --lease 1h --expected-version 1", "kiln  a  until"),
        ("lock a shelf cones", "shelf  a"),
        ("unlock a cones --expected-version 1", "Released 1."),
        ("note a Hot", "Hot"),
        ("move a done --expected-version 1", "a  done  v2"),
        ("locks", "No locks."),
        ("log a", "ilse as stoker"),
        ("show b --json", r#""depends_on":["a"]"#),
    ] {
        let arguments = Vec::from_iter(["task"].into_iter().chain(command.split(' ')));
        let shown = ilse.cli(&arguments).await.ok();
        assert!(shown.contains(expected), "{command}: {shown}");
    }
    ilse.cli(&["task", "move", "a", "todo"]).await.failed("cannot go from done to todo");
}
