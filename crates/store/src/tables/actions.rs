//! What the consolidator's runs did. Ingest logs each action in the transaction that makes it.

use jiff::Timestamp;
use scrubjay_core::{
    MemoryId, Result, RunId, TenantId, UserId,
    graph::Link,
    lifecycle::{Deed, Tally},
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, json, sql},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    /// In the order of the run.
    pub id: Uuid,
    pub run: RunId,
    pub owner: UserId,
    pub deed: Deed,
    /// Nothing for an imported action, which cannot be undone.
    pub before: Option<Before>,
    pub created_at: Timestamp,
    pub undone_at: Option<Timestamp>,
}

/// How its memory stood before an action.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Before {
    pub version: i32,
    pub stability: f64,
    /// Each as the action left it, with its strength before if it was there.
    pub links: Vec<(Link, Option<f64>)>,
}

impl Reader {
    /// What a run did to one user's memories, in order.
    pub async fn actions(
        &mut self,
        owner: &UserId,
        run: RunId,
        after: Option<Uuid>,
        limit: usize,
    ) -> Result<Vec<Action>> {
        let rest = sql!(
            "run_id = ? AND owner = ? AND id > ? ORDER BY id LIMIT ?",
            run,
            owner,
            after.unwrap_or_default(),
            limit
        );
        let query = select(&self.tenant, rest);
        self.session.fetch(query, read).await
    }

    /// Those that can still be undone, last first.
    pub async fn undoable_actions(
        &mut self,
        owner: &UserId,
        run: RunId,
        limit: usize,
    ) -> Result<Vec<Action>> {
        let rest = sql!(
            "run_id = ? AND owner = ? AND undone_at IS NULL AND earlier IS NOT NULL ORDER BY id DESC LIMIT ?",
            run,
            owner,
            limit,
        );
        let query = select(&self.tenant, rest);
        self.session.fetch(query, read).await
    }

    pub async fn undone_actions(&mut self, ids: &[MemoryId]) -> Result<Vec<Action>> {
        let tenant = &self.tenant;
        let query = |ids| select(tenant, sql!("memory_id IN ? AND undone_at IS NOT NULL", ids));
        self.session.fetch_by(ids, query, read).await
    }

    pub async fn tally(&mut self, owner: &UserId, run: RunId) -> Result<Tally> {
        let count = |kind: &str| sql!("count(CASE WHEN kind = ? THEN 1 END)", kind);
        let query = sql!(
            "SELECT ?, count(undone_at) FROM actions WHERE tenant = ? AND run_id = ? AND owner = ?",
            Sql::join(", ", ["promote", "archive", "merge", "flag"].map(count)),
            &self.tenant,
            run,
            owner,
        );
        let read = |row: &mut Row| {
            Ok(Tally {
                promoted: row.next()?,
                archived: row.next()?,
                merged: row.next()?,
                flagged: row.next()?,
                undone: row.next()?,
            })
        };
        self.session.fetch_one(query, read).await
    }
}

impl Writer {
    /// One that is logged already is left as it is.
    pub async fn log_actions(&mut self, actions: &[Action]) -> Result<()> {
        let row = |Action { id, run, owner, deed, before, created_at, .. }: &Action| {
            Ok(sql!(
                "(?, ?, ?, ?, ?, ?, ?, ?, ?)",
                &self.tenant,
                *run,
                *id,
                owner,
                <&str>::from(deed.act),
                deed.memory,
                json(deed)?,
                before.as_ref().map(json).transpose()?,
                *created_at,
            ))
        };
        let rows = actions.iter().map(row).collect::<Result<_>>()?;
        let statement = |rows| {
            sql!(
                "INSERT INTO actions (tenant, run_id, id, owner, kind, memory_id, deed, earlier, created_at) \
                 VALUES ? ON CONFLICT DO NOTHING",
                rows,
            )
        };
        self.session.insert(rows, statement).await
    }

    pub async fn mark_undone(&mut self, action: &Action, now: Timestamp) -> Result<()> {
        let statement = sql!(
            "UPDATE actions SET undone_at = ? WHERE tenant = ? AND run_id = ? AND id = ?",
            now,
            &self.tenant,
            action.run,
            action.id,
        );
        self.session.execute(statement).await.map(drop)
    }
}

fn select(tenant: &TenantId, rest: Sql) -> Sql {
    sql!(
        "SELECT id, run_id, owner, deed, earlier, created_at, undone_at FROM actions WHERE tenant = ? AND ?",
        tenant,
        rest,
    )
}

fn read(row: &mut Row) -> Result<Action> {
    Ok(Action {
        id: row.next()?,
        run: row.next()?,
        owner: row.next()?,
        deed: row.next()?,
        before: row.next()?,
        created_at: row.next()?,
        undone_at: row.next()?,
    })
}
