//! Stored vectors, and everything else that an index entry is made from.

use std::collections::HashMap;

use jiff::Timestamp;
use scrubjay_core::{
    Digest, Error, Memory, MemoryId, Moment, Result, TenantId, Vector,
    embedder::{Embedding, Model},
};

use super::{access::Viewer, memories};
use crate::{
    Durability, Reader, Store, Writer,
    row::Row,
    sql::{Sql, json, sql},
};

/// A memory's vectors, and the text that they were made from.
#[derive(Debug, Clone, PartialEq)]
pub struct StoredEmbedding {
    pub text_digest: Digest,
    pub embedding: Embedding,
}

#[derive(Debug, Clone)]
pub struct IndexSource {
    pub mark: IndexMark,
    pub memory: Memory,
    pub embedding: Option<StoredEmbedding>,
}

/// Changes whenever a memory's index entry should.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IndexMark {
    version: i32,
    /// When it is replaced for everyone who can see it, and for good.
    pub replaced_at: Option<Timestamp>,
    embedded: Option<(Model, Digest)>,
}

impl Store {
    /// The vector that a model first gave for the text that identifies it. That is `offered` if
    /// there is none yet, and of two replicas that offer one at once, both get the same.
    pub async fn first_probe(&self, model: &Model, offered: &Vector) -> Result<Vector> {
        let name = format!("probe of {model}");
        let offered = json(offered)?;
        let mut session = self.write_across(Durability::Synced).await?;
        let statement = sql!(
            "INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO NOTHING",
            &name,
            &offered,
        );
        session.execute(statement).await?;
        session.commit().await?;
        let first = self.setting(&name).await?.unwrap_or(offered);
        serde_json::from_str(&first).map_err(Error::internal)
    }
}

impl Reader {
    pub async fn index_sources(
        &mut self,
        ids: &[MemoryId],
        now: Timestamp,
    ) -> Result<Vec<IndexSource>> {
        let tenant = &self.tenant;
        let columns =
            sql!("?, v.components", memories::columns(&Viewer::owner(), &Moment::present(now)));
        let read = |row: &mut Row| {
            let (mark, memory) = (read_mark(row)?, memories::read(tenant, row)?);
            let components: Option<Vec<u8>> = row.next()?;
            let embedding =
                mark.embedded.clone().zip(components).map(|((model, text_digest), bytes)| {
                    let vectors = bytes.chunks(model.dimensions).map(Vector::from_bytes).collect();
                    StoredEmbedding { text_digest, embedding: Embedding { model, vectors } }
                });
            Ok(IndexSource { mark, memory, embedding })
        };
        self.session.fetch_by(ids, |ids| select(tenant, columns.clone(), ids), read).await
    }

    pub async fn index_marks(&mut self, ids: &[MemoryId]) -> Result<HashMap<MemoryId, IndexMark>> {
        let tenant = &self.tenant;
        let read = |row: &mut Row| {
            let mark = read_mark(row)?;
            Ok((row.next()?, mark))
        };
        let marks =
            self.session.fetch_by(ids, |ids| select(tenant, sql!("m.id"), ids), read).await?;
        Ok(marks.into_iter().collect())
    }
}

impl Writer {
    /// Keeps each embedding in place of the last, unless its memory has been erased meanwhile.
    pub async fn save_embeddings(
        &mut self,
        embeddings: &[(MemoryId, StoredEmbedding)],
    ) -> Result<()> {
        let row =
            |(id, StoredEmbedding { text_digest, embedding }): &(MemoryId, StoredEmbedding)| {
                let components: Vec<u8> =
                    embedding.vectors.iter().flat_map(Vector::bytes).collect();
                let Model { name, dimensions } = &embedding.model;
                sql!("(?, ?, ?, ?, ?)", id, name, *dimensions, text_digest, components)
            };
        let tenant = self.tenant.clone();
        let statement = |rows| {
            sql!(
                "WITH new (memory_id, model, dimensions, text_digest, components) AS (VALUES ?) \
                 INSERT INTO vectors (tenant, memory_id, model, dimensions, text_digest, components) \
                 SELECT ?, new.* FROM new \
                 WHERE EXISTS (SELECT 1 FROM memories m WHERE m.tenant = ? AND m.id = new.memory_id) \
                 ON CONFLICT (tenant, memory_id) DO UPDATE SET model = excluded.model, \
                    dimensions = excluded.dimensions, text_digest = excluded.text_digest, \
                    components = excluded.components",
                rows,
                &tenant,
                &tenant,
            )
        };
        self.session.insert(embeddings.iter().map(row).collect(), statement).await
    }
}

/// Selects what [`read_mark`] reads, and then `columns`.
fn select(tenant: &TenantId, columns: Sql, ids: Sql) -> Sql {
    sql!(
        "SELECT m.version, \
            (SELECT min(s.effective_at) FROM supersessions s \
             JOIN memories n ON n.tenant = s.tenant AND n.id = s.new_id \
             WHERE s.tenant = m.tenant AND s.old_id = m.id AND s.undone_at IS NULL \
                AND n.expires_at IS NULL AND n.visibility = m.visibility \
                AND (n.owner = m.owner OR n.visibility = 'shared') AND n.project = m.project), \
            v.model, v.dimensions, v.text_digest, ? \
         FROM memories m LEFT JOIN vectors v ON v.tenant = m.tenant AND v.memory_id = m.id \
         WHERE m.tenant = ? AND m.id IN ?",
        columns,
        tenant,
        ids,
    )
}

fn read_mark(row: &mut Row) -> Result<IndexMark> {
    let (version, replaced_at) = (row.next()?, row.next()?);
    let (name, dimensions): (Option<String>, Option<usize>) = (row.next()?, row.next()?);
    let model = name.zip(dimensions).map(|(name, dimensions)| Model { name, dimensions });
    Ok(IndexMark { version, replaced_at, embedded: model.zip(row.next()?) })
}
