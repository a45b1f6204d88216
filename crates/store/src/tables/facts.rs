//! The facts that each memory states.

use scrubjay_core::{
    MemoryId, Result,
    graph::{EntityKey, Fact, Statements},
};

use crate::{
    Lens, Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredFact {
    pub memory_id: MemoryId,
    pub fact: Fact,
}

impl Reader {
    /// What these memories state, newest memory first. Access is the caller's to check.
    pub async fn facts_in(&mut self, ids: &[MemoryId]) -> Result<Vec<StoredFact>> {
        let tenant = &self.tenant;
        let query = |ids| {
            sql!(
                "SELECT memory_id, subject, relation, object, valid_from, valid_to FROM facts \
                 WHERE tenant = ? AND memory_id IN ? ORDER BY memory_id DESC, position",
                tenant,
                ids,
            )
        };
        let read = |row: &mut Row| {
            let memory_id = row.next()?;
            let (subject, relation, object) = (row.next()?, row.next()?, row.next()?);
            let fact =
                Fact { subject, relation, object, valid_from: row.next()?, valid_to: row.next()? };
            Ok(StoredFact { memory_id, fact })
        };
        self.session.fetch_by(ids, query, read).await
    }

    /// The memories with ids below `before` that state a fact, and mention `entity` if one is
    /// given. Newest first.
    pub async fn stating(
        &mut self,
        lens: &Lens,
        entity: Option<&EntityKey>,
        before: Option<MemoryId>,
        limit: usize,
    ) -> Result<Vec<MemoryId>> {
        let rows = match entity {
            Some(entity) => sql!(
                "? AND x.entity = ? AND EXISTS (\
                    SELECT 1 FROM facts f WHERE f.tenant = x.tenant AND f.memory_id = x.memory_id)",
                self.by_entity(lens),
                entity,
            ),
            None => sql!(
                "FROM facts x ? AND x.tenant = ? AND x.position = 0 AND x.relation <> ''",
                lens.over(sql!("x.memory_id")),
                &self.tenant,
            ),
        };
        let before = before.map(|id| sql!("AND x.memory_id < ?", id)).unwrap_or_default();
        let query =
            sql!("SELECT x.memory_id ? ? ORDER BY x.memory_id DESC LIMIT ?", rows, before, limit);
        self.session.fetch(query, Row::next).await
    }
}

impl Writer {
    pub(super) async fn insert_facts(&mut self, found: &[(MemoryId, Statements)]) -> Result<()> {
        let mut rows: Vec<Sql> = Vec::new();
        for (id, Statements { facts, .. }) in found {
            rows.extend(facts.iter().enumerate().map(|(position, fact)| {
                let Fact { subject, relation, object, valid_from, valid_to } = fact;
                let parts =
                    sql!("?, ?, ?, ?, ?", subject, relation, object, *valid_from, *valid_to);
                sql!("(?, ?, ?, ?)", &self.tenant, id, position, parts)
            }));
        }
        let statement = |rows| {
            sql!(
                "INSERT INTO facts (tenant, memory_id, position, subject, relation, object, valid_from, valid_to) \
                 VALUES ?",
                rows,
            )
        };
        self.session.insert(rows, statement).await
    }
}
