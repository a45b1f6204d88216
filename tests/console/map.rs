//! The map that the viewer draws, and lists of what was true at a time.

use serde_json::{Value, json};

use crate::harness::{items, one_user, sorted, teammates, text};

/// The names of what the memory with this label names, its main topic first.
fn named_by(map: &Value, label: &str) -> Vec<String> {
    let find = |list: &str, field: &str, value: &Value| {
        items(&map[list]).iter().find(|each| each[field] == *value).unwrap()
    };
    let ids = items(&find("memories", "label", &label.into())["entity_ids"]);
    ids.iter().map(|id| text(&find("entities", "id", id)["name"]).to_owned()).collect()
}

#[tokio::test]
async fn it_gives_memories_their_main_topic_their_people_and_their_links() {
    let (_deployment, ilse, bram) = teammates().await;
    let meeting = json!({
        "content": "we met", "kind": "meeting", "tags": ["glazing"], "details": {"attendees": ["Odile"]},
        "visibility": "shared", "occurred_at": "2026-03-01",
    });
    let meeting = ilse.store(meeting).await;
    let old = ilse.store(json!({"content": "it is oak", "project": "shelf"})).await;
    let new = json!({"content": "ash now", "replaces": [old["id"]], "source": {"derived_from": [meeting["id"]]}});
    let new = ilse.store(new).await;
    ilse.store(json!({"content": "chatter", "kind": "message"})).await;
    ilse.settle().await;

    let map = ilse.get("/v1/graph/map").await.ok();
    assert_eq!(items(&map["memories"]).len(), 3, "{map}");
    assert_eq!(named_by(&map, "we met"), ["glazing", "Odile"]);
    assert_eq!(named_by(&map, "it is oak"), ["shelf"]);
    assert!(map["memories"][1]["valid_to"].is_string(), "{map}");
    let link = |from: &Value, to: &Value, relation| json!({"source_id": from["id"], "target_id": to["id"], "relation": relation});
    assert_eq!(
        map["links"],
        json!([link(&new, &old, "supersedes"), link(&meeting, &new, "supports")])
    );

    let shared = bram.get("/v1/graph/map").await.ok();
    let names = items(&shared["entities"]).iter().map(|entity| text(&entity["name"]).to_owned());
    assert_eq!(sorted(names.collect()), ["Odile", "glazing"]);
    assert_eq!(shared["links"], json!([]));
    assert_eq!(ilse.get("/v1/graph/map?until=2026-03-02").await.ok(), shared);
}

#[tokio::test]
async fn it_is_bounded() {
    let (_deployment, ilse) = one_user().await;
    ilse.store_all(
        (0..260).map(|n| json!({"content": format!("note {n}"), "tags": [format!("t{n}")]})),
    )
    .await;
    for (limit, memories, entities, truncated) in [(259, 259, 130, true), (260, 260, 130, false)] {
        let map = ilse.get(&format!("/v1/graph/map?limit={limit}")).await.ok();
        assert_eq!(
            (items(&map["memories"]).len(), items(&map["entities"]).len()),
            (memories, entities)
        );
        assert_eq!(map["truncated"], truncated);
    }
    assert_eq!(ilse.get("/v1/graph/map?limit=2001").await.refused(400, "limit"), "limit_exceeded");
}

#[tokio::test]
async fn a_list_goes_back_to_what_was_true_then() {
    let (_deployment, ilse) = one_user().await;
    let old = ilse.remember_at("2020-01-01", "The shelf is oak").await;
    ilse.store(json!({"content": "Ash", "occurred_at": "2022-01-01", "replaces": [old["id"]]}))
        .await;
    for (time, expected) in
        [("2019-01-01", &[][..]), ("2021-01-01", &["The shelf is oak"]), ("2023-01-01", &["Ash"])]
    {
        let page = ilse.get(&format!("/v1/memories?as_of={time}")).await.ok();
        assert_eq!(
            Vec::from_iter(items(&page["memories"]).iter().map(|each| text(&each["content"]))),
            expected
        );
    }
    ilse.get("/v1/memories?as_of=2021-01-01&states=archived").await.refused(400, "not both");
}
