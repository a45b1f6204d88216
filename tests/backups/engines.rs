//! Every table is backed up, and moves between SQLite and PostgreSQL unchanged.

use sqlx::{AssertSqlSafe, Connection as _, SqliteConnection, sqlite::SqliteConnectOptions};

use super::{Operator, sample, tables};
use crate::harness::{Backends, Process};

const TENANTS: [&str; 3] = ["B", "a-c", "a_b"];

async fn connect(operator: &Operator) -> SqliteConnection {
    let file = SqliteConnectOptions::new().filename(operator.data.join("scrubjay.db"));
    SqliteConnection::connect_with(&file.foreign_keys(false)).await.unwrap()
}

/// Gives every table that SQLite itself lists a row for each tenant, and returns their names.
async fn fill_every_table(operator: &Operator) -> Vec<String> {
    const TABLES: &str = "SELECT name FROM sqlite_schema \
        WHERE type = 'table' AND name <> '_sqlx_migrations' AND name NOT LIKE 'sqlite%' ORDER BY 1";
    const VALUES: &str = "SELECT group_concat(CASE \
        WHEN name = 'body' THEN '(SELECT min(body) FROM memories)' WHEN name = 'dimensions' THEN '1' \
        WHEN type = 'INTEGER' THEN '9007199254740993' WHEN type = 'REAL' THEN '0.1 + 0.2' \
        WHEN type = 'BLOB' THEN 'x''00ff80''' ELSE '?1' END) FROM pragma_table_info(?)";
    let mut database = connect(operator).await;
    let tables: Vec<String> = sqlx::query_scalar(TABLES).fetch_all(&mut database).await.unwrap();
    for table in &tables {
        let values: String =
            sqlx::query_scalar(VALUES).bind(table).fetch_one(&mut database).await.unwrap();
        for tenant in TENANTS {
            let insert =
                sqlx::query(AssertSqlSafe(format!("INSERT INTO {table} VALUES ({values})")));
            insert.bind(tenant).execute(&mut database).await.unwrap();
        }
    }
    database.close().await.unwrap();
    tables
}

#[tokio::test]
async fn every_table_and_column_is_backed_up_or_the_backup_fails() {
    let (_scratch, operator) = Operator::with_sample().await;
    let names = fill_every_table(&operator).await;
    let backup = operator.create().await;
    let content = tables(&backup);
    assert_eq!(Vec::from_iter(content.keys().cloned()), names);
    for (name, rows) in &content {
        assert!(TENANTS.iter().all(|tenant| rows.contains(&format!("\"{tenant}\""))), "{name}");
    }
    assert!(content["links"].contains("0.30000000000000004"));
    operator.restore(&backup, &["--force"]).await.ok();
    assert_eq!(operator.content().await, content);

    let stray = sqlx::raw_sql("CREATE TABLE stray (note TEXT)");
    stray.execute(&mut connect(&operator).await).await.unwrap();
    operator.run(&["create"]).await.failed("stray.note");
}

#[tokio::test]
async fn only_a_deep_check_finds_what_was_wrong_before_the_backup() {
    for (damage, cause) in [
        ("UPDATE vectors SET dimensions = 100000", "has the wrong size"),
        ("UPDATE memories SET body = 'celadon'", "cannot be read"),
        ("DELETE FROM memories", "FOREIGN KEY"),
    ] {
        let (_scratch, operator) = Operator::with_sample().await;
        sqlx::raw_sql(damage).execute(&mut connect(&operator).await).await.unwrap();
        let backup = operator.create().await;
        operator.verify(&backup, &[]).await.ok();
        assert_eq!(operator.verify(&backup, &["--deep"]).await.failed(cause), 2);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn content_is_equal_in_both_directions_under_each_kind_of_role() {
    let (scratch, laptop) = Operator::with_sample().await;
    fill_every_table(&laptop).await;
    let (original, backends) = (laptop.create().await, Backends::create().await);
    let [owner, service] = backends.owner_and_service().await;
    let using =
        |url| Operator::at(scratch.path().join("cluster")).with("SCRUBJAY_DATABASE_URL", url);
    let first = using(service.clone()).with("SCRUBJAY_MIGRATION_URL", &owner);
    first.restore(&sample(), &[]).await.ok();
    let earlier = first.content().await;

    for cluster in [service, owner, backends.database_url()].map(using) {
        cluster.restore(&original, &["--force"]).await.ok();
        let copy = cluster.create().await;
        assert_eq!(tables(&copy), tables(&original));
        laptop.restore(&copy, &["--force"]).await.ok();
        assert_eq!(tables(&original), laptop.content().await);
        cluster.run(&["rollback"]).await.ok();
        assert_eq!(cluster.content().await, earlier);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_kill_while_postgres_is_half_emptied_leaves_the_old_data() {
    let (scratch, laptop) = Operator::with_sample().await;
    fill_every_table(&laptop).await;
    let (original, backends) = (laptop.create().await, Backends::create().await);
    let cluster = Operator::at(scratch.path().join("cluster"))
        .with("SCRUBJAY_DATABASE_URL", backends.database_url());
    cluster.restore(&original, &[]).await.ok();

    let mut held = backends.hold_writes().await;
    let restore = cluster.command(&["restore", "--force", sample().to_str().unwrap()]);
    let mut restore = Process::spawn(restore, &scratch.path().join("log"));
    held.was_hit().await;
    restore.kill().await;
    drop(held);
    assert_eq!(cluster.content().await, tables(&original));
}
