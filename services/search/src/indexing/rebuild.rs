//! Rebuilding the index from the store.
//!
//! A rebuild only puts work in the outbox, so it is shared by replicas, survives a restart and
//! shows in `pending`, while recall goes on.

use std::{collections::HashSet, time::Duration};

use jiff::SignedDuration;
use scrubjay_core::{MemoryId, Result, TenantId, bus::Step, embedder::Model, time};
use scrubjay_store::Durability;
use uuid::Uuid;

use super::entry::ANALYSIS_VERSION;
use crate::Search;

const MEMORIES_PER_TRANSACTION: usize = 2_000;
/// The setting that names the last rebuild. An index that was out of use during one has missed writes.
const LAST_REBUILD: &str = "last_rebuild";
/// Begins the stamp while a rebuild is being queued. The time of its last sign of life follows.
const REBUILDING: &str = "rebuilding ";
/// After this long without one, another replica takes the rebuild over.
const ABANDONED: SignedDuration = SignedDuration::from_secs(30);
const INDEX_CHECK_INTERVAL: Duration = Duration::from_secs(5);

impl Search {
    /// Rebuilds the index whenever it is lost or swapped for another.
    pub(super) async fn follow_index(self) {
        loop {
            tokio::time::sleep(INDEX_CHECK_INTERVAL).await;
            if let Err(error) = self.rebuild_if_neglected().await {
                tracing::debug!(%error, "could not check the index");
            }
        }
    }

    /// Rebuilds an index that was not filled from this database, by this way of reading text.
    pub(super) async fn rebuild_if_foreign(&self) -> Result<()> {
        self.rebuild_unless_ours(self.index.stamp().await?.as_deref()).await
    }

    /// The same, unless that is being done already.
    pub(crate) async fn rebuild_if_neglected(&self) -> Result<()> {
        let stamp = self.index.stamp().await?;
        let alive_at =
            stamp.as_ref().and_then(|stamp| time::parse(stamp.strip_prefix(REBUILDING)?).ok());
        if alive_at.is_some_and(|then| time::now().duration_since(then).abs() < ABANDONED) {
            return Ok(());
        }
        self.rebuild_unless_ours(stamp.as_deref()).await
    }

    async fn rebuild_unless_ours(&self, stamp: Option<&str>) -> Result<()> {
        if stamp == Some(&self.stamp().await?) { Ok(()) } else { self.rebuild_all().await }
    }

    pub(crate) async fn rebuild_all(&self) -> Result<()> {
        let claim = async || self.index.set_stamp(&format!("{REBUILDING}{}", time::now())).await;
        // A call that finds the index gone makes an empty one, and fails.
        if claim().await.is_err() {
            claim().await?;
        }
        self.store.set_setting(LAST_REBUILD, &Uuid::now_v7().to_string()).await?;
        let queue = async {
            for tenant in self.store.tenants().await? {
                tracing::info!(%tenant, "rebuilding the index");
                self.rebuild(&tenant).await?;
            }
            Result::<_>::Ok(())
        };
        let mut queue = std::pin::pin!(queue);
        loop {
            let queued =
                tokio::time::timeout(INDEX_CHECK_INTERVAL, &mut queue).await.ok().transpose()?;
            // With no stamp at all it was lost again meanwhile, and the next check starts over.
            match (self.index.stamp().await?, queued) {
                (None, _) => return Ok(()),
                (Some(_), None) => claim().await?,
                (Some(_), Some(())) => return self.index.set_stamp(&self.stamp().await?).await,
            }
        }
    }

    async fn stamp(&self) -> Result<String> {
        let rebuild = self.store.setting(LAST_REBUILD).await?.unwrap_or_default();
        Ok(format!("{} {rebuild} {ANALYSIS_VERSION}", self.store.epoch().await?))
    }

    /// Queues every memory for indexing, and removes the entries that have no memory.
    pub(crate) async fn rebuild(&self, tenant: &TenantId) -> Result<()> {
        self.queue_all(tenant, Step::Index, None).await?;
        self.remove_orphans(tenant).await.map(drop)
    }

    /// Removes the entries that have no memory, and returns their ids.
    pub(crate) async fn remove_orphans(&self, tenant: &TenantId) -> Result<HashSet<MemoryId>> {
        let mut removed = HashSet::new();
        for ids in self.index.ids(tenant).await?.chunks(MEMORIES_PER_TRANSACTION) {
            let stored = self.store.read(tenant).await?.current_versions(ids).await?;
            let orphans = ids.iter().copied().filter(|id| !stored.contains_key(id));
            removed.extend(self.sync_index(tenant, orphans.collect()).await?);
        }
        Ok(removed)
    }

    pub(super) async fn queue_all(
        &self,
        tenant: &TenantId,
        step: Step,
        unless_embedded_by: Option<&Model>,
    ) -> Result<()> {
        let mut after = None;
        loop {
            let mut writer = self.store.write(tenant, Durability::Synced).await?;
            after = writer
                .enqueue_stored(
                    step,
                    unless_embedded_by,
                    after,
                    MEMORIES_PER_TRANSACTION,
                    time::now(),
                )
                .await?;
            // Workers sweep for it, which leaves the bus to new writes.
            _ = writer.commit().await?;
            if after.is_none() {
                return Ok(());
            }
        }
    }
}
