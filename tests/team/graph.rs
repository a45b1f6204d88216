//! Nodes, edges, episodes and communities.

use serde_json::{Value, json};

use super::{Member, assert_has, search::state, teammates};
use crate::harness::{items, text};

const KINDS: [&str; 4] = ["nodes", "edges", "episodes", "communities"];

async fn listed(member: &Member, kind: &str, query: &str) -> Vec<Value> {
    let reply = member.get(&format!("/v1/graph/{kind}?{query}")).await.ok();
    assert_eq!(reply["status"], "ok");
    items(&reply[kind]).to_vec()
}

#[tokio::test]
async fn the_graph_is_listed_and_searched_by_those_who_may_see_it() {
    let (_team, ilse, bram) = teammates().await;
    let memory = json!({"content": "Odile works at Larkspur", "project": "hive"});
    let memory = state(&ilse, memory, &[["Odile", "works at", "Larkspur"]]).await;
    let more = json!({"content": "Odile founded Larkspur with Anouk", "project": "hive"});
    state(&ilse, more, &[["Anouk", "founded", "Larkspur"], ["Odile", "founded", "Larkspur"]]).await;

    let query = json!({"query": "Odile", "search_config": {"reranker": "rrf"}});
    let found = ilse.post("/v1/graph/search", query.clone()).await.ok();
    let by_tool = ilse.use_tool("search_knowledge_graph", query.clone()).await;
    let hidden = bram.post("/v1/graph/search", query).await.ok();
    for kind in KINDS {
        let first = listed(&ilse, kind, "project_id=hive&limit=1").await;
        assert_eq!(first.len(), 1, "{kind}");
        assert_eq!(first[0]["group_id"], "user--ilse--project--hive");
        assert!(["uuid", "name", "created_at"].iter().all(|name| first[0][name].is_string()));
        assert!(found[kind][0]["name"].is_string(), "{found}");
        assert_eq!(items(&by_tool[kind]).len(), items(&found[kind]).len());

        assert!(listed(&ilse, kind, "project_id=nest").await.is_empty(), "{kind}");
        assert!(listed(&bram, kind, "").await.is_empty(), "{kind}");
        assert_eq!(hidden[kind], json!([]));
    }

    let nodes = listed(&ilse, "nodes", "").await;
    let node = |name| nodes.iter().find(|node| node["name"] == name).unwrap()["uuid"].clone();
    let works_at = async || {
        listed(&ilse, "edges", "").await.into_iter().find(|edge| edge["name"] == "WORKS_AT")
    };
    let expected = json!({
        "fact": "Odile works at Larkspur", "invalid_at": null, "expired_at": null,
        "source_node_uuid": node("Odile"), "target_node_uuid": node("Larkspur"),
    });
    assert_has(&works_at().await.unwrap(), expected);
    ilse.erase(&memory).await.ok();
    assert_eq!(works_at().await, None);
}

#[tokio::test]
async fn a_contradicting_record_expires_the_older_edge() {
    let (_team, ilse, _) = teammates().await;
    for content in ["Odile lives in Lyon", "Odile lives in Oslo"] {
        ilse.note("personal_fact", content).await;
        ilse.native.settle().await;
    }
    let edges = listed(&ilse, "edges", "").await;
    let edge = |town| edges.iter().find(|edge| text(&edge["fact"]).ends_with(town)).unwrap();
    assert!(edge("Lyon")["expired_at"].is_string() && edge("Lyon")["invalid_at"].is_string());
    assert_has(edge("Oslo"), json!({"expired_at": null, "invalid_at": null}));
}

#[tokio::test]
async fn a_user_named_like_anothers_project_shares_nothing_with_it() {
    let (team, ilse, _) = teammates().await;
    let lookalike = team.member("ilse--project--hive");
    ilse.note_in("hive", "task_context", "The build is red").await;
    lookalike.note("task_context", "The build is green").await;

    let (hers, theirs) =
        (listed(&ilse, "episodes", "").await, listed(&lookalike, "episodes", "").await);
    assert_eq!([hers.len(), theirs.len()], [1, 1]);
    assert_eq!(theirs[0]["content"], "The build is green");
    assert_ne!(hers[0]["group_id"], theirs[0]["group_id"]);
}
