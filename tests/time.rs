//! What was true then, and what was known then.

use serde_json::json;

use crate::harness::{items, one_user, teammates};

#[tokio::test]
async fn a_point_in_time_read_returns_nothing_later_however_much_came_after() {
    let (_deployment, ilse) = one_user().await;
    ilse.remember_at("2026-05-02T09:00Z", "Kiln note from the early morning shift").await;
    let later = (0..120).map(|number| json!({"content": format!("Kiln note {number}"), "kind": "chunk", "occurred_at": "2026-05-02T11:00Z"}));
    ilse.store_all(later).await;
    ilse.settle().await;
    let found = ilse.hits(json!({"query": "kiln note", "as_of": "2026-05-02T12:00+02:00"})).await;
    assert_eq!(found, ["Kiln note from the early morning shift"]);
    ilse.post("/v1/recall", json!({"query": "kiln", "as_of": "soon"})).await.refused(400, "as_of");
}

#[tokio::test]
async fn a_backfilled_event_takes_its_own_date_and_overrides_nothing_later() {
    let (_deployment, ilse) = one_user().await;
    let later = ilse.remember_at("2025-01-01", "I own the van").await;
    let sale = ilse.remember_at("2024-03-01", "I sold the van yesterday").await;
    ilse.settle().await;

    assert_eq!(sale["valid_from"], "2024-02-29T00:00:00Z");
    assert_eq!(ilse.reread(&later).await["state"], "active");
    assert_eq!(
        ilse.hits(json!({"query": "van", "as_of": "2024-02-29T12:00Z"})).await,
        ["I sold the van yesterday"]
    );
    assert!(ilse.hits(json!({"query": "van", "as_of": "2024-02-28"})).await.is_empty());
    let day = ilse.post("/v1/graph/explore", json!({"entity": "2024-02-29"})).await.ok();
    assert_eq!(day["memories"][0]["id"], sale["id"]);
}

#[tokio::test]
async fn history_that_arrives_out_of_order_lands_in_its_place() {
    let (_deployment, ilse) = one_user().await;
    let history = [
        ("2025-09-01", "Bram now lives in Riga"),
        ("2025-01-01", "Bram lives in Tartu"),
        ("2025-05-01", "Bram now lives in Oslo"),
    ];
    for (time, content) in history {
        ilse.remember_at(time, content).await;
        ilse.settle().await;
    }
    for (time, content) in history {
        let as_of = format!("{time}T12:00Z");
        assert_eq!(ilse.hits(json!({"query": "Bram lives", "as_of": as_of})).await, [content]);
        let facts = ilse.get(&format!("/v1/graph/facts?entity=Bram&as_of={as_of}")).await.ok();
        let [fact] = items(&facts["facts"]) else { panic!("{facts}") };
        assert_eq!(fact["object"], content.rsplit(' ').next().unwrap());
        assert_eq!(fact["valid_from"], format!("{time}T00:00:00Z"));
    }
}

#[tokio::test]
async fn known_at_gives_what_had_been_recorded_by_then() {
    let (_deployment, ilse) = one_user().await;
    let old = ilse.remember_at("2026-01-10", "Quill builds on Jenkins").await;
    let new = ilse.remember_at("2026-02-10", "Quill now builds on Buildkite").await;
    ilse.settle().await;
    for known in [&old, &new] {
        let request = json!({"query": "Quill builds", "as_of": "2026-03-01", "known_at": known["recorded_at"]});
        assert_eq!(json!(ilse.hits(request).await), json!([known["content"]]));
        let explored = ilse
            .post("/v1/graph/explore", json!({"entity": "Quill", "known_at": known["recorded_at"]}))
            .await
            .ok();
        assert_eq!(explored["facts"][0]["sources"][0]["memory_id"], known["id"]);
        assert!(explored["facts"][0]["valid_to"].is_null(), "{explored}");
    }
    assert!(ilse.hits(json!({"query": "Quill builds", "known_at": "2026-03-01"})).await.is_empty());
}

#[tokio::test]
async fn known_at_shows_an_earlier_text_to_its_owner_alone() {
    let (_deployment, ilse, bram) = teammates().await;
    let note = ilse.share("The vault code is 4471").await;
    ilse.edit(&note, json!({"content": "The vault code is with Ilse"})).await.ok();
    ilse.settle().await;
    let then = json!({"query": "vault code", "known_at": note["recorded_at"]});
    assert_eq!(ilse.hits(then.clone()).await, ["The vault code is 4471"]);
    assert!(bram.hits(then).await.is_empty());
}
