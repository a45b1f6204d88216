//! The outbox: a row for each step that a memory still has to go through.
//!
//! Writers and settling enter a row's tenant before they change it, so they take turns. Leasing and
//! extending skip locked rows, so they wait for nobody. Hence none of them can deadlock.

mod depths;
mod leases;

use std::time::Duration;

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{MemoryId, Result, TenantId, UserId, bus::Step, embedder::Model};

pub use self::{
    depths::QueueDepth,
    leases::{Lease, Leased, Sweep, Verdict},
};
use super::selection::walks_tenant;
use crate::{
    Reader, Writer,
    row::Row,
    session::Session,
    sql::{Sql, sql},
};

/// How long the bus has to bring new work to a worker before workers look for it themselves.
const BUS_HEAD_START: Duration = Duration::from_secs(2);

/// One memory's turn at one step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Work {
    pub step: Step,
    /// For [`Step::Job`] and [`Step::Crawl`], the id of the job, and for [`Step::Activity`] the event's.
    pub memory_id: MemoryId,
    pub tenant: TenantId,
    pub owner: UserId,
    /// The `traceparent` of the write that caused it, or empty.
    pub trace: String,
}

/// Work that a committed transaction added, for the bus to announce.
#[derive(Debug, Default)]
#[must_use = "unannounced work waits until a worker looks for it"]
pub struct Queued(pub Vec<(Step, MemoryId)>);

