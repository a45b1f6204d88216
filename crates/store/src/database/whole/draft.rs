//! A new SQLite file that is filled at a backup's version and then migrated. Every restore goes
//! through one, so an old backup is brought up to date by the same scripts as an old database.

use std::path::Path;

use futures::TryStreamExt as _;
use scrubjay_core::{Body, Error, Result};

use super::{Cell, Database, Link, Schema, Table, loader::Loader, schema::migrate};
use crate::database::fault::fault;

/// A draft that fails is thrown away, so it needs no journal.
const SETTINGS: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; \
     PRAGMA foreign_keys = ON; PRAGMA cache_size = -16000";

pub struct Draft(Link);

impl Draft {
    /// `file` must be empty.
    pub async fn begin(file: &Path, schema: &Schema) -> Result<Self> {
        let mut link = Database::Sqlite(file.to_owned()).connect().await?;
        link.run(SETTINGS).await?;
        migrate(&mut link.connection, schema.version).await?;
        link.run("BEGIN").await?;
        Ok(Self(link))
    }

    /// Tables must come in their schema's order.
    pub async fn fill(
        &mut self,
        table: &Table,
        rows: impl Iterator<Item = Result<Vec<Cell>>>,
    ) -> Result<()> {
        let mut loader = Loader::new(&mut self.0, table);
        for row in rows {
            loader.push(row?).await?;
        }
        loader.flush().await
    }

    /// Migrates it, and checks that a server could read its memories. The caller syncs the file.
    pub async fn finish(mut self) -> Result<()> {
        self.0.run("COMMIT").await?;
        migrate(&mut self.0.connection, Schema::LATEST).await?;
        self.check_memories().await?;
        self.check_vectors().await?;
        self.0.close().await
    }

    async fn check_memories(&mut self) -> Result<()> {
        let query = sqlx::query_as::<_, (String, String)>("SELECT id, body FROM memories");
        let mut memories = query.fetch(&mut self.0.connection);
        while let Some((id, body)) = memories.try_next().await.map_err(fault)? {
            if serde_json::from_str::<Body>(&body).is_err() {
                return Err(Error::invalid(format!("the body of memory {id} cannot be read")));
            }
        }
        Ok(())
    }

    async fn check_vectors(&mut self) -> Result<()> {
        let ragged = "SELECT memory_id FROM vectors \
            WHERE dimensions < 1 OR length(components) % dimensions <> 0 LIMIT 1";
        match self.0.texts(ragged).await?.pop() {
            Some(id) => {
                Err(Error::invalid(format!("the vector of memory {id} has the wrong size")))
            }
            None => Ok(()),
        }
    }
}
