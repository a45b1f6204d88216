//! What only SQLite has.

use scrubjay_store::Store;
use sqlx::{AssertSqlSafe, Connection as _, Row as _, SqliteConnection};

#[tokio::test]
async fn a_lookup_of_many_ids_does_not_read_the_whole_tenant_or_queue() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("store.db");
    Store::open_sqlite(&path, 1).await.unwrap().close().await;
    let mut connection = SqliteConnection::connect(path.to_str().unwrap()).await.unwrap();

    let ids = Vec::from_iter((0..512).map(|id| format!("'{id}'"))).join(", ");
    for (rows, key) in [
        ("memories WHERE tenant = 't' AND (visibility = 'shared' OR owner = 'o')", "id"),
        ("memories WHERE tenant = 't'", "fingerprint"),
        ("outbox WHERE step = 'index' AND parked < 1", "memory_id"),
        ("links WHERE tenant = 't'", "target_id"),
        ("supersessions WHERE tenant = 't' AND undone_at IS NULL", "new_id"),
        ("receipts WHERE tenant = 't'", "memory_id"),
    ] {
        let query = format!("EXPLAIN QUERY PLAN SELECT * FROM {rows} AND {key} IN ({ids})");
        let plan = sqlx::query(AssertSqlSafe(query)).fetch_one(&mut connection).await.unwrap();
        let plan: &str = plan.get("detail");
        assert!(plan.contains(&format!("{key}=?")), "{rows}: {plan}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_path_is_never_read_as_a_url() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["100%25.db", r"C:\Users\ilse.db", "what? #1 & ü.db"] {
        let path = folder.path().join(name);
        Store::open_sqlite(&path, 1).await.unwrap().close().await;
        assert!(path.exists(), "{name}");
    }
}
