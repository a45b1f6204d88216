//! The index in the data folder: searched in memory, and kept on disk as a journal of its changes.
//!
//! Each pool has its own postings and vectors. A search opens only the caller's pools, so it neither
//! pays for other people's memories nor learns anything from their words.

mod journal;
mod matrix;
mod pool;
mod postings;
mod rotation;
mod search;
mod segment;
mod sieve;
mod sketch;
mod tenant;
mod top;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use scrubjay_core::{
    Error, MemoryId, Result, TenantId, Vector,
    embedder::Model,
    index::{Candidate, Change, Index, Match, Probe, Scope},
    text::Term,
};

use self::{
    journal::{Journal, Record},
    search::View,
    tenant::TenantIndex,
};

/// Work up to this long is not worth handing to another thread and back.
const QUICK: Duration = Duration::from_micros(300);
/// How long a write keeps a tenant's lock before it lets the waiting searches in.
const WRITE_TURN: Duration = Duration::from_millis(1);

pub struct LocalIndex(Arc<Shared>);

struct Shared {
    /// Held across a whole write, so that memory changes in the journal's order.
    journal: Mutex<Journal>,
    contents: Contents,
}

#[derive(Default)]
struct Contents {
    stamp: Mutex<Option<String>>,
    tenants: RwLock<HashMap<TenantId, Arc<RwLock<TenantIndex>>>>,
}

impl LocalIndex {
    /// Opens the index in `folder`. One that is missing or damaged opens empty, with no stamp.
    pub async fn open(folder: PathBuf) -> Result<Self> {
        blocking(move || {
            let contents = Contents::default();
            let journal = replay(&folder, &contents).map_err(disk_fault)?;
            Ok(Self(Arc::new(Shared { journal: Mutex::new(journal), contents })))
        })
        .await?
    }

    async fn record(&self, records: Vec<Record>) -> Result<()> {
        let shared = self.0.clone();
        blocking(move || {
            let mut journal = shared.journal.lock();
            journal.append(&records).map_err(disk_fault)?;
            shared.contents.apply(records);
            if let Err(error) = journal.compact_if_due() {
                tracing::warn!(%error, "could not compact the index");
            }
            Ok(())
        })
        .await?
    }

    /// Answers at once if that is quick and no write is in the way, and else on a thread that may
    /// block.
    async fn read<Q: Send + 'static, T: Send + 'static>(
        &self,
        scope: &Scope,
        question: Q,
        cost: fn(&View<'_>, &Q) -> Duration,
        answer: fn(&View<'_>, &Q) -> T,
    ) -> Result<T> {
        // Or a caller that only gets quick answers would never give way to other tasks.
        tokio::task::coop::consume_budget().await;
        let tenant = self.0.contents.tenant(&scope.tenant);
        if let Some(tenant) = tenant.try_read() {
            let view = View::new(&tenant, scope);
            if cost(&view, &question) <= QUICK {
                return Ok(answer(&view, &question));
            }
        }
        let scope = scope.clone();
        blocking(move || answer(&View::new(&tenant.read(), &scope), &question)).await
    }
}

impl Contents {
    fn tenant(&self, tenant: &TenantId) -> Arc<RwLock<TenantIndex>> {
        self.tenants.read().get(tenant).cloned().unwrap_or_default()
    }

    fn apply(&self, records: impl IntoIterator<Item = Record>) {
        let mut records = records.into_iter().peekable();
        while let Some(record) = records.next() {
            let (id, first) = match record {
                Record::Change(id, change) => (id, change),
                Record::Stamp(stamp) => {
                    *self.stamp.lock() = Some(stamp);
                    continue;
                }
            };
            let tenant = self.tenants.write().entry(id.clone()).or_default().clone();
            let mut tenant = tenant.write();
            let deadline = Instant::now() + WRITE_TURN;
            tenant.apply(first);
            while let Some(Record::Change(_, change)) = records.next_if(|next| {
                matches!(next, Record::Change(each, _) if *each == id) && Instant::now() < deadline
            }) {
                tenant.apply(change);
            }
            RwLockWriteGuard::unlock_fair(tenant);
        }
    }
}

#[async_trait]
impl Index for LocalIndex {
    async fn stamp(&self) -> Result<Option<String>> {
        Ok(self.0.contents.stamp.lock().clone())
    }

    async fn set_stamp(&self, stamp: &str) -> Result<()> {
        self.record(vec![Record::Stamp(stamp.to_owned())]).await
    }

    async fn write(&self, tenant: &TenantId, changes: Vec<Change>) -> Result<()> {
        self.record(
            changes.into_iter().map(|change| Record::Change(tenant.clone(), change)).collect(),
        )
        .await
    }

    async fn match_terms(&self, scope: &Scope, terms: &[Term], limit: usize) -> Result<Vec<Match>> {
        self.read(
            scope,
            (terms.to_vec(), limit),
            |view, (terms, _)| view.match_terms_cost(terms),
            |view, (terms, limit)| view.match_terms(terms, *limit),
        )
        .await
    }

    async fn match_vector(
        &self,
        scope: &Scope,
        model: &Model,
        vector: &Vector,
        limit: usize,
    ) -> Result<Vec<Match>> {
        self.read(
            scope,
            (model.clone(), vector.clone(), limit),
            |view, _| view.match_vector_cost(),
            |view, (model, vector, limit)| view.match_vector(model, vector, *limit),
        )
        .await
    }

    async fn examine(&self, scope: &Scope, probe: Probe) -> Result<Vec<Candidate>> {
        self.read(
            scope,
            probe,
            |_, probe| View::examine_cost(probe),
            |view, probe| view.examine(probe),
        )
        .await
    }

    async fn rarities(&self, scope: &Scope, terms: &[Term]) -> Result<Vec<Option<f32>>> {
        self.read(
            scope,
            terms.to_vec(),
            |view, terms| view.rarities_cost(terms),
            |view, terms| view.rarities(terms),
        )
        .await
    }

    async fn ids(&self, tenant: &TenantId) -> Result<Vec<MemoryId>> {
        let tenant = self.0.contents.tenant(tenant);
        blocking(move || tenant.read().ids()).await
    }

    async fn scrub(&self) -> Result<bool> {
        let shared = self.0.clone();
        blocking(move || shared.journal.lock().compact()).await?.map_err(disk_fault)?;
        Ok(true)
    }
}

/// Opens the journal. One thread reads its records while another applies them.
fn replay(folder: &Path, contents: &Contents) -> std::io::Result<Journal> {
    const RECORDS_PER_HANDOVER: usize = 512;
    let (sender, batches) = mpsc::sync_channel(4);
    thread::scope(|threads| {
        threads.spawn(move || batches.into_iter().for_each(|batch| contents.apply(batch)));
        let mut batch = Vec::new();
        let journal = Journal::open(folder, |record| {
            batch.push(record);
            if batch.len() == RECORDS_PER_HANDOVER {
                // It fails only if the other thread panicked, which the scope passes on.
                _ = sender.send(std::mem::take(&mut batch));
            }
        });
        _ = sender.send(batch);
        drop(sender);
        journal
    })
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}

fn disk_fault(error: std::io::Error) -> Error {
    Error::unavailable(format!("the index's file is unusable: {error}"))
}
