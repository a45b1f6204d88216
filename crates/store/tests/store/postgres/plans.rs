//! Queries about a few memories must read few rows, however tenants differ in size and age.

use jiff::Timestamp;
use scrubjay_core::{Memory, bus::Step};
use scrubjay_store::{Receipt, Selection, Store, Verdict};

use crate::{
    database::{Postgres, STORE_CONNECTIONS},
    fixtures::*,
};

const ROWS: usize = 5_000;

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn lookups_use_their_indexes_in_a_large_tenant_among_small_ones() {
    check(&[fill("'acme'", ROWS), fill("'small' || n", ROWS), "ANALYZE".into()]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn lookups_use_their_indexes_in_a_tenant_newer_than_the_statistics() {
    check(&[fill("'older'", ROWS), "ANALYZE".into(), fill("'acme'", ROWS)]).await;
}

async fn check(history: &[String]) {
    let database = Postgres::create().await;
    let store = database.open(2).await;
    let tables = "SELECT format('ALTER TABLE %I SET (autovacuum_enabled = off)', relname) \
        FROM pg_stat_user_tables";
    database.run(&database.texts(tables).await.join(";")).await;
    // PostgreSQL may settle on one plan at a statement's sixth run: here, for empty tables.
    for _ in 0..6 {
        look_up_and_change(&store).await;
    }
    database.run(&history.join(";")).await;
    look_up_and_change(&store).await;

    // A connection reports what it read when it ends.
    store.close().await;
    database.until(&format!("NOT EXISTS (SELECT {STORE_CONNECTIONS})")).await;
    let scanned = format!(
        "SELECT relname || ' ' || seq_tup_read FROM pg_stat_user_tables WHERE seq_tup_read >= {ROWS} \
         UNION ALL \
         SELECT indexrelname || ' ' || idx_tup_read FROM pg_stat_user_indexes WHERE idx_tup_read >= {ROWS}"
    );
    assert_eq!(database.texts(&scanned).await, [""; 0]);
}

/// Fills every large table without reading any, which checking its foreign keys would.
fn fill(tenant: &str, rows: usize) -> String {
    format!(
        "SET session_replication_role = replica;
         CREATE TEMP VIEW ids AS SELECT {tenant} AS tenant, md5({tenant} || n) AS digest,
            ('0000' || substr(md5({tenant} || n), 5))::uuid::text AS id FROM generate_series(1, {rows}) n;
         INSERT INTO memories SELECT tenant, id, 'ann', 1, 0, 0, 0, 'private', '', 'fact', '', 't',
            digest, digest, 0, NULL, NULL, 0, 0, '' FROM ids;
         INSERT INTO versions SELECT tenant, id, 0, 0, '' FROM ids;
         INSERT INTO supersessions SELECT tenant, id, id, 0, 0, NULL FROM ids;
         INSERT INTO links SELECT tenant, id, id, 1 FROM ids;
         INSERT INTO mentions SELECT tenant, id, digest, 'name', 'thing' FROM ids;
         INSERT INTO aliases SELECT tenant, id, digest, digest, 'name' FROM ids;
         INSERT INTO facts SELECT tenant, id, 0, 'a', 'b', 'c' FROM ids;
         INSERT INTO vectors SELECT tenant, id, 'model', 1, digest, '' FROM ids;
         INSERT INTO receipts SELECT tenant, 'ann', id, digest, id, 0 FROM ids;
         INSERT INTO outbox SELECT 'embed', id, tenant, 'bob', '', 0, 0 FROM ids;
         DROP VIEW ids"
    )
}

/// The queries of a write, of its background work, of a recall and of an erasure.
async fn look_up_and_change(store: &Store) {
    let memories =
        ["memory"; 20].map(|text| memory_with(text, |each| each.body.thread = "t".into()));
    let ids = memories.each_ref().map(|memory| memory.id);
    let Memory { id, owner, body, .. } = &memories[0];
    save(store, &memories.each_ref(), &[Step::Embed]).await;
    store.due_work(Step::Embed, &mut Default::default(), 20, NOW).await.unwrap();
    let lease = store.lease(Step::Embed, &ids, NOW, later(9)).await.unwrap();
    store.extend(&lease, later(9)).await.unwrap();
    _ = store.settle(lease, vec![Verdict::Done; 20], Some(Step::Graph), NOW).await.unwrap();

    let mut writer = write(store, "acme").await;
    let receipt = Receipt {
        owner: owner.clone(),
        request_id: id.to_string(),
        request_digest: None,
        memory_id: *id,
    };
    writer.insert_receipts(&[receipt], NOW).await.unwrap();
    writer.receipts(owner, &ids.map(|id| id.to_string())).await.unwrap();
    writer.load_twins(&[body.fingerprint(owner); 20], NOW).await.unwrap();
    writer.thread_end(memories[0].thread_key().unwrap()).await.unwrap();
    writer.update_memory(&memories[0]).await.unwrap();
    writer.save_embeddings(&ids.map(|id| (id, embedding("model")))).await.unwrap();
    writer.link(&[link(*id, ids[1], 1.0)], NOW).await.unwrap();
    writer.supersede(&[supersession(*id, ids[1], NOW)]).await.unwrap();
    writer.get_many(&caller("ann"), &ids, NOW).await.unwrap();
    writer.list(&Selection::all(&caller("ann"), NOW), None, 10).await.unwrap();
    writer.enqueue_stored(Step::Index, None, Some(*id), 10, NOW).await.unwrap();
    writer.delete_receipts_before(Timestamp::UNIX_EPOCH).await.unwrap();
    writer.versions(&memories[0], 9, 10).await.unwrap();
    writer.index_sources(&ids, NOW).await.unwrap();
    writer.links(&ids).await.unwrap();
    writer.supersessions_by(&ids).await.unwrap();
    writer.supersessions_of(&ids).await.unwrap();
    writer.outstanding(owner, Step::Index, 32).await.unwrap();
    writer.undo_supersessions(&caller("ann"), *id, None, NOW).await.unwrap();
    writer.save_statements(&ids.map(|id| (id, statements()))).await.unwrap();
    writer.current_versions(&ids).await.unwrap();
    writer.mentions_in(&ids).await.unwrap();
    writer.facts_in(&ids).await.unwrap();
    writer.conflicts(&ids).await.unwrap();
    writer.is_ruled_on([*id, ids[1]]).await.unwrap();
    writer.withdraw_inferred(*id).await.unwrap();
    writer.unlink(*id).await.unwrap();
    writer.delete_memories(&ids).await.unwrap();
    commit(writer).await;
}
