//! The graph's data.

use serde_json::{Value, json};

use super::{assert_refused, each, one_desk, topic};
use crate::harness::{items, sorted, text};

/// The app drops the whole graph if one of these is neither a string nor null.
const TEXT_FIELDS: &str = "name title verdict rationale task due_date synthesis suggestion takeaway \
    source_url_or_doc project_id created_at timestamp";

/// Each link as `source TYPE target`, by name. It checks that the app could decode the graph.
fn sentences(graph: &Value) -> Vec<String> {
    let nodes = items(&graph["nodes"]);
    for node in nodes {
        assert!(node["labels"][0].is_string() && node["timestamp_iso"].is_string(), "{node}");
        let is_text = |field| node[field].is_string() || node[field].is_null();
        assert!(TEXT_FIELDS.split_whitespace().all(is_text), "{node}");
    }
    let name = |id: &Value| {
        let node = nodes.iter().find(|node| text(&node["id"]) == id).expect("a link has its ends");
        text(node.get("name").unwrap_or(&node["title"]))
    };
    let sentence = |link: &Value| {
        format!("{} {} {}", name(&link["source"]), text(&link["type"]), name(&link["target"]))
    };
    sorted(items(&graph["links"]).iter().map(sentence).collect())
}

#[tokio::test]
async fn every_type_of_link_is_drawn() {
    let (_office, ilse) = one_desk().await;
    let source = json!({"events": [ilse.bundle(json!({"window_title": "Inbox"})).await["id"]]});
    let roofing = json!([topic("Roofing")]);
    for (kind, title, details) in [
        ("decision", "Slate", json!({"counterparty": "Marta", "artifact": "Quote"})),
        (
            "commitment",
            "Samples",
            json!({"debtor": "Marta", "creditor": "Bram", "due_at": "2026-05-01"}),
        ),
        ("meeting", "Visit", json!({"attendees": ["Bram"]})),
    ] {
        let more = json!({"details": details, "entities": roofing, "source": source});
        ilse.node(kind, title, more).await;
    }
    let more = json!({
        "entities": [topic("Roofing"), {"name": "Marta", "type": "person"}],
        "facts": [{"subject": "Marta", "relation": "associated_with", "object": "Roofing"}],
    });
    ilse.node("reflection", "Pattern", more).await;

    let graph = ilse.get("/api/graph/data").await.ok();
    assert_eq!(
        sentences(&graph),
        [
            "Bram ATTENDED Visit",
            "Inbox MENTIONED Roofing",
            "Marta ASSOCIATED_WITH Roofing",
            "Pattern ABOUT_TOPIC Roofing",
            "Pattern INVOLVES_PERSON Marta",
            "Samples ABOUT_TOPIC Roofing",
            "Samples DERIVED_FROM Inbox",
            "Samples PROMISED_BY Marta",
            "Samples PROMISED_TO Bram",
            "Slate ABOUT_TOPIC Roofing",
            "Slate DERIVED_FROM Inbox",
            "Slate ON_ARTIFACT Quote",
            "Slate TOWARDS_PERSON Marta",
            "Visit DISCUSSED Roofing",
            "Visit RECORDED_IN Inbox",
        ],
    );
    assert_eq!(items(&graph["nodes"]).len(), 9);
}

#[tokio::test]
async fn it_holds_the_newest_250_nodes_of_its_range() {
    let (_office, ilse) = one_desk().await;
    let decision = |number| {
        json!({
            "kind": "decision", "content": format!("Order {number}"),
            "entities": [topic(&format!("Part {number}"))],
            "occurred_at": format!("{}-01-01", 2020 - number),
        })
    };
    ilse.native.store_all((0..130).map(decision)).await;
    let graph = ilse.get("/api/graph/data").await.ok();
    assert_eq!((items(&graph["nodes"]).len(), sentences(&graph).len()), (250, 125));
    assert_eq!(graph["nodes"][0]["title"], "Order 0");

    let year = ilse.get("/api/graph/data?since=2018-06-01&until=2019-06-01T00:00:00Z").await.ok();
    assert_eq!(sentences(&year), ["Order 1 ABOUT_TOPIC Part 1"]);
    assert_eq!(each(&year["nodes"], "timestamp_iso"), ["2019-01-01T00:00:00Z"; 2]);
    assert_refused(&ilse.get("/api/graph/data?since=soon").await, 422, "since");
}
