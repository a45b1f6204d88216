//! Which records and facts a search gives.

use serde_json::{Value, json};

use super::{Member, answered, assert_has, teammates, texts};
use crate::harness::{items, text};

/// A native memory that states facts, as a language model would have found them.
pub(super) async fn state(member: &Member, mut memory: Value, facts: &[[&str; 3]]) -> Value {
    let fact = |[subject, relation, object]: &[&str; 3]| json!({"subject": subject, "relation": relation, "object": object});
    memory["facts"] = facts.iter().map(fact).collect();
    let memory = member.native.store(memory).await;
    member.native.settle().await;
    memory
}

#[tokio::test]
async fn a_search_covers_the_pools_and_the_scopes_that_it_is_asked_to() {
    let (_team, ilse, bram) = teammates().await;
    let labelled = json!({
        "content": "bees a", "category": "preference", "domain": "ops",
        "observation_type": "gotcha", "concepts": ["blocker"],
    });
    ilse.write(labelled).await;
    ilse.note_in("hive", "convention", "bees b").await;
    bram.note("decision", "bees c").await;
    bram.note_in("nest", "convention", "bees d").await;
    bram.note("preference", "bees e").await;
    tokio::join!(ilse.native.settle(), bram.native.settle());

    for (mut request, expected) in [
        (json!({}), "abcd"),
        (json!({"project_id": "hive"}), "abc"),
        (json!({"project_id": "hive", "scope": "project"}), "b"),
        (json!({"scope": "global"}), "ac"),
        (json!({"visibility": "private"}), "a"),
        (json!({"include_shared": false}), "a"),
        (json!({"visibility": "shared"}), "bcd"),
        (json!({"categories": ["decision", "preference"]}), "ac"),
        (json!({"categories": ["decision"], "limit": 1}), "c"),
        (json!({"domain": "ops"}), "a"),
        (json!({"observation_type": "gotcha"}), "a"),
        (json!({"concepts": ["pattern", "blocker"]}), "a"),
    ] {
        request["query"] = "bees".into();
        let found = texts(&ilse.find(request.clone()).await).concat().replace("bees ", "");
        assert_eq!(found, expected, "{request}");
    }
    let reply = ilse.post("/v1/search", json!({"query": "bees"})).await.ok();
    assert_has(&reply, json!({"status": "ok", "graph_results": null}));
    assert!(
        items(&reply["results"]).is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64())
    );
    for bad in [json!({"query": "b".repeat(2_001)}), json!({"query": "bees", "limit": 101})] {
        answered(&ilse.post("/v1/search", bad).await, 422);
    }
}

#[tokio::test]
async fn facts_alternate_with_records_say_something_new_and_obey_the_filters() {
    let (_team, ilse, _) = teammates().await;
    let shared = json!({"content": "odile keeps bees, out east", "visibility": "shared", "facets": {"category": "decision"}});
    state(&ilse, shared, &[["Odile", "keeps", "bees"], ["Odile", "farms in", "Alsace"]]).await;
    ilse.note("preference", "honey from bees is best").await;
    ilse.native.settle().await;

    let found = ilse.find(json!({"query": "odile bees"})).await;
    let sources = Vec::from_iter(items(&found).iter().map(|record| text(&record["source"])));
    assert_eq!(sources, ["vector", "graph", "vector"], "{found}");
    assert_has(&found[1], json!({"memory": "Odile farms in Alsace", "visibility": "shared"}));
    let edges = ilse.get("/v1/graph/edges").await.ok();
    assert!(items(&edges["edges"]).iter().any(|edge| edge["uuid"] == found[1]["id"]));
    assert_eq!(items(&ilse.find(json!({"query": "odile bees", "limit": 2})).await).len(), 2);

    for mut request in [json!({"include_shared": false}), json!({"categories": ["preference"]})] {
        request["query"] = "odile bees".into();
        assert_eq!(texts(&ilse.find(request).await), ["honey from bees is best"]);
    }
}

#[tokio::test]
async fn a_long_record_is_found_whole() {
    let (_team, ilse, _) = teammates().await;
    let content = format!("{}bees", "the plan goes on. ".repeat(550));
    ilse.note("procedure", &content).await;
    ilse.native.settle().await;
    assert_eq!(ilse.find(json!({"query": "bees"})).await[0]["memory"], content);
}
