//! What memories were before their edits.

use std::collections::HashMap;

use jiff::Timestamp;
use scrubjay_core::{Memory, MemoryId, Principal, Result};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, json, sql},
};

impl Reader {
    /// Earlier versions of `current` below the version `before`, newest first.
    pub async fn versions(
        &mut self,
        current: &Memory,
        before: i32,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        self.earlier(current, sql!("version < ?", before), limit).await
    }

    async fn earlier(
        &mut self,
        current: &Memory,
        condition: Sql,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let query = sql!(
            "SELECT version, updated_at, body FROM versions \
             WHERE tenant = ? AND memory_id = ? AND ? ORDER BY version DESC LIMIT ?",
            &self.tenant,
            current.id,
            condition,
            limit,
        );
        let read = |row: &mut Row| {
            let (version, updated_at, body) = (row.next()?, row.next()?, row.next()?);
            Ok(Memory { version, updated_at, body, superseded_by: None, ..current.clone() })
        };
        self.session.fetch(query, read).await
    }

    pub(super) async fn version_at(
        &mut self,
        caller: &Principal,
        current: Memory,
        time: Timestamp,
    ) -> Result<Option<Memory>> {
        let then = self.earlier(&current, sql!("updated_at <= ?", time), 1).await?.pop();
        // Only the owner reads earlier versions, which may hold what was edited out or never shared.
        Ok(then.and_then(|then| match current.owner == caller.user {
            true => Some(Memory { superseded_by: current.superseded_by, ..then }),
            false => (then.pool() == current.pool() && then.body.content == current.body.content)
                .then_some(current),
        }))
    }

    /// The version of each of `ids` that exists.
    pub async fn current_versions(&mut self, ids: &[MemoryId]) -> Result<HashMap<MemoryId, i32>> {
        let tenant = &self.tenant;
        let query = |ids| {
            sql!("SELECT id, version FROM memories WHERE tenant = ? AND id IN ?", tenant, ids)
        };
        let rows = self.session.fetch_by(ids, query, |row| Ok((row.next()?, row.next()?))).await?;
        Ok(rows.into_iter().collect())
    }
}

impl Writer {
    pub async fn keep_versions(&mut self, earlier: &[Memory]) -> Result<()> {
        let (mut rows, mut bytes) = (Vec::new(), HashMap::new());
        for Memory { id, owner, version, updated_at, body, .. } in earlier {
            let body = json(body)?;
            *bytes.entry(owner).or_default() += body.len();
            rows.push(sql!("(?, ?, ?, ?, ?)", &self.tenant, id, *version, *updated_at, body));
        }
        for (owner, bytes) in bytes {
            self.charge(owner, bytes).await?;
        }
        let statement = |rows| {
            sql!(
                "INSERT INTO versions (tenant, memory_id, version, updated_at, body) VALUES ?",
                rows
            )
        };
        self.session.insert(rows, statement).await
    }
}
