//! Hits with their neighbours, and long memories as passages.

use scrubjay_core::text::estimate_tokens;
use serde_json::json;

use crate::harness::{User, contents, items, one_user, teammates, text};

const TALK: [&str; 5] = ["Morning", "Any news", "The kiln cracked", "Oh no", "Order a shelf"];

async fn store_talk(user: &User) -> serde_json::Value {
    let say = |content| json!({"kind": "message", "thread": "t", "content": content, "visibility": "shared"});
    let talk = user.store_all(TALK.map(say)).await;
    user.settle().await;
    talk
}

#[tokio::test]
async fn a_hit_carries_its_neighbours_in_order() {
    let (_deployment, ilse) = one_user().await;
    store_talk(&ilse).await;
    let request = json!({"query": "kiln cracked", "limit": 1, "context": 2});

    let hit = &ilse.search(request.clone()).await["hits"][0];
    assert_eq!(contents(&hit["before"]), TALK[..2]);
    assert_eq!(contents(&hit["after"]), TALK[3..]);
    assert!(ilse.tool("recall", request).await.ok().contains(r#"after (by ilse): "Oh no""#));
    assert!(
        ilse.cli(&["recall", "kiln cracked", "-n", "1", "-C", "1"]).await.ok().contains("Oh no")
    );
    ilse.post("/v1/recall", json!({"query": "kiln", "context": 6})).await.refused(400, "context");
}

#[tokio::test]
async fn a_neighbour_that_was_unshared_or_archived_is_not_shown() {
    let (_deployment, ilse, bram) = teammates().await;
    let talk = store_talk(&ilse).await;
    ilse.edit(&talk[1], json!({"visibility": "private"})).await.ok();
    ilse.edit(&talk[3], json!({"state": "archived"})).await.ok();
    ilse.settle().await;

    let reply = bram.search(json!({"query": "kiln cracked", "limit": 1, "context": 2})).await;
    assert_eq!(contents(&reply["hits"][0]["before"]), ["Morning"]);
    assert_eq!(contents(&reply["hits"][0]["after"]), ["Order a shelf"]);
}

#[tokio::test]
async fn neighbours_give_way_to_hits_within_a_budget() {
    let (_deployment, ilse) = one_user().await;
    store_talk(&ilse).await;
    let request =
        |budget: usize| json!({"query": "kiln cracked", "context": 2, "max_tokens": budget});
    let bare = ilse.post("/v1/recall", json!({"query": "kiln cracked"})).await;

    let budget = estimate_tokens(&bare.body) * 2;
    let reply = ilse.post("/v1/recall", request(budget)).await;
    assert!(estimate_tokens(&reply.body) <= budget);
    let reply = reply.ok();
    assert_eq!(contents(&reply["hits"]), contents(&bare.ok()["hits"]));
    assert_eq!(items(&reply["hits"][0]["after"]).len(), 2);
    assert_eq!(reply["truncated"], true);

    let said = ilse.tool("recall", request(900)).await;
    assert!(estimate_tokens(&said.0.to_string()) <= 900, "{}", said.0);
    assert_eq!(items(&said.0["structuredContent"]["hits"]).len(), TALK.len());
}

#[tokio::test]
async fn a_lone_hit_loses_its_neighbours_before_its_own_fields() {
    let (_deployment, ilse) = one_user().await;
    let say = |content: String| json!({"kind": "message", "thread": "t", "speaker": "Odile", "content": content});
    ilse.store_all(["Hum ".repeat(200), "The kiln cracked".into(), "Ha ".repeat(200)].map(say))
        .await;

    let request = json!({"query": "kiln cracked", "limit": 1, "context": 1, "max_tokens": 400});
    let said = ilse.tool("recall", request).await;
    assert_eq!(said.0["structuredContent"]["hits"][0]["memory"]["speaker"], "Odile", "{}", said.0);
    assert_eq!(said.0["structuredContent"]["truncated"], true);
}

#[tokio::test]
async fn a_long_memory_comes_back_as_its_matching_passage() {
    let (_deployment, ilse) = one_user().await;
    let filler = "Minutes were read and agreed. ".repeat(500);
    ilse.remember(&format!("{filler}\n\nThe spare key is under the heron.\n\n{filler}")).await;

    let hit = &ilse.search(json!({"query": "spare key"})).await["hits"][0];
    let passage = text(&hit["memory"]["content"]);
    assert!(passage.contains("under the heron") && passage.len() <= 720, "{passage}");
    assert_eq!(hit["excerpt"], true);
}
