//! Search.

use serde_json::json;

use super::{assert_has, assert_refused, each, hours_ago, one_desk, topic};
use crate::harness::items;

#[tokio::test]
async fn it_gives_matching_nodes_and_events_with_their_neighbours() {
    let (_office, ilse) = one_desk().await;
    let more = json!({
        "details": {"counterparty": "Marta Kivi", "artifact": "Quote 114", "artifact_type": "email"},
        "entities": [topic("Roofing")],
    });
    let decision = ilse.node("decision", "Buy slate", more).await;
    ilse.node("commitment", "Book the crane", json!({"entities": [topic("Roofing")]})).await;
    ilse.node("commitment", "Renew insurance", json!({})).await;
    let event = ilse.bundle(json!({"keystrokes_typed": "slate colours"})).await;
    for (summary, from, to) in [("This morning", 1, -1), ("Yesterday", 25, 24)] {
        let slice =
            json!({"summary": summary, "start_time": hours_ago(from), "end_time": hours_ago(to)});
        ilse.post("/api/ingest/slice", slice).await.ok();
    }
    ilse.native.settle().await;

    let found = ilse.post("/api/search/deep", json!({"query": "slate"})).await.ok();
    let [node, raw] = items(&found["results"]) else { panic!("{found}") };
    assert_has(
        node,
        json!({
            "id": decision["id"], "timestamp": decision["occurred_at"], "match_source": "graph_node",
            "label": "Decision", "title": "Buy slate",
        }),
    );
    assert_eq!(node["properties"]["person"], "Marta Kivi");
    assert_has(
        raw,
        json!({
            "id": event["id"], "timestamp": event["timestamp"], "match_source": "raw_event",
            "event_type": "interaction_bundle", "text": "slate colours", "score": 0.5,
        }),
    );
    assert_eq!(found["query"], "slate");
    let artifacts = json!([{"title": "Quote 114", "url_or_path": null, "type": "email"}]);
    assert_has(&found["related"], json!({"concepts": ["Roofing"], "artifacts": artifacts}));
    assert_eq!(each(&found["related"]["episodes"], "summary"), ["This morning"]);
    assert_eq!(each(&found["open_loops"], "title"), ["Book the crane"]);

    let by_person = ilse.use_tool("search", json!({"query": "kivi"})).await;
    assert_eq!(each(&by_person["results"], "title"), ["Buy slate"]);
    assert_eq!(ilse.use_tool("deep_search", json!({"query": "kivi"})).await, by_person);
    assert_eq!(ilse.use_tool("search", json!({"query": "zebra"})).await["results"], json!([]));
}

#[tokio::test]
async fn the_route_is_held_to_its_limits() {
    let (_office, ilse) = one_desk().await;
    ilse.post("/api/search/deep", json!({"query": "é".repeat(2_000), "limit": 50})).await.ok();
    for (body, cause) in [
        (json!({}), "query"),
        (json!({"query": ""}), "query"),
        (json!({"query": "é".repeat(2_001)}), "query"),
        (json!({"query": "a", "limit": 0}), "limit"),
        (json!({"query": "a", "limit": 51}), "limit"),
        (json!({"query": "a", "project_id": "a".repeat(129)}), "project_id"),
        (json!({"query": "a", "mood": "sunny"}), "mood"),
    ] {
        assert_refused(&ilse.post("/api/search/deep", body).await, 422, cause);
    }
}
