//! Rewriting the local files without what has been deleted: soon after any deletion, and at once
//! for an erasure. Where there are such files, this process is the only search replica.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use async_trait::async_trait;
use itertools::Itertools as _;
use scrubjay_core::{Digest, Error, MemoryId, Principal, Result, Role, TenantId, bus::Step, time};
use scrubjay_proto::{
    convert,
    internal::{ScrubRequest, ScrubResponse},
};
use scrubjay_runtime::{Failures, Handler};
use scrubjay_store::{Durability, Work};
use tokio::{
    sync::{Mutex, RwLock},
    time::{Instant, sleep_until},
};

use crate::Search;

/// After a plain deletion: a tenth of the time at most, and never a long wait for writers.
const IN_PASSING: Terms = Terms { rest: 9, most_database_bytes: 128 << 20 };
const FOR_ERASURE: Terms = Terms { rest: 1, most_database_bytes: usize::MAX };

#[derive(Clone, Copy)]
struct Terms {
    /// The pause after the last scrub, as a multiple of the time that it took.
    rest: u32,
    /// A larger database only has its log emptied.
    most_database_bytes: usize,
}

#[derive(Default)]
pub(crate) struct Scrubber {
    /// Shared by whoever writes to the index, from before they read the store.
    pub(crate) index_writes: RwLock<()>,
    /// Nothing has been deleted since the last scrub began. It is false at start.
    is_clean: AtomicBool,
    /// Held throughout a scrub.
    last: Mutex<Option<Scrub>>,
}

#[derive(Clone, Copy)]
struct Scrub {
    ended: Instant,
    took: Duration,
    rewrote_database: bool,
    rewrote_index: bool,
}

impl Scrub {
    fn rested_at(self, terms: Terms) -> Instant {
        self.ended + self.took * terms.rest
    }
}

/// The step after a deleted memory has left the index. One scrub serves all that wait for it.
pub(crate) struct Scrubbing(pub(crate) Search);

#[async_trait]
impl Handler for Scrubbing {
    const STEP: Step = Step::Scrub;

    fn batch_size(&self) -> usize {
        256
    }

    fn is_ready(&self) -> bool {
        let is_rested = |last: Scrub| last.rested_at(IN_PASSING) <= Instant::now();
        self.0.scrubber.last.try_lock().is_ok_and(|last| last.is_none_or(is_rested))
    }

    async fn handle(&self, _: &TenantId, _: &[&Work]) -> Result<Failures> {
        let mut last = self.0.scrubber.last.lock().await;
        if !self.0.scrubber.is_clean.load(Ordering::SeqCst) {
            *last = Some(self.0.rewrite_files(IN_PASSING).await?);
        }
        Ok(Failures::new())
    }
}

impl Search {
    /// Keeps `pending` above 0, for the owners of these deleted memories, until the next scrub.
    pub(crate) async fn queue_scrub(&self, tenant: &TenantId, deleted: &[&Work]) -> Result<()> {
        if deleted.is_empty() {
            return Ok(());
        }
        self.scrubber.is_clean.store(false, Ordering::SeqCst);
        let scrub = |&work: &&Work| Work {
            step: Step::Scrub,
            memory_id: MemoryId(Digest::of([tenant.as_str(), work.owner.as_str()]).to_uuid()),
            ..work.clone()
        };
        let work = deleted.iter().map(scrub).collect_vec();
        let mut writer = self.store.write(tenant, Durability::Repeatable).await?;
        writer.enqueue(work, time::now()).await?;
        self.relay.commit(writer).await
    }

    pub(crate) async fn scrub_now(
        &self,
        caller: Principal,
        _: ScrubRequest,
    ) -> Result<ScrubResponse> {
        caller.require(Role::Writer)?;
        // A write that read a memory before its deletion could put it back for a moment.
        drop(self.scrubber.index_writes.write().await);
        let removed = self.remove_orphans(&caller.tenant).await?;

        let search = self.clone();
        // In a task of its own, so that a deadline does not stop it halfway.
        let scrubbing = tokio::spawn(async move {
            let mut last = search.scrubber.last.lock().await;
            sleep_until(last.map_or_else(Instant::now, |last| last.rested_at(FOR_ERASURE))).await;
            search.rewrite_files(FOR_ERASURE).await.inspect(|&scrub| *last = Some(scrub))
        });
        let scrub = scrubbing.await.map_err(Error::internal)??;

        let held = self.index.ids(&caller.tenant).await?;
        let left = held.iter().filter(|id| removed.contains(id)).count();
        Ok(ScrubResponse {
            index_entries_left: convert::count(left),
            database_rewritten: scrub.rewrote_database,
            index_rewritten: scrub.rewrote_index,
        })
    }

    async fn rewrite_files(&self, terms: Terms) -> Result<Scrub> {
        let (started, is_clean) = (Instant::now(), &self.scrubber.is_clean);
        is_clean.store(true, Ordering::SeqCst);
        let failed = |_: &Error| is_clean.store(false, Ordering::SeqCst);
        let rewrote_database =
            self.store.scrub(terms.most_database_bytes).await.inspect_err(failed)?;
        let rewrote_index = self.index.scrub().await.inspect_err(failed)?;
        Ok(Scrub {
            ended: Instant::now(),
            took: started.elapsed(),
            rewrote_database,
            rewrote_index,
        })
    }
}
