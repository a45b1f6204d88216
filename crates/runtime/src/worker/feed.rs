//! Where a worker's next batch comes from: notices on the bus, and sweeps of the outbox.

use std::time::Duration;

use futures::{FutureExt as _, StreamExt as _, stream::BoxStream};
use scrubjay_core::{
    MemoryId, Result,
    bus::{Notice, Step},
    time,
};
use scrubjay_store::{Store, Sweep};
use tokio::time::{Instant, sleep_until, timeout_at};

pub(super) const SWEEP_INTERVAL: Duration = Duration::from_millis(500);
/// Each batch costs two transactions that writers queue behind. So when a batch of this size shows
/// that writes are pouring in, the next one waits a moment to fill. A lone write never waits.
const BUSY_BATCH: usize = 8;
const LINGER: Duration = Duration::from_millis(50);

pub(super) struct Feed {
    notices: BoxStream<'static, Notice>,
    sweep: Sweep,
    next_sweep: Instant,
    was_busy: bool,
}

#[derive(Default)]
pub(super) struct Batch {
    pub(super) ids: Vec<MemoryId>,
    /// Held until the batch is done.
    notices: Vec<Notice>,
}

impl Feed {
    pub(super) fn new(notices: BoxStream<'static, Notice>) -> Self {
        Self { notices, sweep: Sweep::default(), next_sweep: Instant::now(), was_busy: false }
    }

    pub(super) async fn next(&mut self, step: Step, size: usize, store: &Store) -> Result<Batch> {
        let linger_until = self.was_busy.then(|| Instant::now() + LINGER);
        let batch = loop {
            // Unbiased, so that neither a stream of notices nor a long backlog starves the other.
            tokio::select! {
                Some(notice) = self.notices.next() => break self.gather(notice, size, linger_until).await,
                () = sleep_until(self.next_sweep) => {}
            }
            let ids = store.due_work(step, &mut self.sweep, size, time::now()).await?;
            if ids.len() < size {
                self.next_sweep = Instant::now() + SWEEP_INTERVAL;
            }
            if !ids.is_empty() {
                break Batch { ids, notices: Vec::new() };
            }
        };
        self.was_busy = batch.ids.len() >= BUSY_BATCH;
        Ok(batch)
    }

    /// Adds the notices that have arrived, or do by `until`, as long as the batch has room.
    async fn gather(&mut self, first: Notice, size: usize, until: Option<Instant>) -> Batch {
        let mut batch = Batch::default();
        let mut next = Some(first);
        while let Some(notice) = next.take() {
            batch.ids.extend(&notice.ids);
            batch.notices.push(notice);
            if batch.ids.len() < size {
                next = match until {
                    Some(until) => timeout_at(until, self.notices.next()).await.ok().flatten(),
                    None => self.notices.next().now_or_never().flatten(),
                };
            }
        }
        batch
    }
}
