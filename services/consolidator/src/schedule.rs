//! When the passes run by themselves.

use std::{sync::Arc, time::Duration};

use futures::future::BoxFuture;
use jiff::Timestamp;
use scrubjay_core::{Principal, Result, RunId, TenantId, lifecycle::Run, time};
use scrubjay_proto::v1::StartDreamRequest;
use scrubjay_store::Reach;
use tokio::{sync::watch, time::sleep};

use crate::Consolidator;

const LAST_RESHAPING: &str = "last reshaping";
const LAST_DREAMS: &str = "last dreams";
/// Covers writes that were under way at the last dreams, and clocks that disagree.
const OVERLAP: Duration = Duration::from_mins(1);
/// A backup that failed is likely to fail again, and costs much.
const AFTER_FAILURE: Duration = Duration::from_hours(1);

/// Makes and verifies a backup.
pub type Safeguard = Arc<dyn Fn() -> BoxFuture<'static, Result<()>> + Send + Sync>;

pub struct Schedule {
    pub purge_every: Duration,
    /// Counted across restarts, so that a laptop that is shut each night still gets its turn.
    pub reshape_every: Duration,
    /// Counted in the same way. With nothing, dreams happen only when asked for.
    pub dream_every: Option<Duration>,
    /// Must succeed before a timed run reshapes anything.
    pub safeguard: Option<Safeguard>,
    /// Timed runs happen only while this is true.
    pub leading: watch::Receiver<bool>,
}

impl Schedule {
    fn is_leading(&self) -> bool {
        *self.leading.borrow()
    }
}

impl Consolidator {
    pub(crate) async fn keep(self, schedule: Schedule) {
        let purging = async {
            loop {
                sleep(schedule.purge_every).await;
                if let Err(error) = self.purge_all(&schedule).await {
                    tracing::warn!(%error, "could not list tenants");
                }
            }
        };
        let reshaping = async {
            loop {
                sleep(schedule.purge_every.min(schedule.reshape_every)).await;
                if let Err(error) = self.reshape_all(&schedule).await {
                    tracing::warn!(%error, "the timed passes did not run");
                    sleep(AFTER_FAILURE.min(schedule.reshape_every)).await;
                }
            }
        };
        let dreaming = async {
            let Some(every) = schedule.dream_every else { return };
            loop {
                sleep(schedule.purge_every.min(every)).await;
                if let Err(error) = self.dream_all(&schedule, every).await {
                    tracing::warn!(%error, "the timed dreams did not finish");
                    sleep(AFTER_FAILURE.min(every)).await;
                }
            }
        };
        tokio::join!(purging, reshaping, dreaming);
    }

    async fn purge_all(&self, schedule: &Schedule) -> Result<()> {
        for tenant in self.store.tenants().await?.iter().take_while(|_| schedule.is_leading()) {
            if let Err(error) = self.purge(tenant).await {
                tracing::warn!(%tenant, %error, "a purge failed");
            }
        }
        Ok(())
    }

    async fn purge(&self, tenant: &TenantId) -> Result<()> {
        let (id, started_at) = (RunId::generate(), time::now());
        let purged = self.purge_expired(tenant, started_at).await?;
        if purged == 0 {
            return Ok(());
        }
        tracing::info!(%tenant, purged, "purged expired memories");
        let finished_at = Some(time::now());
        self.log(tenant, &Run { id, owner: None, started_at, finished_at, reshapes: false, purged })
            .await
    }

    async fn reshape_all(&self, schedule: &Schedule) -> Result<()> {
        let now = time::now();
        if !schedule.is_leading() {
            return Ok(());
        }
        if let Some(last) = self.store.setting(LAST_RESHAPING).await? {
            if time::parse(&last)? + schedule.reshape_every > now {
                return Ok(());
            }
            let mut safeguard = schedule.safeguard.as_ref();
            for tenant in self.store.tenants().await? {
                if !schedule.is_leading() {
                    return Ok(());
                }
                if !self.has_work(&tenant).await? {
                    continue;
                }
                if let Some(back_up) = safeguard.take() {
                    back_up().await.map_err(|error| error.at("the backup before them failed"))?;
                }
                let run = async { self.begin(&tenant, None).await?.complete().await };
                if let Err(error) = run.await {
                    tracing::warn!(%tenant, %error, "a run failed");
                }
            }
        }
        self.store.set_setting(LAST_RESHAPING, &now.to_string()).await
    }

    async fn dream_all(&self, schedule: &Schedule, every: Duration) -> Result<()> {
        let now = time::now();
        if !schedule.is_leading() {
            return Ok(());
        }
        if let Some(last) = self.store.setting(LAST_DREAMS).await? {
            let last = time::parse(&last)?;
            if last + every > now {
                return Ok(());
            }
            // The very first mark is set one pause after the server starts.
            let since = last - schedule.purge_every.min(every) - OVERLAP;
            for tenant in self.store.tenants().await? {
                self.dream_for_active(&tenant, since, schedule).await?;
            }
        }
        if !schedule.is_leading() {
            return Ok(());
        }
        self.store.set_setting(LAST_DREAMS, &now.to_string()).await
    }

    /// An outage ends the round, to be tried again. Any other failure costs only that one dream.
    async fn dream_for_active(
        &self,
        tenant: &TenantId,
        since: Timestamp,
        schedule: &Schedule,
    ) -> Result<()> {
        let active = self.store.read(tenant).await?.active_since(since, time::now()).await?;
        for (user, project) in active {
            if !schedule.is_leading() {
                break;
            }
            let project = Some(project.map(|id| id.to_string()).unwrap_or_default());
            let request = StartDreamRequest { project, only_merge: false };
            match self.dream(Principal::on_behalf_of(tenant, &user), request).await {
                Ok(dream) if dream.fallback_reason.is_empty() => {}
                Ok(dream) => {
                    let reason = dream.fallback_reason;
                    tracing::warn!(%tenant, reason, "a dream went without the model");
                }
                Err(error) if error.is_transient() => return Err(error),
                Err(error) => tracing::warn!(%tenant, %error, "a dream failed"),
            }
        }
        Ok(())
    }

    async fn has_work(&self, tenant: &TenantId) -> Result<bool> {
        let mut reader = self.store.read(tenant).await?;
        Ok(!reader.due_for_review(&Reach::Fading, time::now(), None, 1).await?.is_empty()
            || !reader.uncompared(&Reach::Fading, None, 1).await?.is_empty())
    }
}
