//! Links that ask for a ruling: conflicts and near duplicates.

use jiff::Timestamp;
use scrubjay_core::{
    MemoryId, Result,
    graph::{Link, Relation, Tie},
};

use super::{columns, insert, read};
use crate::{
    Lens, Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// Written out, so that the index of open conflicts applies.
const IS_OPEN_CONFLICT: &str = "x.relation = 'contradicts' AND x.settled = 0";
/// Likewise, with the value of [`Link::NEAR_DUPLICATE`].
const IS_NEAR_DUPLICATE: &str =
    "x.relation = 'relates_to' AND x.inferred = 1 AND x.strength >= 0.85";

impl Reader {
    /// The open conflicts that touch `ids`.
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
        self.list_pairs(lens, Sql::new(IS_OPEN_CONFLICT, []), before, limit).await
    }

    /// The same for the caller's near duplicates that are in no conflict, open or settled.
    pub async fn list_near_duplicates(
        &mut self,
        lens: &Lens,
        before: Option<(MemoryId, MemoryId)>,
        limit: usize,
    ) -> Result<Vec<Link>> {
        let is_without = |ends, relation| {
            sql!(
                "NOT EXISTS (SELECT 1 FROM links y WHERE y.tenant = x.tenant AND ? AND ?)",
                ends,
                relation
            )
        };
        let same = sql!("y.source_id = x.source_id AND y.target_id = x.target_id");
        let reverse = sql!("y.source_id = x.target_id AND y.target_id = x.source_id");
        let conditions = [
            Sql::new(IS_NEAR_DUPLICATE, []),
            sql!("m.owner = ?", &lens.caller.user),
            is_without(same, sql!("y.relation = 'contradicts'")),
            // A pair that is linked both ways comes once.
            is_without(
                reverse,
                sql!(
                    "(y.relation = 'contradicts' OR (y.relation = x.relation AND y.source_id > x.source_id))"
                ),
            ),
        ];
        self.list_pairs(lens, Sql::join(" AND ", conditions), before, limit).await
    }

    async fn list_pairs(
        &mut self,
        lens: &Lens,
        condition: Sql,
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
            condition,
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
}

impl Writer {
    /// Closes any conflict between the two, and keeps one from being flagged again. The row keeps
    /// the conflict's strength, which is 0 if there was none.
    pub async fn settle_conflict(
        &mut self,
        [older, newer]: [MemoryId; 2],
        now: Timestamp,
    ) -> Result<()> {
        let statement = sql!(
            "DELETE FROM links WHERE ? RETURNING strength",
            self.is_conflict_of([older, newer])
        );
        let strengths = self.session.fetch(statement, Row::next::<f64>).await?;
        let strength = strengths.into_iter().fold(0.0, f64::max);
        let link = Link { from: newer, to: older, relation: Relation::Contradicts, strength };
        let row = self.link_row(&Tie { link, inferred: true, created_at: now }, true);
        self.session.execute(insert(row)).await.map(drop)
    }

    /// Takes back [`Self::settle_conflict`].
    pub async fn reopen_conflict(&mut self, pair: [MemoryId; 2]) -> Result<()> {
        let is_settled = sql!("? AND settled = 1", self.is_conflict_of(pair));
        self.session
            .execute(sql!("DELETE FROM links WHERE ? AND strength = 0", is_settled.clone()))
            .await?;
        self.session
            .execute(sql!("UPDATE links SET settled = 0 WHERE ?", is_settled))
            .await
            .map(drop)
    }

    fn is_conflict_of(&self, pair: [MemoryId; 2]) -> Sql {
        let ends = Sql::list(pair);
        sql!(
            "tenant = ? AND source_id IN ? AND target_id IN ? AND relation = 'contradicts'",
            &self.tenant,
            ends.clone(),
            ends,
        )
    }
}
