//! Rebuilding the index on request.

use scrubjay_core::{Error, Principal, Result, Role, TenantId, bus::Step};
use scrubjay_proto::v1::{GetReindexRequest, Reindex, StartReindexRequest};
use scrubjay_store::Durability;

use crate::Search;

impl Search {
    pub(crate) async fn reindex(
        &self,
        caller: Principal,
        _: StartReindexRequest,
    ) -> Result<Reindex> {
        let (search, tenant) = (self.clone(), administered(&caller)?.cloned());
        // The rebuild takes many transactions, so its audit entry has one of its own.
        _ = self.store.write_as(&caller, Durability::Synced).await?.commit().await?;
        // In a task of its own, the queueing of a large store outlasts the call's deadline.
        let queueing = tokio::spawn(async move {
            let Some(tenant) = tenant else { return search.rebuild_all().await };
            search.rebuild_if_neglected().await?;
            search.rebuild(&tenant).await
        });
        queueing.await.map_err(Error::internal)??;
        self.reindexed(caller, GetReindexRequest {}).await
    }

    pub(crate) async fn reindexed(
        &self,
        caller: Principal,
        _: GetReindexRequest,
    ) -> Result<Reindex> {
        let depths = self.store.queue_depths(administered(&caller)?).await?;
        let depth = depths.into_iter().find(|depth| depth.step == Step::Index);
        Ok(depth.map_or_else(Reindex::default, |depth| Reindex {
            pending: depth.waiting,
            failed: depth.parked,
        }))
    }
}

/// The one tenant whose index the caller looks after, or nothing for the operator, who has them all.
fn administered(caller: &Principal) -> Result<Option<&TenantId>> {
    caller.require(Role::Admin)?;
    Ok(Some(&caller.tenant).filter(|&tenant| *tenant != TenantId::default()))
}
