//! The pass that erases expired memories.

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{MemoryId, Principal, Result, TenantId};
use scrubjay_proto::{
    convert,
    internal::{ApplyRequest, Change, change::Action},
};

use crate::{Consolidator, was_made};

const BATCH: usize = 100;

impl Consolidator {
    /// Erases what had expired by `now`, and returns how many that was.
    pub(crate) async fn purge_expired(&self, tenant: &TenantId, now: Timestamp) -> Result<i32> {
        let mut purged = 0;
        loop {
            let expired = self.store.read(tenant).await?.expired(now, BATCH).await?;
            let purged_before = purged;
            let by_owner = expired.into_iter().map(|(owner, id, version)| (owner, (id, version)));
            for (owner, memories) in by_owner.into_group_map() {
                let clients = self.peers.acting_as(Principal::on_behalf_of(tenant, &owner));
                // If somebody got to one first, the next read shows what is left.
                if was_made(clients.changes().apply(erasing(&memories)).await)? {
                    purged += memories.len();
                }
            }
            if purged == purged_before {
                return Ok(convert::count(purged));
            }
        }
    }
}

/// Erases these memories, provided that each is still at its version.
fn erasing(memories: &[(MemoryId, i32)]) -> ApplyRequest {
    let mut request = ApplyRequest::default();
    for &(id, version) in memories {
        request.changes.push(Change { action: Some(Action::Erase(id.to_string())) });
        request.expected_versions.insert(id.to_string(), version);
    }
    request
}
