//! Links between similar memories.

use serde_json::{Value, json};

use crate::harness::{User, contents, one_user, path, teammates};

/// Neighbours have eight of ten words in common and so are linked. The ends have six.
const CHAIN: [&str; 3] = [
    "amber birch cedar dune elm fern gorse heath iris juniper",
    "cedar dune elm fern gorse heath iris juniper kelp larch",
    "elm fern gorse heath iris juniper kelp larch moss nettle",
];

async fn related(user: &User, memory: &Value, depth: u8) -> Vec<String> {
    // Texts this alike may also be flagged as in conflict, which is another link.
    let url = format!("{}/related?depth={depth}&relations=relates_to", path(memory));
    contents(&user.get(&url).await.ok()["related"])
}

#[tokio::test]
async fn similar_memories_are_linked_and_a_walk_follows_the_links() {
    let (_deployment, ilse) = one_user().await;
    let chain = ilse.remember_all(&CHAIN).await;
    let stranger = ilse.remember("Odile keeps bees").await;
    ilse.settle().await;

    assert_eq!(related(&ilse, &chain[0], 1).await, [CHAIN[1]]);
    assert_eq!(related(&ilse, &chain[0], 2).await, [CHAIN[1], CHAIN[2]]);
    assert_eq!(related(&ilse, &chain[2], 3).await, [CHAIN[1], CHAIN[0]]);
    assert!(related(&ilse, &stranger, 3).await.is_empty());
    let similar = ilse.get(&format!("{}/similar?min_score=0.5", path(&chain[0]))).await.ok();
    assert_eq!(contents(&similar["hits"]), [CHAIN[1], CHAIN[2]]);
}

#[tokio::test]
async fn links_go_when_a_memory_is_erased_or_rewritten() {
    let (_deployment, ilse) = one_user().await;
    let chain = ilse.remember_all(&CHAIN).await;
    ilse.settle().await;
    assert_eq!(related(&ilse, &chain[1], 1).await.len(), 2);

    ilse.erase(&chain[0]).await.ok();
    ilse.edit(&chain[2], json!({"content": "Odile keeps bees"})).await.ok();
    ilse.settle().await;
    assert_eq!(related(&ilse, &chain[1], 3).await, [""; 0]);
}

#[tokio::test]
async fn a_walk_neither_shows_nor_passes_through_a_teammates_private_memory() {
    let (_deployment, ilse, bram) = teammates().await;
    let start = ilse.share(CHAIN[0]).await;
    ilse.share(CHAIN[2]).await;
    let bridge = ilse.remember(CHAIN[1]).await;
    ilse.settle().await;

    assert_eq!(related(&ilse, &start, 3).await, [CHAIN[1], CHAIN[2]]);
    assert_eq!(related(&bram, &start, 3).await, [""; 0]);
    bram.get(&format!("{}/related", path(&bridge))).await.refused(404, "no memory");
}
