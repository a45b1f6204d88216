//! Statuses, dependencies, the log and lists.

use itertools::iproduct;
use serde_json::json;

use super::{act, add, column, lock};
use crate::harness::{one_user, text};

#[tokio::test]
async fn only_the_documented_moves_are_allowed() {
    let (_deployment, ilse) = one_user().await;
    let table = [
        ("todo", "in_progress blocked failed canceled"),
        ("in_progress", "done blocked failed canceled"),
        ("blocked", "todo in_progress failed canceled"),
        ("done", ""),
        ("failed", ""),
        ("canceled", ""),
    ];
    for ((from, allowed), (to, _)) in iproduct!(table, table) {
        let id = format!("{from}-{to}");
        let task = json!({"id": id, "title": "Glaze", "status": from});
        ilse.post("/v1/tasks/import", json!({"tasks": [{"task": task}]})).await.ok();
        let reply = act(&ilse, &id, "transition", json!({"status": to})).await;
        if from == to || allowed.contains(to) {
            let task = &reply.ok()["task"];
            assert_eq!((text(&task["status"]), &task["version"]), (to, &json!(1)));
            assert_eq!(task["retry_count"], i32::from(to == "blocked"));
        } else {
            assert_eq!(reply.refused(409, to), "invalid_transition");
        }
    }
}

#[tokio::test]
async fn a_cycle_or_an_unknown_dependency_is_refused_and_adds_nothing() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a", "b", "c", "d"]).await;
    let depend =
        async |id, others| act(&ilse, id, "dependencies", json!({"depends_on": others})).await;
    depend("b", ["a", "a"]).await.ok();
    depend("c", ["b", "a"]).await.ok();
    for other in ["a", "b", "c"] {
        assert_eq!(depend("a", ["d", other]).await.refused(409, other), "dependency_cycle");
    }
    depend("a", ["d", "ghost"]).await.refused(404, "ghost");
    assert_eq!(ilse.get("/v1/tasks/a").await.ok()["depends_on"], json!([]));
    ilse.post("/v1/tasks", json!({"id": "e", "title": "E", "depends_on": ["ghost"]}))
        .await
        .refused(404, "ghost");
    ilse.get("/v1/tasks/e").await.refused(404, "no task");

    act(&ilse, "b", "transition", json!({"status": "in_progress"}))
        .await
        .refused(409, "waits for a");
    act(&ilse, "b", "dependencies/remove", json!({"depends_on": ["a"]})).await.ok();
    act(&ilse, "b", "transition", json!({"status": "in_progress"})).await.ok();
}

#[tokio::test]
async fn every_list_is_paged() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a", "b", "c"]).await;
    for name in ["a", "b", "c"] {
        act(&ilse, "a", "events", json!({"event_type": name})).await.ok();
        lock(&ilse, "a", &[name]).await.ok();
    }
    for (path, list, field, expected) in [
        ("/v1/tasks", "tasks", "id", ["c", "b", "a"]),
        ("/v1/tasks/a/events", "events", "event_type", ["c", "b", "a"]),
        ("/v1/locks", "locks", "path", ["a", "b", "c"]),
    ] {
        let first = ilse.get(&format!("{path}?page_size=2")).await.ok();
        let token = text(&first["next_page_token"]);
        let last = ilse.get(&format!("{path}?page_size=2&page_token={token}")).await.ok();
        assert_eq!([column(&first[list], field), column(&last[list], field)].concat(), expected);
        assert_eq!(last["next_page_token"], "");
    }
}

#[tokio::test]
async fn bad_input_is_refused_with_its_cause() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a"]).await;
    for (path, body, cause) in [
        ("", json!({"title": " "}), "title is required"),
        ("", json!({"title": "a\0"}), "NUL"),
        ("", json!({"title": "A", "id": "x".repeat(201)}), "limit is 200"),
        ("/claim", json!({"lease_seconds": -1}), "lease_seconds"),
        ("/a/renew", json!({}), "lease_seconds is required"),
        ("/a/transition", json!({}), "status is required"),
        ("/a/events", json!({"event_type": "note", "payload": "[1]"}), "JSON object"),
        ("/a/locks", json!({"paths": ["a/../../b"]}), "leads out"),
        ("/a/locks", json!({"paths": vec!["a"; 1001]}), "limit is 1000"),
    ] {
        ilse.post(&format!("/v1/tasks{path}"), body).await.refused(400, cause);
    }
}
