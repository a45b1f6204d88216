//! Claims and their leases.

use serde_json::json;

use super::{act, add, claim, column, held_paths, lock};
use crate::harness::one_user;

const HOUR: i32 = 60 * 60;

#[tokio::test]
async fn a_claim_takes_the_oldest_task_that_is_ready_for_its_actor() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["later", "first"]).await;
    act(&ilse, "later", "dependencies", json!({"depends_on": ["first"]})).await.ok();
    ilse.post("/v1/tasks", json!({"id": "meant", "title": "Fire", "assignee": "stoker"}))
        .await
        .ok();
    let next = async |actor| claim(&ilse, json!({"actor": actor})).await.ok()["task"]["id"].take();

    assert_eq!(
        column(&ilse.get("/v1/tasks?ready=true").await.ok()["tasks"], "id"),
        ["meant", "first"]
    );
    claim(&ilse, json!({"id": "later"})).await.refused(409, "waits for first");
    assert_eq!(next("potter").await, "first");
    assert!(next("potter").await.is_null());
    claim(&ilse, json!({"id": "first"})).await.refused(409, "assigned to potter");
    assert_eq!(next("stoker").await, "meant");
    act(&ilse, "first", "transition", json!({"status": "done"})).await.ok();
    assert_eq!(next("potter").await, "later");
}

#[tokio::test]
async fn a_claim_whose_path_is_taken_claims_nothing() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a", "b"]).await;
    claim(&ilse, json!({"paths": ["app"]})).await.ok();
    let before = ilse.get("/v1/tasks/b").await.ok();
    claim(&ilse, json!({"paths": ["docs", "app/db"]})).await.refused(409, "overlaps");
    assert_eq!(ilse.get("/v1/tasks/b").await.ok(), before);
    assert_eq!(held_paths(&ilse).await, ["app"]);
}

#[tokio::test]
async fn a_renewed_lease_lasts_and_a_dead_holders_task_is_taken_over() {
    let (mut deployment, ilse) = one_user().await;
    add(&ilse, &["alive", "dead", "plain"]).await;
    for id in ["alive", "dead"] {
        claim(&ilse, json!({"id": id, "paths": [id], "lease_seconds": HOUR})).await.ok();
    }
    lock(&ilse, "dead", &["afterthought"]).await.ok();
    claim(&ilse, json!({"paths": ["plain"]})).await.ok();
    let renewal = json!({"lease_seconds": 48 * HOUR, "expected_version": 1});
    act(&ilse, "alive", "renew", renewal.clone()).await.ok();
    act(&ilse, "plain", "renew", renewal.clone()).await.refused(409, "no lease");
    assert!(claim(&ilse, json!({})).await.ok()["task"].is_null());

    deployment.live_on_day(1).await;
    assert_eq!(held_paths(&ilse).await, ["alive", "plain"]);
    assert_eq!(
        act(&ilse, "dead", "renew", renewal.clone()).await.refused(409, "ended"),
        "lease_ended"
    );
    lock(&ilse, "dead", &["more"]).await.refused(409, "ended");

    let heir = json!({"actor": "heir", "paths": ["dead"], "lease_seconds": HOUR});
    let task = &claim(&ilse, heir).await.ok()["task"];
    assert_eq!(
        json!([task["id"], task["assignee"], task["retry_count"]]),
        json!(["dead", "heir", 1])
    );
    assert!(claim(&ilse, json!({})).await.ok()["task"].is_null());
    act(&ilse, "dead", "locks/release", json!({})).await.refused(400, "version");
    let events = &ilse.get("/v1/tasks/dead/events").await.ok()["events"];
    assert_eq!(
        column(events, "event_type"),
        ["state_transition", "lease_lapsed", "state_transition"]
    );

    act(&ilse, "dead", "renew", renewal).await.refused(409, "found 2");
    act(&ilse, "dead", "transition", json!({"status": "done"})).await.refused(400, "version");
    act(&ilse, "dead", "transition", json!({"status": "done", "expected_version": 1}))
        .await
        .refused(409, "found 2");
}
