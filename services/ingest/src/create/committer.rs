//! Grouped commits: the writes that arrive during one commit share the next.

use itertools::Itertools as _;
use scrubjay_core::{Error, Result};
use scrubjay_runtime::Relay;
use scrubjay_store::{Durability, Store};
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
            while let Some(group) = next_group(&mut queue).await {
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

async fn next_group(queue: &mut mpsc::Receiver<Job>) -> Option<Vec<Job>> {
    let mut group = vec![queue.recv().await?];
    let mut memories = group[0].0.drafts.len();
    while memories < MEMORIES_PER_GROUP
        && let Ok(job) = queue.try_recv()
    {
        memories += job.0.drafts.len();
        group.push(job);
    }
    Some(group)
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
        outcomes.extend(super::store_within(&mut writer, writes).await?);
    }
    relay.commit(writer).await?;
    Ok(outcomes)
}
