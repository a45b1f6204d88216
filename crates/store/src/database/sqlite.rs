//! SQLite: a file that one process holds.

use std::{path::Path, time::Duration};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use scrubjay_core::{Error, Result};
use sqlx::{
    AnyConnection, AnyPool, ConnectOptions as _, Executor as _,
    any::{AnyConnectOptions, AnyPoolOptions},
};

use super::{Dialect, Engine, Store, fault::fault, migrations::migrator};
use crate::{Durability, session::Session};

/// `secure_delete` overwrites erased text instead of leaving it in free space.
const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; \
     PRAGMA secure_delete = ON; PRAGMA busy_timeout = 10000; PRAGMA journal_size_limit = 67108864";

const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(30);

impl Store {
    /// Opens a SQLite file, making and migrating it as needed. One process at a time may hold it.
    pub async fn open_sqlite(path: &Path, connections: u32) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let options = options(path, "rwc")?;
        let pool = |size| {
            AnyPoolOptions::new()
                .max_connections(size)
                .acquire_timeout(ACQUIRE_TIMEOUT)
                .test_before_acquire(false)
                .after_connect(|connection, _| {
                    Box::pin(async { connection.execute(SETTINGS).await.map(drop) })
                })
                .connect_with(options.clone())
        };
        // SQLite has one writer at a time, and a pool of one queues them fairly.
        let writers = pool(1).await.map_err(fault)?;
        migrator(Dialect::Sqlite).run(&writers).await.map_err(Error::internal)?;
        writers.execute(include_str!("statistics.sql")).await.map_err(fault)?;
        let readers = pool(connections).await.map_err(fault)?;
        let store = Self::new(readers, writers, Engine::Sqlite(Default::default()));
        store.release_all_leases().await?;
        Ok(store)
    }
}

/// A connection to a file that exists, which leaves it as it is. A server may be holding it.
pub(super) async fn connect(path: &Path) -> Result<AnyConnection> {
    options(path, "rw")?.connect().await.map_err(fault)
}

/// sqlx's own URL for a file leaves `%` as it is, and cannot hold a Windows drive.
fn options(path: &Path, mode: &str) -> Result<AnyConnectOptions> {
    let file = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let options: AnyConnectOptions = format!("sqlite:{file}?mode={mode}").parse().map_err(fault)?;
    Ok(options.disable_statement_logging())
}

pub(super) async fn read(pool: &AnyPool) -> Result<Session> {
    Ok(Session::plain(pool.acquire().await.map_err(fault)?, Dialect::Sqlite))
}

pub(super) async fn write(pool: &AnyPool, durability: Durability) -> Result<Session> {
    let begin = match durability {
        Durability::Synced => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
        Durability::Repeatable => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
    };
    Ok(Session::within(pool.begin_with(begin).await.map_err(fault)?, Dialect::Sqlite))
}
