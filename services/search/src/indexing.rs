//! Keeping the index and the vectors in step with the store.

mod catch_up;
mod embed;
mod entry;
mod rebuild;

use std::collections::{HashMap, HashSet};

use async_trait::async_trait;
use scrubjay_core::{MemoryId, Result, TenantId, bus::Step, index::Change, time};
use scrubjay_runtime::{Failures, Handler, Tasks, Worker, blocking, persist};
use scrubjay_store::Work;

use self::embed::Embedding;
pub(crate) use self::entry::{current_embedding, features, passages};
use crate::Search;

pub(crate) async fn start(search: &Search, worker: Worker, tasks: &Tasks) -> Result<()> {
    // An index that is down is checked when it is back. Recall makes do until then.
    if let Err(error) = search.rebuild_if_foreign().await
        && !error.is_transient()
    {
        return Err(error);
    }
    // With the model at hand, the first status already counts what it has to catch up on.
    if search.embedder_is_ready() {
        persist("queue missing vectors", || search.queue_missing_vectors()).await;
    }
    tasks.spawn_abortable(search.clone().follow_index());
    tasks.spawn_abortable(search.clone().follow_model());
    tasks.spawn_abortable(search.clone().follow_replicas());
    tasks.spawn(|shutdown| worker.clone().run(Indexing(search.clone()), shutdown));
    // While one saves its batch, the other keeps the model busy.
    for _ in 0..2 {
        tasks.spawn(|shutdown| worker.clone().run(Embedding(search.clone()), shutdown));
    }
    Ok(())
}

/// The first step. It needs no model, so a backlog or a dead embedder hides nothing from keywords.
struct Indexing(Search);

#[async_trait]
impl Handler for Indexing {
    const STEP: Step = Step::Index;

    fn batch_size(&self) -> usize {
        256
    }

    async fn handle(&self, tenant: &TenantId, work: &[&Work]) -> Result<Failures> {
        self.0.index_work(tenant, work.to_vec()).await?;
        Ok(Failures::new())
    }
}

impl Search {
    /// Brings the index up to date with the work's memories, and has the files scrubbed of any that
    /// are gone.
    async fn index_work(&self, tenant: &TenantId, mut work: Vec<&Work>) -> Result<()> {
        let gone =
            self.sync_index(tenant, work.iter().map(|work| work.memory_id).collect()).await?;
        work.retain(|work| gone.contains(&work.memory_id));
        self.queue_scrub(tenant, &work).await
    }

    /// Makes the index say what the store says about `ids`, and returns those that have no memory.
    ///
    /// After writing, it reads the rows again and repeats for any that changed. Whoever writes last
    /// therefore writes the truth, and a slow worker cannot bring back what was erased or unshared.
    async fn sync_index(
        &self,
        tenant: &TenantId,
        mut ids: Vec<MemoryId>,
    ) -> Result<HashSet<MemoryId>> {
        let (_under_way, mut gone) = (self.scrubber.index_writes.read().await, HashSet::new());
        while !ids.is_empty() {
            let sources = self.store.read(tenant).await?.index_sources(&ids, time::now()).await?;
            let written: HashMap<_, _> =
                sources.iter().map(|source| (source.memory.id, source.mark.clone())).collect();
            let mut changes =
                blocking(move || Vec::from_iter(sources.iter().map(entry::change))).await?;
            for &id in ids.iter().filter(|id| !written.contains_key(id)) {
                changes.push(Change::Remove(id));
                gone.insert(id);
            }
            self.index.write(tenant, changes).await?;

            let current = self.store.read(tenant).await?.index_marks(&ids).await?;
            ids.retain(|id| current.get(id) != written.get(id));
        }
        Ok(gone)
    }

    pub(crate) fn embedder_is_ready(&self) -> bool {
        self.embedder.as_ref().is_none_or(|embedder| embedder.model().is_ok())
    }
}
