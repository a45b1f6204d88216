//! Merging topics.

use serde_json::{Value, json};

use super::{about, column, contradict, dream, with};
use crate::harness::{User, items, one_user, path, teammates, text};

async fn topics(user: &User, memory: &Value) -> String {
    column(&user.reread(memory).await["entities"], "name").join(", ")
}

#[tokio::test]
async fn every_link_of_a_topic_moves_to_the_survivor() {
    let (_deployment, ilse) = one_user().await;
    let fact =
        json!([{"subject": "Odile", "relation": "associated_with", "object": "Car Repairs"}]);
    let both = ["car repair", "sedan repair"].map(|name| json!({"name": name, "type": "topic"}));
    let memories = [
        about("decision", "Approved the quote", "car repair"),
        about("commitment", "Book the garage", "automobile repair"),
        with(about("meeting", "Talked it over", "Car Repairs"), "facts", fact),
        with(about("reflection", "It drags on", ""), "entities", json!(both)),
    ];
    let memories = ilse.store_all(memories).await;
    ilse.edit(&memories[1], json!({"state": "archived"})).await.ok();
    let apart = ["car repair 2", "no car repair", "car"].map(|it| about("meeting", it, it));
    let apart = ilse.store_all(apart).await;

    assert_eq!(dream(&ilse).await["merged_topics"], 3);
    for memory in items(&memories) {
        assert_eq!(topics(&ilse, memory).await, "car repair");
    }
    for memory in items(&apart) {
        assert_eq!(topics(&ilse, memory).await, text(&memory["content"]));
    }
    assert_eq!(ilse.reread(&memories[2]).await["facts"][0]["object"], "car repair");
    let versions = ilse.get(&format!("{}/versions", path(&memories[2]))).await.ok();
    assert!(versions.to_string().contains(r#""name":"Car Repairs""#), "{versions}");

    ilse.settle().await;
    let entities = ilse.get("/v1/graph/entities?prefix=car%20repair").await.ok();
    assert_eq!(column(&entities["entities"], "name"), ["car repair", "car repair 2"]);
    assert_eq!(entities["entities"][0]["mentions"], 3);
    assert_eq!(dream(&ilse).await["merged_topics"], 0);
}

#[tokio::test]
async fn a_merge_reaches_memories_that_are_too_old_to_be_compared() {
    let (_deployment, ilse) = one_user().await;
    let oldest = ilse.store(about("meeting", "First talk", "kilns")).await;
    ilse.store_all((0..500).map(|at| json!({"kind": "meeting", "content": format!("n{at}")})))
        .await;
    ilse.store(about("meeting", "Later talk", "kilns")).await;
    ilse.store_all(["Gas", "Wood", "Soda"].map(|it| about("meeting", it, "kiln"))).await;
    ilse.settle().await;
    dream(&ilse).await;
    assert_eq!(topics(&ilse, &oldest).await, "kiln");
}

#[tokio::test]
async fn a_private_name_never_enters_a_shared_memory_and_a_teammates_memory_stays() {
    let (_deployment, ilse, bram) = teammates().await;
    let shared = |topic| with(about("meeting", "Weekly talk", topic), "visibility", "shared");
    let private = ilse.store_all(["One", "Two"].map(|it| about("meeting", it, "sedan sale"))).await;
    let hers = ilse.store(shared("car sale")).await;
    let his = bram.store(shared("automobile sale")).await;

    assert_eq!(dream(&ilse).await["merged_topics"], 1);
    assert_eq!(topics(&ilse, &private[0]).await, "car sale");
    for memory in [hers, his] {
        assert_eq!(bram.reread(&memory).await["version"], 1);
    }
    ilse.settle().await;
    assert!(!bram.get("/v1/graph/entities").await.ok().to_string().contains("sedan"));
}

#[tokio::test]
async fn a_merge_does_not_reopen_a_settled_conflict() {
    let (_deployment, ilse) = one_user().await;
    let fading = |content, topic| with(about("fact", content, topic), "fades", true);
    let older = ilse.store(fading("The big gas kiln in the yard is safe to fire", "kiln")).await;
    let newer =
        ilse.store(fading("The big gas kiln in the yard is not safe to fire", "kilns")).await;
    let conflicts = async || {
        ilse.settle().await;
        items(&ilse.get("/v1/conflicts").await.ok()["conflicts"]).len()
    };
    assert_eq!(conflicts().await, 1);
    contradict(&ilse, &newer, &older).await;
    let link =
        json!({"source_id": newer["id"], "target_id": older["id"], "relation": "contradicts"});
    ilse.post("/v1/links/remove", link).await.ok();

    assert_eq!(dream(&ilse).await["merged_topics"], 1);
    assert_eq!(conflicts().await, 0);
}
