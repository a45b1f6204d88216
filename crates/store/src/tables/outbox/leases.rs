//! Leasing work from the outbox, and settling it.

use std::time::Duration;

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{MemoryId, Result, TenantId, bus::Step};
use uuid::Uuid;

use super::enqueue;
use crate::{
    Durability, Queued, Store, Work,
    database::Dialect,
    row::Row,
    sql::{Sql, sql},
};

/// Work that one worker holds for a time.
#[derive(Debug)]
pub struct Lease {
    token: Uuid,
    step: Step,
    pub items: Vec<Leased>,
}

#[derive(Debug)]
pub struct Leased {
    pub work: Work,
    /// How often it has been tried, this time included.
    pub tries: u32,
    /// How many earlier tries failed for a reason other than an outage.
    pub faults: u32,
}

/// How far round the tenants a worker's sweeps have come.
#[derive(Debug, Default)]
pub struct Sweep(Option<TenantId>);

/// What became of one leased item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Done,
    Retry { after: Duration, faults: u32, reason: String },
    Park { reason: String },
}

impl Store {
    /// Work at `step` that nobody holds and whose time has come. Each call goes on with the tenant
    /// after the last one's, oldest first within a tenant, so that one backlog starves nobody.
    pub async fn due_work(
        &self,
        step: Step,
        sweep: &mut Sweep,
        limit: usize,
        now: Timestamp,
    ) -> Result<Vec<MemoryId>> {
        let query = |tenants: Sql, limit: usize| {
            sql!(
                "SELECT tenant, memory_id FROM outbox WHERE step = ? AND parked = 0 ? AND due_at <= ? \
                 AND leased_until <= ? ORDER BY tenant, due_at LIMIT ?",
                step,
                tenants,
                now,
                now,
                limit,
            )
        };
        let parts = match sweep.0.take() {
            Some(last) => vec![sql!("AND tenant > ?", &last), sql!("AND tenant <= ?", &last)],
            None => vec![Sql::default()],
        };
        let (mut session, mut due) = (self.read_across().await?, Vec::new());
        for tenants in parts {
            let read = |row: &mut Row| Ok((row.next::<TenantId>()?, row.next()?));
            due.extend(session.fetch(query(tenants, limit - due.len()), read).await?);
            if due.len() == limit {
                sweep.0 = due.last().map(|(tenant, _)| tenant.clone());
                break;
            }
        }
        Ok(due.into_iter().map(|(_, id)| id).collect())
    }

    /// Takes those of `ids` that await `step` and that nobody else holds. One that a writer is
    /// changing just now is left, since that writer will announce it again.
    pub async fn lease(
        &self,
        step: Step,
        ids: &[MemoryId],
        now: Timestamp,
        until: Timestamp,
    ) -> Result<Lease> {
        let token = Uuid::now_v7();
        let mut session = self.write_across(Durability::Repeatable).await?;
        let dialect = session.dialect;
        let statement = |ids| {
            let free = sql!(
                "step = ? AND memory_id IN ? AND parked < 1 AND leased_until <= ?",
                step,
                ids,
                now,
            );
            sql!(
                "UPDATE outbox SET lease = ?, leased_until = ?, changed = 0, tries = tries + 1 \
                 WHERE ? RETURNING memory_id, tenant, owner, trace, tries, faults",
                token,
                until,
                unlocked(dialect, step, free),
            )
        };
        let read = |row: &mut Row| {
            let work = Work {
                step,
                memory_id: row.next()?,
                tenant: row.next()?,
                owner: row.next()?,
                trace: row.next()?,
            };
            Ok(Leased { work, tries: row.next()?, faults: row.next()? })
        };
        let items = session.fetch_by(ids, statement, read).await?;
        session.commit().await?;
        Ok(Lease { token, step, items })
    }

    /// Prolongs a lease. An item that a writer is changing just now waits for the next extension.
    pub async fn extend(&self, lease: &Lease, until: Timestamp) -> Result<()> {
        let mut session = self.write_across(Durability::Repeatable).await?;
        let dialect = session.dialect;
        let statement = |ids| {
            let held = unlocked(dialect, lease.step, lease.holding(ids));
            sql!("UPDATE outbox SET leased_until = ? WHERE ?", until, held)
        };
        session.execute_by(&lease.ids(), statement).await?;
        session.commit().await
    }

