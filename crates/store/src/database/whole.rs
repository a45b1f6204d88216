//! Reading and writing a whole database, for backups. Its tables come from the [`Schema`], so a new
//! migration needs no change here.

mod draft;
mod link;
mod loader;
mod replace;
mod schema;
mod snapshot;

use std::path::PathBuf;

use jiff::Timestamp;
use scrubjay_core::{Error, Result, time};
use sqlx::Executor as _;

use self::link::Link;
pub use self::{
    draft::Draft,
    schema::{Cell, Column, ColumnType, Schema, Table},
    snapshot::Snapshot,
};
use super::{Dialect, Store, fault::fault, postgres, sqlite};
use crate::sql::sql;

const LAST_BACKUP: &str = "last backup";

/// Where a database is. Unlike a [`Store`], this may be used beside the server that holds it.
#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    Postgres { url: String, migration_url: Option<String> },
}

impl Database {
    /// Whether any tenant has stored anything.
    pub async fn holds_data(&self) -> Result<bool> {
        if matches!(self, Self::Sqlite(file) if !file.exists()) {
            return Ok(false);
        }
        let mut link = self.connect().await?;
        let holds_data = link.version().await? > 0 && !link.tenants().await?.is_empty();
        link.close().await.map(|()| holds_data)
    }

    /// Leaves the time for [`Store::last_backup`].
    pub async fn note_backup(&self, made_at: Timestamp) -> Result<()> {
        let mut link = self.connect().await?;
        let statement = sql!(
            "INSERT INTO settings (name, value) VALUES (?, ?) \
             ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            LAST_BACKUP,
            made_at.to_string(),
        );
        link.connection.execute(statement.into_query(link.dialect)?).await.map_err(fault)?;
        link.close().await
    }

    /// Folds SQLite's log into its file, so that the file can be moved alone. The error is transient
    /// if the file is in use or the disk is full, and not if the file is damaged.
    pub async fn fold_log(&self) -> Result<()> {
        let mut link = self.connect().await?;
        let folded = match link.dialect {
            Dialect::Sqlite => link.run("PRAGMA journal_mode = DELETE").await,
            Dialect::Postgres => Ok(()),
        };
        link.close().await.and(folded)
    }

    async fn connect(&self) -> Result<Link> {
        sqlx::any::install_default_drivers();
        Ok(match self {
            Self::Sqlite(file) if !file.exists() => {
                let message = format!("there is no database at {}", file.display());
                return Err(Error::unavailable(message));
            }
            Self::Sqlite(file) => {
                Link { connection: sqlite::connect(file).await?, dialect: Dialect::Sqlite }
            }
            // The tables may be on their owner's search path alone.
            Self::Postgres { url, migration_url } => Link {
                connection: postgres::connect_for_long(migration_url.as_ref().unwrap_or(url))
                    .await?,
                dialect: Dialect::Postgres,
            },
        })
    }
}

impl Store {
    /// When the newest backup of this database was made.
    pub async fn last_backup(&self) -> Result<Option<Timestamp>> {
        self.setting(LAST_BACKUP).await?.as_deref().map(time::parse).transpose()
    }
}
