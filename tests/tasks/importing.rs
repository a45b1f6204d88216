//! Tasks from another system.

use serde_json::{Value, json};

use super::{claim, column, held_paths};
use crate::harness::{User, one_user, text};

async fn import(user: &User, tasks: &Value, dry_run: bool) -> Value {
    user.post("/v1/tasks/import", json!({"tasks": tasks, "dry_run": dry_run})).await.ok()["outcomes"].take()
}

#[tokio::test]
async fn an_import_keeps_a_tasks_history_and_adds_nothing_the_second_time() {
    let (_deployment, ilse) = one_user().await;
    let (then, later) = ("2025-03-01T09:00:00Z", "2025-03-02T09:00:00Z");
    let task = json!({
        "id": "fire", "title": "Fire", "status": "blocked", "assignee": "stoker", "retry_count": 2,
        "version": 5, "depends_on": ["glaze"], "created_at": then, "updated_at": later,
    });
    let tasks = json!([
        {
            "task": task,
            "locks": [{"id": "l1", "path": "kiln", "active": true}, {"id": "l2", "path": "../kiln"}],
            "events": [
                {"id": "e2", "event_type": "note", "actor": "stoker", "user": "bram", "created_at": later},
                {"id": "e1", "event_type": "note", "actor": "potter", "created_at": then},
            ],
        },
        {"task": {"id": "glaze", "title": "Glaze", "status": "done"}},
    ]);
    assert_eq!(column(&import(&ilse, &tasks, true).await, "result"), ["added", "added"]);
    assert_eq!(ilse.get("/v1/tasks").await.ok()["tasks"], json!([]));
    for result in ["added", "present"] {
        assert_eq!(column(&import(&ilse, &tasks, false).await, "result"), [result, result]);
    }

    let stored = ilse.get("/v1/tasks/fire").await.ok();
    for (field, value) in task.as_object().unwrap() {
        assert_eq!(&stored[field], value, "{field}");
    }
    assert_eq!(held_paths(&ilse).await, ["kiln"]);
    assert_eq!(column(&ilse.get("/v1/locks?history=true").await.ok()["locks"], "id"), ["l2", "l1"]);
    let events = &ilse.get("/v1/tasks/fire/events").await.ok()["events"];
    assert_eq!(column(events, "id"), ["e2", "e1"]);
    assert_eq!(column(events, "user"), ["ilse", "ilse"]);
}

#[tokio::test]
async fn an_import_brings_in_no_cycle_or_overlap_and_one_bad_task_holds_back_no_other() {
    let (_deployment, ilse) = one_user().await;
    let locks = json!([{"path": "kiln", "active": true}]);
    let tasks = json!([
        {"task": {"id": "a", "title": "A", "depends_on": ["b"]}, "locks": locks},
        {"task": {"id": "clash", "title": "Clash"}, "locks": locks},
        {"task": {"id": "untitled"}},
        {"task": {"id": "early", "title": "Early", "depends_on": ["unseen"]}},
        {"task": {"id": "b", "title": "B", "depends_on": ["a"]}},
    ]);
    let outcomes = import(&ilse, &tasks, false).await;
    assert_eq!(column(&outcomes, "result"), ["added", "refused", "refused", "added", "added"]);
    for (row, cause) in [(1, "overlaps"), (2, "title"), (4, "cycle")] {
        assert!(text(&outcomes[row]["cause"]).contains(cause), "{outcomes}");
    }
    ilse.get("/v1/tasks/clash").await.refused(404, "no task");
    assert_eq!(claim(&ilse, json!({})).await.ok()["task"]["id"], "b");
    assert!(claim(&ilse, json!({})).await.ok()["task"].is_null());
}
