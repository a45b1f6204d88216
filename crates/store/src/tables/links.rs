//! Links between memories.

use jiff::Timestamp;
use scrubjay_core::{MemoryId, Result, graph::Relation};

use crate::{
    Lens, Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// Written out, so that the index of open conflicts applies.
const IS_OPEN_CONFLICT: &str = "x.relation = 'contradicts' AND x.settled = 0";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    pub from: MemoryId,
    pub to: MemoryId,
    pub relation: Relation,
    pub strength: f64,
}

impl Link {
    /// Whether a conflict is more than a possibility.
    pub fn is_likely(&self) -> bool {
        self.strength >= 0.75
    }

    /// The end that is not `id`.
    pub fn other_than(&self, id: MemoryId) -> MemoryId {
        if self.from == id { self.to } else { self.from }
    }
}

impl Reader {
    /// The links that touch `ids`, but for settled ones. One between two of them comes twice. The far
    /// end may be anybody's, so access is the caller's to check.
    pub async fn links(&mut self, ids: &[MemoryId]) -> Result<Vec<Link>> {
        self.touching(ids, sql!("x.settled = 0")).await
    }

    /// The same for conflicts alone. Each leads from the newer memory to the older.
    pub async fn conflicts(&mut self, ids: &[MemoryId]) -> Result<Vec<Link>> {
        self.touching(ids, Sql::new(IS_OPEN_CONFLICT, [])).await
    }

    /// Conflicts whose ends the lens both admits, with ends below `before`, newest first.
    pub async fn list_conflicts(
        &mut self,
        lens: &Lens,
        before: Option<(MemoryId, MemoryId)>,
        limit: usize,
    ) -> Result<Vec<Link>> {
        let before =
            before.map(|(from, to)| sql!("AND (x.source_id, x.target_id) < (?, ?)", from, to));
        let query = sql!(
            "SELECT ? FROM links x ? AND x.tenant = ? AND ? ? AND EXISTS (\
                SELECT 1 FROM memories m WHERE m.tenant = x.tenant AND m.id = x.target_id AND ?) \
             ORDER BY x.source_id DESC, x.target_id DESC LIMIT ?",
            columns(),
            lens.over(sql!("x.source_id")),
            &self.tenant,
            Sql::new(IS_OPEN_CONFLICT, []),
            before.unwrap_or_default(),
            lens.admits(),
            limit,
        );
        self.session.fetch(query, read).await
    }

    /// Whether somebody has settled a conflict between the two, or one has ever superseded the other.
    pub async fn is_ruled_on(&mut self, pair: [MemoryId; 2]) -> Result<bool> {
        let (tenant, ends) = (&self.tenant, Sql::list(pair));
        let query = sql!(
            "SELECT 1 FROM links WHERE tenant = ? AND source_id IN ? AND target_id IN ? AND settled = 1 \
             UNION ALL SELECT 1 FROM supersessions \
             WHERE tenant = ? AND old_id IN ? AND new_id IN ?",
            tenant,
            ends.clone(),
            ends.clone(),
            tenant,
            ends.clone(),
            ends,
        );
        Ok(!self.session.fetch(query, |_| Ok(())).await?.is_empty())
    }

    async fn touching(&mut self, ids: &[MemoryId], condition: Sql) -> Result<Vec<Link>> {
        let tenant = self.tenant.clone();
        let query = |ids: Sql| {
            let at = |end| {
                sql!(
                    "SELECT ? FROM links x WHERE x.tenant = ? AND ? IN ? AND ?",
                    columns(),
                    &tenant,
                    end,
                    ids.clone(),
                    condition.clone(),
                )
            };
            Sql::join(" UNION ALL ", [sql!("x.source_id"), sql!("x.target_id")].map(at))
        };
        self.session.fetch_by(ids, query, read).await
    }
}

impl Writer {
    /// Adds inferred links. One that exists stays as it is.
    pub async fn link(&mut self, links: &[Link], now: Timestamp) -> Result<()> {
        let rows = links.iter().map(|link| self.link_row(link, false, now)).collect();
        self.session.insert(rows, |rows| sql!("? ON CONFLICT DO NOTHING", insert(rows))).await
    }

    /// Closes any conflict between the two, and keeps one from being flagged again.
    pub async fn settle_conflict(
        &mut self,
        [older, newer]: [MemoryId; 2],
        now: Timestamp,
    ) -> Result<()> {
        let statement = sql!(
            "DELETE FROM links WHERE tenant = ? AND source_id IN ? AND target_id IN ? AND relation = ?",
            &self.tenant,
            Sql::list([older, newer]),
            Sql::list([older, newer]),
            Relation::Contradicts,
        );
        self.session.execute(statement).await?;
        let link = Link { from: newer, to: older, relation: Relation::Contradicts, strength: 0.0 };
        let row = self.link_row(&link, true, now);
        self.session.execute(insert(row)).await.map(drop)
    }

    /// Removes the inferred links to and from a memory.
    pub async fn unlink(&mut self, id: MemoryId) -> Result<()> {
        for end in [sql!("source_id"), sql!("target_id")] {
            let statement = sql!(
                "DELETE FROM links WHERE tenant = ? AND ? = ? AND inferred = 1",
                &self.tenant,
                end,
                id
            );
            self.session.execute(statement).await?;
        }
        Ok(())
    }

    fn link_row(&self, link: &Link, settled: bool, now: Timestamp) -> Sql {
        let Link { from, to, relation, strength } = *link;
        sql!("(?, ?, ?, ?, ?, 1, ?, ?)", &self.tenant, from, to, relation, strength, settled, now)
    }
}

fn insert(rows: Sql) -> Sql {
    sql!(
        "INSERT INTO links (tenant, source_id, target_id, relation, strength, inferred, settled, created_at) \
         VALUES ?",
        rows,
    )
}

fn columns() -> Sql {
    sql!("x.source_id, x.target_id, x.relation, x.strength")
}

fn read(row: &mut Row) -> Result<Link> {
    Ok(Link { from: row.next()?, to: row.next()?, relation: row.next()?, strength: row.next()? })
}
