//! Links between memories.

mod pairs;

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    MemoryId, Result,
    graph::{Link, Relation, Tie},
};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

impl Reader {
    /// The links that touch `ids`, but for settled ones. One between two of them comes twice. The far
    /// end may be anybody's, so access is the caller's to check.
    pub async fn links(&mut self, ids: &[MemoryId]) -> Result<Vec<Link>> {
        self.touching(ids, sql!("x.settled = 0")).await
    }

    /// The same with supersessions, each once, strongest first.
    pub async fn ties(&mut self, ids: &[MemoryId]) -> Result<Vec<Tie>> {
        let tenant = &self.tenant;
        let query = |ids: Sql| {
            let links = [sql!("x.source_id"), sql!("x.target_id")].map(|end| {
                sql!(
                    "SELECT ?, x.inferred, x.created_at FROM links x WHERE x.tenant = ? AND ? IN ? AND x.settled = 0",
                    columns(),
                    tenant,
                    end,
                    ids.clone(),
                )
            });
            let supersessions = [sql!("new_id"), sql!("old_id")].map(|end| {
                sql!(
                    "SELECT new_id, old_id, 'supersedes', strength, CASE cause WHEN 'inferred' THEN 1 ELSE 0 END, \
                        recorded_at FROM supersessions WHERE tenant = ? AND ? IN ? AND undone_at IS NULL",
                    tenant,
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

    async fn touching(&mut self, ids: &[MemoryId], condition: Sql) -> Result<Vec<Link>> {
        let tenant = &self.tenant;
        let query = |ids: Sql| {
            let at = |end| {
                sql!(
                    "SELECT ? FROM links x WHERE x.tenant = ? AND ? IN ? AND ?",
                    columns(),
                    tenant,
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
