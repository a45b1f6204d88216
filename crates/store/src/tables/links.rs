//! Links between memories.

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    MemoryId, Result,
    graph::{Link, Relation, Tie},
};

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
    /// The links that touch `ids`, but for settled ones. One between two of them comes twice. The far
    /// end may be anybody's, so access is the caller's to check.
    pub async fn links(&mut self, ids: &[MemoryId]) -> Result<Vec<Link>> {
        self.touching(ids, sql!("x.settled = 0")).await
    }

    /// The same with supersessions, each once, strongest first.
    pub async fn ties(&mut self, ids: &[MemoryId]) -> Result<Vec<Tie>> {
        let tenant = self.tenant.clone();
        let query = |ids: Sql| {
            let links = [sql!("x.source_id"), sql!("x.target_id")].map(|end| {
                sql!(
                    "SELECT ?, x.inferred, x.created_at FROM links x WHERE x.tenant = ? AND ? IN ? AND x.settled = 0",
                    columns(),
                    &tenant,
                    end,
                    ids.clone(),
                )
            });
            let supersessions = [sql!("new_id"), sql!("old_id")].map(|end| {
                sql!(
                    "SELECT new_id, old_id, 'supersedes', strength, CASE cause WHEN 'inferred' THEN 1 ELSE 0 END, \
                        recorded_at FROM supersessions WHERE tenant = ? AND ? IN ? AND undone_at IS NULL",
                    &tenant,
                    end,
                    ids.clone(),
                )
            });
            Sql::join(" UNION ALL ", links.into_iter().chain(supersessions))
        };
        let read = |row: &mut Row| {
            Ok(Tie { link: read(row)?, inferred: row.next()?, created_at: row.next()? })
        };
        let ties = self.session.fetch_by(ids, query, read).await?;
        let order = |Tie { link, .. }: &Tie| (link.from, link.to, <&str>::from(link.relation));
        Ok(ties
            .into_iter()
            .unique_by(|tie| tie.link.key())
            .sorted_by(|a, b| {
                b.link.strength.total_cmp(&a.link.strength).then(order(a).cmp(&order(b)))
            })
            .collect())
    }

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
        let row = |&link| self.link_row(&Tie { link, inferred: true, created_at: now }, false);
        let rows = links.iter().map(row).collect();
        self.session.insert(rows, |rows| sql!("? ON CONFLICT DO NOTHING", insert(rows))).await
    }

    /// Adds a link, or sets the strength of one that exists. A supersession has to stand already.
    pub async fn tie(&mut self, tie: &Tie) -> Result<()> {
        let Link { from, to, relation, strength } = tie.link;
        let statement = match relation {
            Relation::Supersedes => sql!(
                "UPDATE supersessions SET strength = ? WHERE tenant = ? AND old_id = ? AND new_id = ? AND undone_at IS NULL",
                strength,
                &self.tenant,
                to,
                from,
            ),
            _ => {
                self.untie(from, to, relation).await?;
                insert(self.link_row(tie, false))
            }
        };
        self.session.execute(statement).await.map(drop)
    }

    /// Removes a link that is no supersession.
    pub async fn untie(&mut self, from: MemoryId, to: MemoryId, relation: Relation) -> Result<()> {
        let statement = sql!(
            "DELETE FROM links WHERE tenant = ? AND source_id = ? AND target_id = ? AND relation = ?",
            &self.tenant,
            from,
            to,
            relation,
        );
        self.session.execute(statement).await.map(drop)
    }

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

    fn link_row(&self, tie: &Tie, settled: bool) -> Sql {
        let Tie { link: Link { from, to, relation, strength }, inferred, created_at } = *tie;
        sql!(
            "(?, ?, ?, ?, ?, ?, ?, ?)",
            &self.tenant,
            from,
            to,
            relation,
            strength,
            inferred,
            settled,
            created_at
        )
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
