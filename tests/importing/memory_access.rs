//! The SQLite file of memory-access. `tests/clients` has the real program write one.

use std::fs;

use serde_json::json;
use sqlx::{
    ConnectOptions as _, Executor as _,
    sqlite::{SqliteConnectOptions, SqliteJournalMode},
};

use super::import;
use crate::{harness::one_user, insights::call};

const ID: &str = "7c9e6679-7425-40de-944b-e07fc1f90ae7";

#[tokio::test]
async fn rows_still_in_the_log_are_read_a_bad_one_is_named_and_a_damaged_or_newer_file_is_refused()
{
    let (deployment, ilse) = one_user().await;
    let file = deployment.scratch().join("memory.db");
    let options = SqliteConnectOptions::new().filename(&file).create_if_missing(true);
    let mut database = options.journal_mode(SqliteJournalMode::Wal).connect().await.unwrap();
    let rows = "CREATE TABLE insights (id, text, normalized_text, frame, domains, entities, confidence, embedding BLOB, created_at);
        CREATE TABLE schema_versions (version);
        INSERT INTO insights VALUES ('7c9e6679-7425-40de-944b-e07fc1f90ae7', 'redis stale', 'Redis serves old values',
            'causal', '[\"Ops\"]', '[\"Redis\"]', 7, x'00', '2026-03-04 09:15:00')";
    database.execute(rows).await.unwrap();
    let path = file.to_str().unwrap();

    assert_eq!(import(&ilse, path).await["added"]["memories"], 1);
    ilse.settle().await;
    let row =
        json!({"id": ID, "frame": "causal", "text": "Redis serves old values", "domains": ["Ops"]});
    assert_eq!(
        call(&ilse, "search_by_subject", json!({"name": "redis", "kind": "entity"})).await,
        json!([row])
    );
    assert_eq!(
        call(&ilse, "forget", json!({"insight_id": &ID[..8]})).await,
        "Forgot insight 7c9e6679."
    );

    database
        .execute("INSERT INTO insights (id, text, domains) VALUES ('b', 'x', 'oops')")
        .await
        .unwrap();
    ilse.cli(&["import", path]).await.failed("insights:2: a list of its subjects");
    assert_eq!(ilse.list().await, ["Redis serves old values"]);
    database
        .execute("INSERT INTO schema_versions VALUES (9); PRAGMA wal_checkpoint(TRUNCATE)")
        .await
        .unwrap();
    ilse.cli(&["import", path]).await.failed("version 9");
    let cut = deployment.scratch().join("cut.db");
    fs::write(&cut, &fs::read(&file).unwrap()[..5_000]).unwrap();
    ilse.cli(&["import", cut.to_str().unwrap()]).await.failed("cut.db: ");
}
