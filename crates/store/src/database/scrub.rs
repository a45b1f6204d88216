//! Taking deleted rows out of SQLite's files.
//!
//! `secure_delete` zeroes a row where it lies. It reaches neither the log, nor the copies that stay
//! in the unused part of a page when rows move between pages. Only rebuilding the file does that.

use std::time::Duration;

use scrubjay_core::{Error, Result};
use tokio::time::sleep;

use super::{Engine, Store, sqlite};
use crate::{row::Row, sql::sql};

const CHECKPOINT_TRIES: u32 = 25;
const CHECKPOINT_PAUSE: Duration = Duration::from_millis(100);

impl Store {
    /// Empties the log, and rebuilds a file of up to `most_bytes`, for which writers have to wait.
    /// True if the file was rebuilt, which PostgreSQL's never are.
    pub async fn scrub(&self, most_bytes: usize) -> Result<bool> {
        if matches!(self.engine, Engine::Postgres(_)) {
            return Ok(false);
        }
        // A rebuild goes through the log, so it is no use while that cannot be emptied.
        self.empty_log().await?;
        let mut session = sqlite::read(&self.writers).await?;
        let size = sql!("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
        if session.fetch_one(size, Row::next::<usize>).await? > most_bytes {
            return Ok(false);
        }
        session.execute(sql!("VACUUM")).await?;
        drop(session);
        self.empty_log().await.map(|()| true)
    }

    /// Writers wait while a checkpoint waits for readers, so it makes many short tries.
    async fn empty_log(&self) -> Result<()> {
        for _ in 0..CHECKPOINT_TRIES {
            let mut session = sqlite::read(&self.writers).await?;
            session.execute(sql!("PRAGMA busy_timeout = 100")).await?;
            let checkpoint = sql!("PRAGMA wal_checkpoint(TRUNCATE)");
            let was_blocked = session.fetch_one(checkpoint, Row::next::<bool>).await;
            session.execute(sql!("PRAGMA busy_timeout = 10000")).await?;
            drop(session);
            if !was_blocked? {
                return Ok(());
            }
            sleep(CHECKPOINT_PAUSE).await;
        }
        let cause =
            "a long read, such as a backup, is holding the database's log: try again after it";
        Err(Error::unavailable(cause).because("log_in_use"))
    }
}