/// One user's unfinished work.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Backlog {
    /// Memories with work under way or waiting.
    pub pending: i32,
    /// Memories with work that was given up on.
    pub failed: i32,
    /// Some of that work, with its last error.
    pub failures: Vec<(MemoryId, Step, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outstanding {
    pub memory_id: MemoryId,
    /// It has failed at least once, so it is not worth waiting for.
    pub troubled: bool,
    pub queued_at: Timestamp,
}

impl Reader {
    /// A user's memories that still await `step`, newest first.
    pub async fn outstanding(
        &mut self,
        owner: &UserId,
        step: Step,
        limit: usize,
    ) -> Result<Vec<Outstanding>> {
        let query = sql!(
            "SELECT memory_id, CASE WHEN reason IS NULL THEN 0 ELSE 1 END, queued_at FROM outbox \
             WHERE tenant = ? AND owner = ? AND step = ? ORDER BY memory_id DESC LIMIT ?",
            &self.tenant,
            owner,
            step,
            limit,
        );
        self.session
            .fetch(query, |row| {
                Ok(Outstanding {
                    memory_id: row.next()?,
                    troubled: row.next()?,
                    queued_at: row.next()?,
                })
            })
            .await
    }

    /// The steps that a memory still awaits, each with whether it has failed before.
    pub async fn awaited_steps(&mut self, id: MemoryId) -> Result<Vec<(Step, bool)>> {
        let query = sql!(
            "SELECT step, CASE WHEN reason IS NULL THEN 0 ELSE 1 END FROM outbox \
             WHERE step IN ? AND memory_id = ?",
            Sql::list([Step::Embed, Step::Graph]),
            id,
        );
        self.session.fetch(query, |row| Ok((row.next()?, row.next()?))).await
    }

    pub async fn backlog(&mut self, owner: &UserId, most_failures: usize) -> Result<Backlog> {
        let rows = sql!("FROM outbox WHERE tenant = ? AND owner = ?", &self.tenant, owner);
        let counts = sql!(
            "SELECT count(DISTINCT CASE WHEN parked = 0 THEN memory_id END), \
                count(DISTINCT CASE WHEN parked = 1 THEN memory_id END) ?",
            rows.clone(),
        );
        let (pending, failed) =
            self.session.fetch_one(counts, |row| Ok((row.next()?, row.next()?))).await?;
        let mut failures = Vec::new();
        if failed > 0 {
            let query = sql!(
                "SELECT memory_id, step, reason ? AND parked = 1 LIMIT ?",
                rows,
                most_failures
            );
            let read = |row: &mut Row| Ok((row.next()?, row.next()?, row.next()?));
            failures = self.session.fetch(query, read).await?;
        }
        Ok(Backlog { pending, failed, failures })
    }
}

impl Writer {
    /// Adds work. If it is there already it starts afresh, after any run now under way.
    pub async fn enqueue(
        &mut self,
        work: impl IntoIterator<Item = Work>,
        now: Timestamp,
    ) -> Result<()> {
        let queued = enqueue(&mut self.session, work, now).await?;
        self.queued.0.extend(queued.0);
        Ok(())
    }

    /// Queues `step` for up to `limit` memories with ids above `after`, and returns the last id.
    /// With a model, it skips memories that already have that model's vectors.
    pub async fn enqueue_stored(
        &mut self,
        step: Step,
        unless_embedded_by: Option<&Model>,
        after: Option<MemoryId>,
        limit: usize,
        now: Timestamp,
    ) -> Result<Option<MemoryId>> {
        let unembedded = unless_embedded_by.map(|Model { name, dimensions }| {
            sql!(
                "AND NOT EXISTS (SELECT 1 FROM vectors v WHERE v.tenant = m.tenant \
                    AND v.memory_id = m.id AND v.model = ? AND v.dimensions = ?)",
                name,
                *dimensions,
            )
        });
        let rows = sql!(
            "SELECT ?, m.id, m.tenant, m.owner, '', ?, ? FROM memories m \
             WHERE m.tenant = ? AND ? ? ? ORDER BY m.id LIMIT ?",
            step,
            now,
            now,
            &self.tenant,
            walks_tenant(),
            after.map(|id| sql!("AND m.id > ?", id)).unwrap_or_default(),
            unembedded.unwrap_or_default(),
            limit,
        );
        let ids =
            self.session.fetch(sql!("? RETURNING memory_id", upsert(rows)), Row::next).await?;
        Ok(ids.into_iter().max())
    }

    /// Gives a user's parked work a fresh start, and returns how much there was.
    pub async fn unpark(&mut self, owner: &UserId, now: Timestamp) -> Result<usize> {
        let statement = sql!(
            "UPDATE outbox SET ?, due_at = ? WHERE tenant = ? AND owner = ? AND parked = 1",
            fresh_start(),
            now,
            &self.tenant,
            owner,
        );
        self.session.execute(statement).await
    }

    /// Drops erased memories' waiting work. Work under way stays, so that if its worker dies after
    /// a stale write to the index, another worker undoes that write.
    pub(super) async fn withdraw_work(&mut self, erased: &[MemoryId]) -> Result<()> {
        let statement = |ids| {
            sql!(
                "DELETE FROM outbox WHERE step IN ? AND memory_id IN ? AND lease IS NULL",
                Sql::list([Step::Embed, Step::Graph]),
                ids,
            )
        };
        self.session.execute_by(erased, statement).await
    }
}

async fn enqueue(
    session: &mut Session,
    work: impl IntoIterator<Item = Work>,
    now: Timestamp,
) -> Result<Queued> {
    // PostgreSQL refuses to change a row twice in one statement.
    let key = |work: &Work| (work.step, work.memory_id);
    let work = work.into_iter().sorted_by_key(key).dedup_by(|a, b| key(a) == key(b)).collect_vec();
    let queued = Queued(work.iter().map(key).collect());
    let due_at = now + BUS_HEAD_START;
    let row = |Work { step, memory_id, tenant, owner, trace }: Work| {
        sql!("(?, ?, ?, ?, ?, ?, ?)", step, memory_id, &tenant, &owner, trace, now, due_at)
    };
    let rows = work.into_iter().map(row).collect();
    session.insert(rows, |rows| upsert(sql!("VALUES ?", rows))).await?;
    Ok(queued)
}

fn upsert(rows: Sql) -> Sql {
    sql!(
        "INSERT INTO outbox (step, memory_id, tenant, owner, trace, queued_at, due_at) ? \
         ON CONFLICT (step, memory_id) DO UPDATE \
         SET ?, changed = 1, trace = excluded.trace, due_at = excluded.due_at",
        rows,
        fresh_start(),
    )
}

fn fresh_start() -> Sql {
    sql!("tries = 0, faults = 0, parked = 0, reason = NULL")
}
