//! Grouped commits: the writes that arrive during one commit share the next.

use std::collections::VecDeque;

use itertools::Itertools as _;
use scrubjay_core::{Error, Result, TenantId};
use scrubjay_runtime::Relay;
use scrubjay_store::{AuditEntry, Durability, Store};
use tokio::sync::{mpsc, oneshot};

use super::{Stored, Write};

const WAITING_WRITES: usize = 1_024;
/// A group stops growing here, so that a small write is not held behind many large batches.
const MEMORIES_PER_GROUP: usize = 1_000;

type Outcome = Result<Stored>;
type Job = (Write, oneshot::Sender<Outcome>);

#[derive(Clone)]
pub(crate) struct Committer {
    jobs: mpsc::Sender<Job>,
}

impl Committer {
    /// Runs until the last handle is dropped, so that it outlasts every call being drained.
    pub(crate) fn start(store: Store, relay: Relay) -> Self {
        let (jobs, mut queue) = mpsc::channel::<Job>(WAITING_WRITES);
        tokio::spawn(async move {
            let mut waiting = Waiting::default();
            while let Some(group) = waiting.next_group(&mut queue).await {
                // In a task of its own, a panic costs one group and not the service.
                _ = tokio::spawn(answer(store.clone(), relay.clone(), group)).await;
            }
        });
        Self { jobs }
    }

    /// Returns once the write is durable.
    pub(crate) async fn commit(&self, write: Write) -> Outcome {
        let (sender, outcome) = oneshot::channel();
        self.jobs.try_send((write, sender)).map_err(|_| Error::overloaded())?;
        outcome.await.map_err(|_| Error::internal("the committer dropped a write"))?
    }
}

/// Writes that have left the channel, in a line for each tenant.
#[derive(Default)]
struct Waiting {
    lines: VecDeque<(TenantId, VecDeque<Job>)>,
    count: usize,
}

impl Waiting {
    /// Takes a write from each tenant in turn, so that one's import holds up no other's writes.
    async fn next_group(&mut self, queue: &mut mpsc::Receiver<Job>) -> Option<Vec<Job>> {
        if self.count == 0 {
            self.push(queue.recv().await?);
        }
        while self.count < WAITING_WRITES
            && let Ok(job) = queue.try_recv()
        {
            self.push(job);
        }
        let (mut group, mut memories) = (Vec::new(), 0);
        while memories < MEMORIES_PER_GROUP
            && let Some(job) = self.pop()
        {
            memories += job.0.drafts.len();
            group.push(job);
        }
        Some(group)
    }

    fn push(&mut self, job: Job) {
        self.count += 1;
        match self.lines.iter_mut().find(|(tenant, _)| *tenant == job.0.caller.tenant) {
            Some((_, line)) => line.push_back(job),
            None => self.lines.push_back((job.0.caller.tenant.clone(), [job].into())),
        }
    }

    fn pop(&mut self) -> Option<Job> {
        let (tenant, mut line) = self.lines.pop_front()?;
        let job = line.pop_front();
        self.lines.extend((!line.is_empty()).then_some((tenant, line)));
        self.count -= 1;
        job
    }
}

async fn answer(store: Store, relay: Relay, mut group: Vec<Job>) {
    group.retain(|(_, reply)| !reply.is_closed());
    // The sort is stable, so each tenant's writes keep their order of arrival.
    group.sort_by(|(left, _), (right, _)| left.caller.tenant.cmp(&right.caller.tenant));
    let (writes, replies): (Vec<_>, Vec<_>) = group.into_iter().unzip();
    let outcomes = commit(&store, &relay, &writes)
        .await
        .unwrap_or_else(|error| vec![Err(error); writes.len()]);
    for (reply, outcome) in replies.into_iter().zip_eq(outcomes) {
        _ = reply.send(outcome);
    }
}

/// A write that is refused fails alone. A fault of the database fails them all.
async fn commit(store: &Store, relay: &Relay, writes: &[Write]) -> Result<Vec<Outcome>> {
    let Some(first) = writes.first() else { return Ok(Vec::new()) };
    let mut writer = store.write(&first.caller.tenant, Durability::Synced).await?;
    let mut outcomes = Vec::with_capacity(writes.len());
    for writes in writes.chunk_by(|left, right| left.caller.tenant == right.caller.tenant) {
        writer.switch_to(&writes[0].caller.tenant).await?;
        let stored = super::store_within(&mut writer, writes).await?;
        writer.audit(&writes.iter().zip(&stored).filter_map(audit_entry).collect_vec()).await?;
        outcomes.extend(stored);
    }
    relay.commit(writer).await?;
    Ok(outcomes)
}

fn audit_entry((write, outcome): (&Write, &Outcome)) -> Option<AuditEntry> {
    let mut entry = AuditEntry::of(&write.caller)?;
    entry.touch("memory", outcome.as_ref().ok()?.memories.iter().map(|memory| memory.id));
    Some(entry)
}

#[cfg(test)]
mod tests {
    use scrubjay_core::{Body, Principal, Role, time};

    use super::*;

    #[tokio::test]
    async fn a_tenant_with_one_write_does_not_wait_behind_anothers_many() {
        let (jobs, mut queue) = mpsc::channel(10);
        for (tenant, count) in [("bulk", 600), ("bulk", 600), ("bulk", 600), ("small", 1)] {
            let caller =
                Principal::new(tenant.parse().unwrap(), "u".parse().unwrap(), Role::Writer);
            let write = Write::of_bodies(caller, vec![Body::new("A", time::now()); count]);
            assert!(jobs.try_send((write, oneshot::channel().0)).is_ok());
        }
        let mut waiting = Waiting::default();
        for expected in [&["bulk", "small", "bulk"][..], &["bulk"]] {
            let group = waiting.next_group(&mut queue).await.unwrap();
            assert_eq!(
                group.iter().map(|job| job.0.caller.tenant.as_str()).collect_vec(),
                expected
            );
        }
    }
}