    /// Ends a lease with a verdict for each item, in order. Work that is done or parked moves on to
    /// the step `next`. A memory that changed meanwhile is queued again whatever its verdict.
    pub async fn settle(
        &self,
        lease: Lease,
        verdicts: Vec<Verdict>,
        next: Option<Step>,
        now: Timestamp,
    ) -> Result<Queued> {
        let mut session = self.write_across(Durability::Repeatable).await?;
        // With no writer under way, `changed` tells of every change that the worker can have missed.
        for tenant in lease.tenants() {
            session.enter(tenant).await?;
        }
        let unchanged = |ids| sql!("? AND changed = 0 RETURNING memory_id", lease.holding(ids));
        let (mut done, mut ended) = (Vec::new(), Vec::<MemoryId>::new());
        for (Leased { work, .. }, verdict) in lease.items.iter().zip(verdicts) {
            let (outcome, ends) = match verdict {
                Verdict::Done => {
                    done.push(work.memory_id);
                    continue;
                }
                Verdict::Retry { after, faults, reason } => {
                    (sql!("due_at = ?, faults = ?, reason = ?", now + after, faults, reason), false)
                }
                Verdict::Park { reason } => (sql!("parked = 1, reason = ?", reason), true),
            };
            let row = unchanged(Sql::list([work.memory_id]));
            let statement = sql!("UPDATE outbox SET ?, ? WHERE ?", released(), outcome, row);
            let updated: Vec<MemoryId> = session.fetch(statement, Row::next).await?;
            ended.extend(updated.into_iter().filter(|_| ends));
        }
        let delete = |ids| sql!("DELETE FROM outbox WHERE ?", unchanged(ids));
        ended.extend(session.fetch_by(&done, delete, Row::next::<MemoryId>).await?);

        let mut queued = Queued::default();
        if ended.len() < lease.items.len() {
            let release = |ids| {
                sql!(
                    "UPDATE outbox SET ? WHERE ? RETURNING memory_id",
                    released(),
                    lease.holding(ids)
                )
            };
            let again = session
                .fetch_by(&lease.ids(), release, |row| Ok((lease.step, row.next()?)))
                .await?;
            queued.0.extend(again);
        }
        if let Some(step) = next {
            let ended = lease.items.into_iter().filter(|item| ended.contains(&item.work.memory_id));
            let follow_ups: Vec<Work> = ended.map(|item| Work { step, ..item.work }).collect();
            queued.0.extend(enqueue(&mut session, follow_ups, now).await?.0);
        }
        session.commit().await?;
        Ok(queued)
    }

    /// For a database that this process alone holds: whoever took the leases is gone.
    pub(crate) async fn release_all_leases(&self) -> Result<()> {
        let mut session = self.write_across(Durability::Repeatable).await?;
        session.execute(sql!("UPDATE outbox SET ? WHERE lease IS NOT NULL", released())).await?;
        session.commit().await
    }
}

impl Lease {
    fn ids(&self) -> Vec<MemoryId> {
        self.items.iter().map(|item| item.work.memory_id).collect()
    }

    /// In ascending order.
    fn tenants(&self) -> Vec<&TenantId> {
        self.items.iter().map(|item| &item.work.tenant).sorted().dedup().collect()
    }

    /// The rows among `ids` that this lease still holds.
    fn holding(&self, ids: Sql) -> Sql {
        sql!("step = ? AND memory_id IN ? AND lease = ?", self.step, ids, self.token)
    }
}

/// The rows of `step` that meet `condition`, less those that another transaction has locked.
fn unlocked(dialect: Dialect, step: Step, condition: Sql) -> Sql {
    let rows = sql!("SELECT memory_id FROM outbox WHERE ?", condition);
    sql!("step = ? AND ?", step, dialect.among_unlocked(sql!("memory_id"), rows))
}

fn released() -> Sql {
    sql!("lease = NULL, leased_until = 0")
}
