//! Giving parked background work another try.

use scrubjay_core::{Principal, Result, Role, time};
use scrubjay_proto::{
    convert,
    v1::{RetryFailedWorkRequest, RetryFailedWorkResponse},
};
use scrubjay_store::Durability;

use crate::Ingest;

impl Ingest {
    pub(crate) async fn retry(
        &self,
        caller: Principal,
        _: RetryFailedWorkRequest,
    ) -> Result<RetryFailedWorkResponse> {
        caller.require(Role::Writer)?;
        let mut writer = self.store.write_as(&caller, Durability::Synced).await?;
        let count = writer.unpark(&caller.user, time::now()).await?;
        self.relay.commit(writer).await?;
        Ok(RetryFailedWorkResponse { count: convert::count(count) })
    }
}
