//! Which memory replaced which.

use jiff::Timestamp;
use scrubjay_core::{MemoryId, Principal, Result};

use super::access::visible;
use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// A standing replacement. It applies only to readers who can see the new memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Supersession {
    pub old: MemoryId,
    pub new: MemoryId,
    pub effective_at: Timestamp,
    pub recorded_at: Timestamp,
    pub cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Cause {
    /// A writer said so.
    Stated,
    /// The two texts say so, for as long as neither changes.
    Inferred,
    /// They say the same.
    Merge,
}

impl Reader {
    /// The standing supersessions in which any of `ids` is the new memory.
    pub async fn supersessions_by(&mut self, ids: &[MemoryId]) -> Result<Vec<Supersession>> {
        self.supersessions(sql!("new_id"), ids).await
    }

    /// The standing supersessions in which any of `ids` is the old memory.
    pub async fn supersessions_of(&mut self, ids: &[MemoryId]) -> Result<Vec<Supersession>> {
        self.supersessions(sql!("old_id"), ids).await
    }

    async fn supersessions(&mut self, end: Sql, ids: &[MemoryId]) -> Result<Vec<Supersession>> {
        let tenant = &self.tenant;
        let query = |ids| {
            sql!(
                "SELECT old_id, new_id, effective_at, recorded_at, cause FROM supersessions \
                 WHERE tenant = ? AND ? IN ? AND undone_at IS NULL",
                tenant,
                end.clone(),
                ids,
            )
        };
        let read = |row: &mut Row| {
            Ok(Supersession {
                old: row.next()?,
                new: row.next()?,
                effective_at: row.next()?,
                recorded_at: row.next()?,
                cause: row.next()?,
            })
        };
        self.session.fetch_by(ids, query, read).await
    }
}

impl Writer {
    /// Records supersessions. One that already stands is left as it is.
    pub async fn supersede(&mut self, supersessions: &[Supersession]) -> Result<()> {
        let row = |&Supersession { old, new, effective_at, recorded_at, cause }: &Supersession| {
            sql!("(?, ?, ?, ?, ?, ?)", &self.tenant, old, new, effective_at, recorded_at, cause)
        };
        let rows = supersessions.iter().map(row).collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO supersessions (tenant, old_id, new_id, effective_at, recorded_at, cause) \
                 VALUES ? ON CONFLICT DO NOTHING",
                rows,
            )
        };
        self.session.insert(rows, statement).await
    }

    /// Deletes the inferred supersessions that a memory is part of, and returns what they had replaced.
    pub async fn withdraw_inferred(&mut self, id: MemoryId) -> Result<Vec<MemoryId>> {
        let mut freed = Vec::new();
        for end in [sql!("old_id"), sql!("new_id")] {
            let statement = sql!(
                "DELETE FROM supersessions WHERE tenant = ? AND ? = ? AND cause = ? AND undone_at IS NULL \
                 RETURNING old_id",
                &self.tenant,
                end,
                id,
                Cause::Inferred,
            );
            freed.extend(self.session.fetch(statement, Row::next::<MemoryId>).await?);
        }
        Ok(freed)
    }

    /// Undoes the replacements of `old` that the caller can see, or only the one `by` a memory. Others'
    /// private corrections stand.
    pub async fn undo_supersessions(
        &mut self,
        caller: &Principal,
        old: MemoryId,
        by: Option<MemoryId>,
        now: Timestamp,
    ) -> Result<()> {
        let statement = sql!(
            "UPDATE supersessions SET undone_at = ? \
             WHERE tenant = ? AND old_id = ? ? AND undone_at IS NULL AND EXISTS (\
                SELECT 1 FROM memories n \
                WHERE n.tenant = supersessions.tenant AND n.id = supersessions.new_id AND ?)",
            now,
            &self.tenant,
            old,
            by.map(|new| sql!("AND new_id = ?", new)).unwrap_or_default(),
            visible(&sql!("n"), &caller.into(), now),
        );
        self.session.execute(statement).await.map(drop)
    }
}
