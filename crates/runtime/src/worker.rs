//! The loop that every background worker runs: lease work, do it, settle it.
//!
//! Notices on the bus make it prompt. Sweeps of the outbox make it certain: they find work whose
//! notice was lost, whose worker died, or whose retry is due.

mod feed;

use std::{collections::HashMap, panic::AssertUnwindSafe, time::Duration};

use async_trait::async_trait;
use futures::FutureExt as _;
use itertools::Itertools as _;
use scrubjay_core::{Error, ErrorKind, MemoryId, Result, TenantId, bus::Step, time};
use scrubjay_store::{Lease, Leased, Store, Verdict, Work};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument as _, Span};

use self::feed::{Feed, SWEEP_INTERVAL};
use crate::{Relay, backoff, trace};

/// How long a dead worker's work stays held. A live one extends its lease.
const LEASE: Duration = Duration::from_secs(10);

/// So many at once point to a common cause.
const MANY_FAILURES: usize = 16;

/// The memories that a handler could not finish, and why.
pub type Failures = HashMap<MemoryId, Error>;

/// One step's work. It may be asked twice for the same memory, or for one that is gone.
#[async_trait]
pub trait Handler: Send + Sync {
    const STEP: Step;
    /// The step that follows once this one is done or given up on.
    const NEXT: Option<Step> = None;

    /// How many memories to take at a time.
    fn batch_size(&self) -> usize;

    /// While false, work is left waiting and untried.
    fn is_ready(&self) -> bool {
        true
    }

    /// Whether to park work at once, however many tries it has left.
    fn is_hopeless(_: &Error) -> bool {
        false
    }

    /// An error fails the whole batch.
    async fn handle(&self, tenant: &TenantId, work: &[&Work]) -> Result<Failures>;
}

/// What handlers run on.
#[derive(Clone)]
pub struct Worker {
    pub store: Store,
    pub relay: Relay,
    /// How often work may fail before it is parked. Outages do not count.
    pub tries: u32,
}

impl Worker {
    /// Runs until `shutdown`, and finishes the batch in hand first.
    pub async fn run<H: Handler>(self, handler: H, shutdown: CancellationToken) {
        let mut feed = Feed::new(self.relay.bus.subscribe(H::STEP));
        let mut setbacks = 0;
        loop {
            let next = async {
                if setbacks > 0 {
                    sleep(backoff(setbacks).min(4 * SWEEP_INTERVAL)).await;
                }
                while !handler.is_ready() {
                    sleep(SWEEP_INTERVAL / 5).await;
                }
                feed.next(H::STEP, handler.batch_size(), &self.store).await
            };
            let Some(batch) = shutdown.run_until_cancelled(next).await else { return };
            let outcome = match batch {
                Ok(batch) => self.work_through(&handler, &batch.ids).await,
                Err(error) => Err(error),
            };
            match outcome {
                Ok(()) => setbacks = 0,
                Err(error) => {
                    setbacks += 1;
                    tracing::warn!(step = %H::STEP, %error, "background work is held up");
                }
            }
        }
    }

    /// Fails if the store or everything in a large batch did, which calls for a pause.
    async fn work_through<H: Handler>(&self, handler: &H, ids: &[MemoryId]) -> Result<()> {
        let now = time::now();
        let lease = self.store.lease(H::STEP, ids, now, now + LEASE).await?;
        if lease.items.is_empty() {
            return Ok(());
        }
        let finished = CancellationToken::new();
        let handle = handle_by_tenant(handler, &lease).inspect(|_| finished.cancel());
        let (failures, ()) = tokio::join!(handle, self.keep(&lease, &finished));
        let verdict = |item: &Leased| self.verdict::<H>(item, failures.get(&item.work.memory_id));
        let verdicts = lease.items.iter().map(verdict).inspect(count::<H>).collect();
        let all_failed = failures.len() == lease.items.len() && failures.len() > MANY_FAILURES;
        self.relay.announce(self.store.settle(lease, verdicts, H::NEXT, time::now()).await?);
        failures.into_values().next().filter(|_| all_failed).map_or(Ok(()), Err)
    }

    async fn keep(&self, lease: &Lease, finished: &CancellationToken) {
        while finished.run_until_cancelled(sleep(LEASE / 3)).await.is_some() {
            if let Err(error) = self.store.extend(lease, time::now() + LEASE).await {
                tracing::warn!(%error, "could not extend a lease");
            }
        }
    }

    fn verdict<H: Handler>(&self, item: &Leased, failure: Option<&Error>) -> Verdict {
        let Some(error) = failure else { return Verdict::Done };
        let Work { step, memory_id, .. } = item.work;
        let faults = item.faults + u32::from(!error.is_transient());
        // A cause goes to its owner or to the log. It may hold a URL, which no erasure could reach there.
        let (reason, cause) = match error.kind {
            ErrorKind::Internal => {
                ("the server failed; its log has the cause".to_owned(), error.to_string())
            }
            _ => (error.to_string(), error.reason.to_string()),
        };
        if faults >= self.tries || H::is_hopeless(error) {
            tracing::error!(%step, %memory_id, cause, "gave up on work");
            return Verdict::Park { reason };
        }
        tracing::debug!(%step, %memory_id, cause, "work failed, will try again");
        let after = backoff(item.tries).max(error.retry_after.unwrap_or_default());
        Verdict::Retry { after, faults, reason }
    }
}

fn count<H: Handler>(verdict: &Verdict) {
    let outcome = match verdict {
        Verdict::Done => "done",
        Verdict::Retry { .. } => "retry",
        Verdict::Park { .. } => "parked",
    };
    metrics::counter!("scrubjay_work_total", "step" => <&str>::from(H::STEP), "outcome" => outcome)
        .increment(1);
}

async fn handle_by_tenant<H: Handler>(handler: &H, lease: &Lease) -> Failures {
    let mut failures = Failures::new();
    let by_tenant = lease.items.iter().map(|item| (&item.work.tenant, &item.work)).into_group_map();
    for (tenant, work) in by_tenant {
        // Each write's trace shows the batch. The calls that the batch makes show in the first's.
        let name = format!("work {}", H::STEP);
        let traces = work.iter().map(|work| &work.trace).filter(|trace| !trace.is_empty()).unique();
        let spans = traces.map(|trace| trace::span(&name, "consumer", trace)).collect_vec();
        let handle = AssertUnwindSafe(handler.handle(tenant, &work)).catch_unwind();
        let outcome = handle.instrument(spans.first().cloned().unwrap_or_else(Span::none)).await;
        let failed = match outcome.unwrap_or_else(|_| Err(Error::internal("the handler panicked")))
        {
            Ok(some) => some,
            Err(error) => work.iter().map(|work| (work.memory_id, error.clone())).collect(),
        };
        spans.iter().for_each(|span| trace::conclude(span, !failed.is_empty()));
        failures.extend(failed);
    }
    failures
}
