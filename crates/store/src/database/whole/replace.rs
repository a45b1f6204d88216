//! Replacing all that a PostgreSQL database holds.

use std::time::Duration;

use scrubjay_core::{Error, ErrorKind, Result};
use tokio::time::sleep;

use super::{Database, Link, Snapshot, loader::Loader};
use crate::{Store, database::postgres::lock_key};

/// PostgreSQL takes a moment to notice that a client has gone.
const DEPARTURE_CHECKS: u32 = 30;
const DEPARTURE_PAUSE: Duration = Duration::from_millis(100);

impl Database {
    /// Fails while a server is connected to PostgreSQL. A SQLite file is guarded by its folder's lock.
    pub async fn require_unused(&self) -> Result<()> {
        const OTHERS: &str = "SELECT CAST(pid AS TEXT) FROM pg_stat_activity \
            WHERE datname = current_database() AND pid <> pg_backend_pid() \
                AND application_name IN ('scrubjay', current_setting('application_name'))";
        let Self::Postgres { .. } = self else { return Ok(()) };
        let mut link = self.connect().await?;
        for _ in 0..DEPARTURE_CHECKS {
            if link.texts(OTHERS).await?.is_empty() {
                return link.close().await;
            }
            sleep(DEPARTURE_PAUSE).await;
        }
        Err(Error::new(
            ErrorKind::Conflict,
            "a server is using the database: stop every role first",
        ))
    }

    /// Migrates a PostgreSQL database, and gives it the rows of `source` in place of its own. That is
    /// one transaction, so a failure at any point leaves the old rows.
    pub async fn replace_with(&self, mut source: Snapshot) -> Result<()> {
        let Self::Postgres { url, migration_url } = self else {
            return Err(Error::internal("a SQLite file is replaced by renaming another"));
        };
        Store::open_postgres(url, migration_url.as_deref(), 2).await?.close().await;
        let mut link = self.connect().await?;
        // A server that starts meanwhile waits for this lock.
        link.run(format!("BEGIN; SELECT pg_advisory_xact_lock({})", lock_key("schema", "")))
            .await?;
        let tables = link.schema().await?.tables;
        empty(&mut link, &tables).await?;
        for table in &tables {
            let mut loader = Loader::new(&mut link, table);
            source.read(table, async |row| loader.push(row).await).await?;
            loader.flush().await?;
        }
        source.close().await?;
        link.run("COMMIT").await
    }
}

/// The service's role may not `TRUNCATE`.
async fn empty(link: &mut Link, tables: &[super::Table]) -> Result<()> {
    let tenants = link.tenants().await?;
    for table in tables.iter().rev() {
        for tenant in link.turns(table, &tenants).await? {
            link.act_as(tenant).await?;
            link.run(format!("DELETE FROM {}", table.quoted())).await?;
        }
    }
    Ok(())
}
