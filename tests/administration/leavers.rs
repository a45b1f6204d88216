//! Settling what someone who has left had shared.

use serde_json::json;

use super::{in_apollo, team};
use crate::harness::{contents, path};

#[tokio::test]
async fn the_heir_owns_what_was_shared_and_reads_nothing_that_was_private() {
    let (_deployment, ilse, bram, ada) = team().await;
    ada.restrict("apollo", &[("ilse", "writer"), ("bram", "writer")]).await;
    let secret = ilse.remember("A private thought").await;
    let memory = ilse.remember("The kiln fires on Monday, and I am leaving").await;
    ilse.edit(&memory, in_apollo("The kiln fires on Monday")).await.ok();
    ilse.store_all((0..120).map(|n| in_apollo(&format!("Shelf {n}")))).await;
    let manual =
        json!({"content": "Vent it first.", "document": "kiln.md", "visibility": "shared"});
    ilse.post("/v1/knowledge/manuals/learn", manual.clone()).await.ok();

    let to_bram = json!({"to": "bram"});
    ada.post("/v1/users/ilse/hand-over", to_bram.clone()).await.refused(409, "suspend");
    ada.cli(&["user", "suspend", "ilse"]).await.ok();
    ada.post("/v1/users/ilse/hand-over", json!({})).await.refused(400, "either");
    let done = ada.post("/v1/users/ilse/hand-over", to_bram).await.ok();
    assert_eq!(done, json!({"memories": 122, "knowledge_bases": 1}));

    bram.settle().await;
    let versions = bram.get(&format!("{}/versions", path(&memory))).await.ok();
    assert_eq!(contents(&versions["versions"]), ["The kiln fires on Monday"; 2]);
    assert_eq!(bram.store(in_apollo("The kiln fires on Monday")).await["id"], memory["id"]);
    assert_eq!(bram.post("/v1/knowledge/manuals/learn", manual).await.ok()["added"], 0);
    bram.get(&path(&secret)).await.refused(404, "no memory");

    bram.post("/v1/memories/forget", json!({"all": true, "confirm": true})).await.ok();
    assert_eq!(bram.get("/v1/me").await.ok()["stored_bytes"], 0);
}

#[tokio::test]
async fn archiving_takes_one_projects_memories_out_of_recall() {
    let (_deployment, ilse, bram, ada) = team().await;
    let memory = ilse.store(in_apollo("The kiln fires on Monday")).await;
    ilse.share("The kiln is in the yard").await;
    ada.cli(&["user", "suspend", "ilse"]).await.ok();
    let archive = ["user", "hand-over", "ilse", "--archive", "--project", "apollo"];
    assert_eq!(ada.cli(&archive).await.ok().trim(), "1 memory archived.");
    assert_eq!(ada.cli(&archive).await.ok().trim(), "0 memories archived.");
    assert_eq!(bram.list().await, ["The kiln is in the yard"]);
    assert_eq!(bram.reread(&memory).await["editor"], "ada");
}
