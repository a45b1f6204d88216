//! Commitments and the daily briefing.

use serde_json::{Value, json};

use crate::harness::{User, contents, one_user, teammates};

async fn promise(user: &User, content: &str, due_at: &str) -> Value {
    user.store(json!({"kind": "commitment", "content": content, "visibility": "shared", "details": {"due_at": due_at, "creditor": "Odile Varga"}})).await
}

#[tokio::test]
async fn a_commitment_falls_overdue_until_it_is_closed() {
    let (_deployment, ilse) = one_user().await;
    let late = promise(&ilse, "Return the samples", "2020-01-01").await;
    let early = promise(&ilse, "Paint the shed", "2999-01-01").await;
    assert_eq!([&late["overdue"], &early["overdue"]], [true, false]);
    assert_eq!(
        contents(&ilse.get("/v1/brief").await.ok()["commitments"]),
        ["Return the samples", "Paint the shed"]
    );
    let listed = ilse.cli(&["list", "--overdue", "--person", "odile"]).await.ok();
    assert!(listed.contains("overdue") && !listed.contains("shed"), "{listed}");

    ilse.tool("revise", json!({"id": late["id"], "status": "completed"})).await.ok();
    assert_eq!(
        ilse.edit(&late, json!({"details": {"due_at": "2020-01-01", "creditor": "Odile Varga"}}))
            .await
            .ok()["overdue"],
        false
    );
    assert_eq!(contents(&ilse.get("/v1/brief").await.ok()["commitments"]), ["Paint the shed"]);
    assert_ne!(promise(&ilse, "Return the samples", "2020-01-01").await["id"], late["id"]);
}

#[tokio::test]
async fn a_teammate_may_close_a_shared_commitment_and_change_nothing_else() {
    let (_deployment, ilse, bram) = teammates().await;
    let shared = promise(&ilse, "Paint the shed", "2999-01-01").await;
    let private = ilse.store(json!({"kind": "commitment", "content": "Call the dentist"})).await;
    let fact = ilse.share("The shed is green").await;

    bram.edit(&shared, json!({"status": "cancelled", "content": "Mine now"}))
        .await
        .refused(403, "only its owner");
    bram.edit(&private, json!({"status": "cancelled"})).await.refused(404, "");
    ilse.edit(&fact, json!({"status": "completed"})).await.refused(400, "only a commitment");
    let closed = bram.edit(&shared, json!({"status": "completed"})).await.ok();
    assert_eq!(
        [&closed["details"]["status"], &closed["owner"], &closed["editor"]],
        ["completed", "ilse", "bram"]
    );
}

#[tokio::test]
async fn a_day_follows_the_users_zone_even_when_clocks_change() {
    let (_deployment, ilse) = one_user().await;
    ilse.cli(&["activity", "settings", "--time-zone", "Europe/Tallinn"]).await.ok();
    // There, 29 March 2026 has 23 hours.
    for (content, time) in [
        ("Oak", "28T21:59:59"),
        ("Elm", "28T22:00:00"),
        ("Ash", "29T20:59:59"),
        ("Yew", "29T21:00:00"),
    ] {
        ilse.store(json!({"kind": "decision", "content": content, "occurred_at": format!("2026-03-{time}Z")})).await;
    }
    let day = async |query: &str| {
        contents(&ilse.get(&format!("/v1/briefing?date=2026-03-29{query}")).await.ok()["decisions"])
    };
    assert_eq!(day("").await, ["Ash", "Elm"]);
    assert_eq!(day("&time_zone=UTC").await, ["Yew", "Ash"]);
    assert!(
        ilse.cli(&["brief", "2026-03-29"]).await.ok().starts_with("2026-03-29 (Europe/Tallinn)")
    );
    ilse.get("/v1/briefing?date=soon").await.refused(400, "not a date");
}

#[tokio::test]
async fn the_brief_holds_today_and_names_each_memory_once() {
    let (_deployment, ilse) = one_user().await;
    // The old one is stored last, so only its time keeps it out of today.
    ilse.store(json!({"kind": "meeting", "content": "Roof review"})).await;
    ilse.store(json!({"kind": "meeting", "content": "Kick-off", "occurred_at": "2020-01-01"}))
        .await;

    let brief = ilse.tool("brief", json!({})).await;
    assert_eq!(contents(&brief.data()["today"]), ["Roof review"]);
    assert_eq!(contents(&brief.data()["recent"]), ["Kick-off"]);
}
