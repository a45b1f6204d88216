//! The pass that erases expired memories.

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{ErrorKind, Principal, Result, TenantId};
use scrubjay_proto::{
    internal::{ApplyRequest, Change, change::Action},
    reply,
};

use crate::Consolidator;

const BATCH: usize = 100;

impl Consolidator {
    /// Erases what had expired by `now`, and returns how many that was.
    pub(crate) async fn purge_expired(&self, tenant: &TenantId, now: Timestamp) -> Result<i32> {
        let mut purged = 0;
        loop {
            let expired = self.store.read(tenant).await?.expired(now, BATCH).await?;
            let purged_before = purged;
            let by_owner =
                expired.into_iter().map(|(owner, id, version)| (owner, (id.to_string(), version)));
            for (owner, memories) in by_owner.into_group_map() {
                let count = memories.len();
                let erase =
                    |(id, _): &(String, i32)| Change { action: Some(Action::Erase(id.clone())) };
                let changes = memories.iter().map(erase).collect();
                let request = ApplyRequest {
                    changes,
                    expected_versions: memories.into_iter().collect(),
                    ..Default::default()
                };
                let clients = self.peers.acting_as(Principal::on_behalf_of(tenant, &owner));
                match reply(clients.changes().apply(request).await) {
                    Ok(_) => purged += count,
                    // Somebody changed or erased one first. The next read shows what is left.
                    Err(error)
                        if matches!(error.kind, ErrorKind::Conflict | ErrorKind::NotFound) => {}
                    Err(error) => return Err(error),
                }
            }
            if purged == purged_before {
                return Ok(purged.try_into().unwrap_or(i32::MAX));
            }
        }
    }
}
