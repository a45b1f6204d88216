//! The formulas of recall, on a clock that is set ahead.

use futures::future::join_all;
use serde_json::json;

use super::{assert_near, column};
use crate::harness::{contents, items, one_user};

#[tokio::test]
async fn after_nine_days_a_recall_scores_and_reinforces_by_the_worked_figures() {
    let (mut deployment, ilse) = one_user().await;
    // Synonyms put the first ahead by meaning, and repeats put the second ahead by keyword.
    let id = ilse.keep("bees sedan", "episodic").await;
    ilse.keep("bees bees", "episodic").await;
    ilse.life("config", json!({"key": "retrieval.weights", "value": {"temporal": 0, "graph": 0}}))
        .await;
    deployment.live_on_day(9).await;
    assert_near(&ilse.life("list", json!({})).await["memories"][0]["retrievability"], 0.60653);

    let hits =
        ilse.life("recall", json!({"query": "bees car", "limit": 1})).await["memories"].take();
    assert_eq!(
        (column(&hits, "id"), &hits[0]["found_by"]),
        (json!([id]), &json!(["keyword", "semantic", "temporal"]))
    );
    assert_near(&hits[0]["score"], 0.021_560);
    assert_near(&hits[0]["retrievability"], 0.60653);
    let memory = ilse.life_of(&id).await["memory"].take();
    assert_near(&memory["stability"], 3.57388);
    assert_near(&memory["retrievability"], 1.0);
    assert_eq!(memory["access_count"], 1);
}

#[tokio::test]
async fn a_recall_spreads_once_to_each_memory_within_three_hops() {
    let (_deployment, ilse) = one_user().await;
    let mut ids = vec![ilse.keep("amber", "episodic").await];
    for content in ["birch", "cedar", "dune", "elm"] {
        let id = ilse.keep(content, "episodic").await;
        ilse.relate(&id, "follows", ids.last().unwrap(), 0.8).await;
        ids.push(id);
    }
    ilse.relate(&ids[0], "supports", &ids[1], 0.1).await;
    ilse.life("config", json!({"key": "retrieval.weights.graph", "value": 0})).await;
    assert_eq!(
        contents(&ilse.life("recall", json!({"query": "amber", "limit": 1})).await["memories"]),
        ["amber"]
    );
    for (id, stability) in ids.iter().zip([2.0, 2.48, 2.24, 2.12, 2.0]) {
        let memory = ilse.life_of(id).await["memory"].take();
        assert_near(&memory["stability"], stability);
        assert_eq!(memory["access_count"], u8::from(*id == ids[0]));
    }
}

#[tokio::test]
async fn every_way_keeps_to_the_filters_and_what_is_superseded_sinks() {
    let (_deployment, ilse) = one_user().await;
    let (old, new) =
        (ilse.keep("bees swarm", "semantic").await, ilse.keep("hive moved", "semantic").await);
    let other = ilse.keep("bees sting", "working").await;
    ilse.relate(&old, "relates_to", &other, 1.0).await;
    let recall = async || {
        ilse.life("recall", json!({"query": "bees swarm", "type_filter": "semantic"})).await["memories"].take()
    };
    assert_eq!(column(&recall().await, "id"), json!([old, new]));

    ilse.relate(&new, "supersedes", &old, 1.0).await;
    let hits = recall().await;
    assert_eq!(column(&hits, "id"), json!([new, old]));
    assert_eq!(hits[0]["found_by"], json!(["graph", "semantic", "temporal"]));
    assert!(!ilse.recall("bees swarm").await.contains(&"bees swarm".to_owned()));
}

#[tokio::test]
async fn a_limit_above_the_pools_cap_is_honoured() {
    let (_deployment, ilse) = one_user().await;
    ilse.store_all((0..45).map(|n| json!({"content": format!("pot {n}"), "fades": true}))).await;
    ilse.settle().await;
    assert_eq!(
        items(&ilse.life("recall", json!({"query": "pot", "limit": 40})).await["memories"]).len(),
        40
    );
}

#[tokio::test]
async fn concurrent_recalls_lose_no_reinforcement() {
    let (mut deployment, ilse) = one_user().await;
    let id = ilse.keep("Odile keeps bees", "episodic").await;
    let by_use = join_all((0..24).map(|_| ilse.life("recall", json!({"query": "bees"}))));
    let native = join_all((0..16).map(|_| ilse.recall("bees")));
    tokio::join!(by_use, native);
    deployment.live_on_day(0).await;
    assert_eq!(ilse.life_of(&id).await["memory"]["access_count"], 40);
}
