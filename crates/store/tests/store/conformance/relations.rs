//! The tables that hang on memories, and the small ones beside them.

use scrubjay_core::{Digest, Memory, Replacement, Visibility, bus::Step, graph::Link};
use scrubjay_store::{Receipt, Store};

use crate::fixtures::*;

pub(super) async fn a_supersession_holds_for_those_who_see_it_until_undone(store: Store) {
    let old = memory_with("old", |memory| memory.body.visibility = Visibility::Shared);
    let new = memory("a private correction");
    save(&store, &[&old, &new], &[]).await;
    let supersession = supersession(old.id, new.id, later(1));
    let mut writer = write(&store, "acme").await;
    writer.supersede(&[supersession, supersession]).await.unwrap();
    assert_eq!(writer.supersessions_by(&[new.id]).await.unwrap(), [supersession]);
    for (name, expected) in [
        ("ann", Some(Replacement { id: new.id, effective_at: later(1), recorded_at: NOW })),
        ("bob", None),
    ] {
        assert_eq!(writer.get(&caller(name), old.id, NOW).await.unwrap().superseded_by, expected);
    }
    writer.undo_supersessions(&caller("bob"), old.id, None, NOW).await.unwrap();
    assert_eq!(writer.supersessions_of(&[old.id]).await.unwrap(), [supersession]);
    writer.undo_supersessions(&caller("ann"), old.id, None, NOW).await.unwrap();
    assert_eq!(writer.supersessions_of(&[old.id]).await.unwrap(), []);
}

pub(super) async fn a_link_is_found_from_both_ends_and_keeps_its_first_strength(store: Store) {
    let (from, to) = (memory("from"), memory("to"));
    save(&store, &[&from, &to], &[]).await;
    let link = link(from.id, to.id, 0.123_456_789_012);
    let mut writer = write(&store, "acme").await;
    writer.link(&[link], NOW).await.unwrap();
    writer.link(&[Link { strength: 1.0, ..link }], NOW).await.unwrap();
    assert_eq!(writer.links(&[from.id]).await.unwrap(), [link]);
    assert_eq!(writer.links(&[to.id]).await.unwrap(), [link]);
    writer.unlink(to.id).await.unwrap();
    assert_eq!(writer.links(&[from.id]).await.unwrap(), []);
}

pub(super) async fn an_embedding_replaces_the_last_and_changes_the_index_mark(store: Store) {
    let (stored, erased) = (memory("stored"), memory("erased"));
    save(&store, &[&stored], &[]).await;
    let ids = [stored.id, erased.id];
    let mut writer = write(&store, "acme").await;
    for model in ["first", "second"] {
        let before = writer.index_marks(&ids).await.unwrap();
        writer.save_embeddings(&ids.map(|id| (id, embedding(model)))).await.unwrap();
        let [source] = writer.index_sources(&ids, NOW).await.unwrap().try_into().unwrap();
        assert_eq!((&source.memory, source.embedding), (&stored, Some(embedding(model))));
        assert_ne!(source.mark, before[&stored.id]);
        assert_eq!(source.mark, writer.index_marks(&ids).await.unwrap()[&stored.id]);
    }
}

pub(super) async fn erasing_a_memory_leaves_only_a_blank_receipt(store: Store) {
    let (erased, other) = (memory("erased"), memory("other"));
    save(&store, &[&erased, &other], &[Step::Embed]).await;
    let mut writer = write(&store, "acme").await;
    let supersession = supersession(other.id, erased.id, NOW);
    writer.supersede(&[supersession]).await.unwrap();
    writer.link(&[link(other.id, erased.id, 1.0)], NOW).await.unwrap();
    writer.save_statements(&[(erased.id, statements())]).await.unwrap();
    assert_eq!(writer.entities(&lens("ann"), "os", None, 9).await.unwrap().len(), 1);
    writer.keep_versions(std::slice::from_ref(&erased)).await.unwrap();
    writer.save_embeddings(&[(erased.id, embedding("model"))]).await.unwrap();
    writer.insert_receipts(&[receipt(&erased)], NOW).await.unwrap();
    writer.delete_memories(&[erased.id]).await.unwrap();

    assert_eq!(writer.load(&[erased.id], NOW).await.unwrap(), []);
    assert_eq!(writer.mentions_in(&[erased.id]).await.unwrap(), []);
    assert_eq!(writer.facts_in(&[erased.id]).await.unwrap(), []);
    assert_eq!(writer.versions(&erased, 2, 10).await.unwrap(), []);
    assert_eq!(writer.links(&[other.id]).await.unwrap(), []);
    assert_eq!(writer.supersessions_of(&[other.id]).await.unwrap(), []);
    assert_eq!(writer.backlog(&erased.owner, 0).await.unwrap().pending, 1);
    let receipts = writer.receipts(&erased.owner, &["erased".into()]).await.unwrap();
    assert_eq!(receipts, [Receipt { request_digest: None, ..receipt(&erased) }]);
    writer.insert_memories(&[&erased]).await.unwrap();
    assert_eq!(writer.index_sources(&[erased.id], NOW).await.unwrap()[0].embedding, None);
}

pub(super) async fn a_receipt_is_its_owners_until_it_is_pruned(store: Store) {
    let (old, new) = (receipt(&memory("old")), receipt(&memory("new")));
    let request_ids = ["old".to_owned(), "new".to_owned()];
    let mut writer = write(&store, "acme").await;
    writer.insert_receipts(&[old], NOW).await.unwrap();
    writer.insert_receipts(std::slice::from_ref(&new), later(1)).await.unwrap();
    writer.delete_receipts_before(later(1)).await.unwrap();
    assert_eq!(writer.receipts(&user("ann"), &request_ids).await.unwrap(), [new]);
    assert_eq!(writer.receipts(&user("bob"), &request_ids).await.unwrap(), []);
}

pub(super) async fn runs_are_paged_newest_first(store: Store) {
    let runs = [0, 1, 2].map(run);
    let mut writer = write(&store, "acme").await;
    for run in &runs {
        writer.save_run(run).await.unwrap();
    }
    assert_eq!(writer.runs(&user("ann"), true, None, 1).await.unwrap(), runs[2..]);
    assert!(
        writer
            .runs(&user("ann"), true, Some(runs[2].id), 5)
            .await
            .unwrap()
            .iter()
            .rev()
            .eq(&runs[..2])
    );
}

pub(super) async fn tenants_are_listed_in_the_order_of_their_bytes(store: Store) {
    for name in ["a_b", "B", "a-c", "B"] {
        save(&store, &[&memory_of(name)], &[]).await;
    }
    assert_eq!(store.tenants().await.unwrap(), ["B", "a-c", "a_b"].map(tenant));
}

pub(super) async fn a_setting_keeps_its_last_value(store: Store) {
    assert_eq!(store.setting("name").await, Ok(None));
    store.set_setting("name", "first").await.unwrap();
    store.set_setting("name", "last").await.unwrap();
    assert_eq!(store.setting("name").await, Ok(Some("last".into())));
}

fn receipt(memory: &Memory) -> Receipt {
    Receipt {
        owner: memory.owner.clone(),
        request_id: memory.body.content.clone(),
        request_digest: Some(Digest::of(["request"])),
        memory_id: memory.id,
    }
}
