//! Who sees and changes tasks.

use scrubjay_core::Role;
use serde_json::{Value, json};

use super::{act, add, claim, column, held_paths, lock};
use crate::harness::{one_user, teammates};

fn changes() -> [(&'static str, Value); 7] {
    [
        ("transition", json!({"status": "canceled"})),
        ("renew", json!({"lease_seconds": 60})),
        ("dependencies", json!({"depends_on": []})),
        ("dependencies/remove", json!({"depends_on": []})),
        ("locks", json!({"paths": ["docs"]})),
        ("locks/release", json!({})),
        ("events", json!({"event_type": "note"})),
    ]
}

#[tokio::test]
async fn another_tenant_neither_sees_nor_is_held_up_by_a_task() {
    let (deployment, ilse) = one_user().await;
    let stranger = deployment.user("egret", "ilse");
    add(&ilse, &["kiln"]).await;
    lock(&ilse, "kiln", &["app"]).await.ok();

    for path in ["/v1/tasks/kiln", "/v1/tasks/kiln/events", "/v1/locks?task_id=kiln"] {
        stranger.get(path).await.refused(404, "no task");
    }
    for (action, body) in changes() {
        act(&stranger, "kiln", action, body).await.refused(404, "no task");
    }
    assert_eq!(stranger.get("/v1/tasks").await.ok()["tasks"], json!([]));
    assert!(held_paths(&stranger).await.is_empty());
    assert!(claim(&stranger, json!({})).await.ok()["task"].is_null());
    add(&stranger, &["kiln"]).await;
    lock(&stranger, "kiln", &["app"]).await.ok();
    act(&stranger, "kiln", "locks/release", json!({})).await.ok();
    assert_eq!(held_paths(&ilse).await, ["app"]);
}

#[tokio::test]
async fn a_reader_only_reads() {
    let (deployment, ilse) = one_user().await;
    let reader = deployment.user_in_role("heron", "odile", Role::Reader);
    add(&ilse, &["kiln"]).await;

    assert_eq!(column(&reader.get("/v1/tasks").await.ok()["tasks"], "id"), ["kiln"]);
    for (action, body) in changes() {
        act(&reader, "kiln", action, body).await.refused(403, "writer");
    }
    for (path, body) in
        [("", json!({"title": "A"})), ("/claim", json!({})), ("/import", json!({"tasks": [{}]}))]
    {
        reader.post(&format!("/v1/tasks{path}"), body).await.refused(403, "writer");
    }
}

#[tokio::test]
async fn the_log_holds_the_verified_user_beside_the_claimed_actor() {
    let (_deployment, ilse, bram) = teammates().await;
    add(&ilse, &["kiln"]).await;
    claim(&bram, json!({"actor": "ilse"})).await.ok();
    act(&bram, "kiln", "events", json!({"event_type": "note", "actor": "ilse"})).await.ok();

    let events = &ilse.get("/v1/tasks/kiln/events").await.ok()["events"];
    assert_eq!(column(events, "actor"), ["ilse", "ilse"]);
    assert_eq!(column(events, "user"), ["bram", "bram"]);
}
