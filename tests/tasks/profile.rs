//! The documented replies of the `insights` profile's task tools.

use serde_json::{Value, json};

use super::{add, column, held_paths};
use crate::harness::{User, items, one_user, text};

async fn call(user: &User, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&user.profile_tool("insights", tool, arguments).await.ok()).unwrap()
}

async fn fails(user: &User, tool: &str, arguments: Value, message: &str) {
    let reply = user.profile_tool("insights", tool, arguments).await.0;
    assert_eq!(reply["isError"], true, "{reply}");
    assert_eq!(reply["content"][0]["text"], format!("Error executing tool {tool}: {message}"));
}

fn transition(id: &str, from: &str, to: &str, version: i32) -> Value {
    json!({"task_id": id, "from_state": from, "to_state": to, "actor": "potter", "expected_version": version})
}

#[tokio::test]
async fn tasks_are_created_read_and_listed() {
    let (_deployment, ilse) = one_user().await;
    assert_eq!(call(&ilse, "list_tasks", json!({})).await, json!([]));
    let first =
        call(&ilse, "create_task", json!({"title": "Fire", "owner": "stoker", "task_id": "a"}))
            .await;
    let time = text(&first["created_at"]);
    time.parse::<jiff::Timestamp>().unwrap();
    let expected = json!({
        "task_id": "a", "title": "Fire", "status": "todo", "owner": "stoker", "retry_count": 0,
        "version": 0, "created_at": time, "updated_at": time,
    });
    assert_eq!(first, expected);
    let second = call(&ilse, "create_task", json!({"title": "Unload", "task_id": ""})).await;
    text(&second["task_id"]).parse::<uuid::Uuid>().unwrap();
    fails(
        &ilse,
        "create_task",
        json!({"title": "Again", "task_id": "a"}),
        "a task with the id a exists already",
    )
    .await;

    assert_eq!(call(&ilse, "get_task", json!({"task_id": "a"})).await, first);
    assert_eq!(
        ilse.profile_tool("insights", "get_task", json!({"task_id": "z"})).await.ok(),
        "Task not found."
    );
    assert_eq!(call(&ilse, "list_tasks", json!({})).await, json!([second, first]));
    assert_eq!(
        call(&ilse, "list_tasks", json!({"status": "todo", "limit": 1})).await,
        json!([second])
    );
    assert_eq!(call(&ilse, "list_tasks", json!({"status": "done"})).await, json!([]));
}

#[tokio::test]
async fn a_transition_fails_in_the_documented_order_and_is_logged() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a", "b"]).await;
    let ids = json!(["b", " ", "b"]);
    let reply =
        call(&ilse, "add_task_dependencies", json!({"task_id": "a", "depends_on_task_ids": ids}))
            .await;
    assert_eq!(reply, json!({"task_id": "a", "depends_on_task_ids": ids, "count": 3}));
    let cycle = json!({"task_id": "b", "depends_on_task_ids": ["a"]});
    fails(&ilse, "add_task_dependencies", cycle, "b cannot depend on a: that would be a cycle")
        .await;

    for (arguments, message) in [
        (transition("z", "blocked", "over", 7), "'over' is not a valid TaskState"),
        (transition("z", "blocked", "done", 7), "z"),
        (transition("a", "blocked", "done", 7), "expected version 7, found 0"),
        (transition("a", "blocked", "done", 0), "expected blocked, found todo"),
        (transition("a", "todo", "done", 0), "invalid task state transition"),
        (transition("a", "todo", "in_progress", 0), "task dependencies not complete"),
    ] {
        fails(&ilse, "transition_task", arguments, message).await;
    }
    let mut arguments = transition("a", "todo", "blocked", 0);
    arguments["reason"] = "No gas".into();
    let moved = call(&ilse, "transition_task", arguments).await;
    let task = call(&ilse, "get_task", json!({"task_id": "a"})).await;
    assert_eq!(
        json!([task["status"], task["version"], task["retry_count"]]),
        json!(["blocked", 1, 1])
    );
    let events = call(&ilse, "list_task_events", json!({"task_id": "a"})).await;
    assert_eq!(moved, json!({"task": task, "event_id": events[0]["id"]}));
    let expected = json!([{
        "id": moved["event_id"], "task_id": "a", "event_type": "state_transition", "actor": "potter",
        "payload": {"from_state": "todo", "to_state": "blocked", "reason": "No gas", "evidence": ""},
        "created_at": task["updated_at"],
    }]);
    assert_eq!(events, expected);
}

#[tokio::test]
async fn locks_outlast_their_task_until_they_are_released() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a", "b"]).await;
    let taken = call(
        &ilse,
        "assign_task_locks",
        json!({"task_id": "a", "resources": ["./app//db/", " ", "docs"]}),
    )
    .await;
    assert_eq!(items(&taken["lock_ids"]).len(), 2);
    assert_eq!(taken, json!({"task_id": "a", "lock_ids": taken["lock_ids"], "count": 2}));
    call(&ilse, "transition_task", transition("a", "todo", "canceled", 0)).await;
    let overlapping = json!({"task_id": "b", "resources": ["app/dbx", "app/db/pool.rs"]});
    fails(&ilse, "assign_task_locks", overlapping, "task lock path overlap").await;
    assert_eq!(held_paths(&ilse).await, ["app/db", "docs"]);

    for (resources, count) in [(json!([""]), 0), (json!(["docs"]), 1), (Value::Null, 1)] {
        let reply =
            call(&ilse, "release_task_locks", json!({"task_id": "a", "resources": resources}))
                .await;
        assert_eq!(reply, json!({"task_id": "a", "released": count}));
    }
}

#[tokio::test]
async fn events_are_appended_and_listed_newest_first() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a"]).await;
    let note = |payload: &str| json!({"task_id": "a", "event_type": "note", "actor": "potter", "payload_json": payload});
    let first = call(&ilse, "append_task_event", note("")).await;
    let second = call(&ilse, "append_task_event", note(r#"{"cone": 6}"#)).await;
    assert_eq!(json!([first["payload"], second["payload"]]), json!([{}, {"cone": 6}]));
    fails(&ilse, "append_task_event", note("6"), "the payload must be a JSON object").await;

    let events = call(&ilse, "list_task_events", json!({"task_id": "a"})).await;
    assert_eq!(events, json!([second, first]));
    assert_eq!(column(&events, "actor"), ["potter", "potter"]);
    assert_eq!(
        call(&ilse, "list_task_events", json!({"task_id": "a", "limit": 1})).await,
        json!([second])
    );
    assert_eq!(call(&ilse, "list_task_events", json!({"task_id": "z"})).await, json!([]));
}
