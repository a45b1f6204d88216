//! Reading one's own writes: waiting a moment for them, and finding those that are still late.

use std::time::Duration;

use foldhash::HashMap;
use scrubjay_core::{MemoryId, Pool, Principal, Result, TenantId, UserId, bus::Step, time};
use scrubjay_runtime::Patience;
use scrubjay_store::Outstanding;

use super::unindexed::UNINDEXED;
use crate::Search;

/// How long a recall waits for the caller's last writes, and for how many.
const PATIENCE: Duration = Duration::from_millis(500);
const AWAITED_WRITES: usize = 32;
/// Graph work that is older has no worker, and waiting would only slow every recall.
const FRESH: Duration = Duration::from_secs(2);
const MOST_SETTLED: usize = 1_000;

/// Where a caller stands once the wait is over.
pub(super) struct Standing {
    pub(super) pools: Vec<Pool>,
    pub(super) unindexed: Vec<MemoryId>,
    /// Some of their memories cannot be found by keyword, or by meaning.
    pub(super) is_backlogged: bool,
    is_settled: bool,
}

/// The pools of callers who had nothing waiting, for as long as the store stays at one revision.
#[derive(Default)]
pub(crate) struct Settled {
    revision: u64,
    pools: HashMap<(TenantId, UserId), Vec<Pool>>,
}

impl Search {
    pub(super) async fn standing(&self, caller: &Principal) -> Result<Standing> {
        let Some(revision) = self.store.revision() else {
            return self.await_own_writes(caller).await;
        };
        let key = (caller.tenant.clone(), caller.user.clone());
        let known = {
            let settled = self.settled.lock();
            settled.pools.get(&key).filter(|_| settled.revision == revision).cloned()
        };
        if let Some(pools) = known {
            return Ok(Standing {
                pools,
                unindexed: Vec::new(),
                is_backlogged: false,
                is_settled: true,
            });
        }
        let standing = self.await_own_writes(caller).await?;
        if standing.is_settled {
            let mut settled = self.settled.lock();
            if settled.revision != revision || settled.pools.len() == MOST_SETTLED {
                *settled = Settled { revision, ..Settled::default() };
            }
            settled.pools.insert(key, standing.pools.clone());
        }
        Ok(standing)
    }

    async fn await_own_writes(&self, caller: &Principal) -> Result<Standing> {
        let mut patience = Patience::lasting(PATIENCE);
        let is_awaited = |work: &[Outstanding]| {
            work.len() <= AWAITED_WRITES && work.iter().any(|each| !each.troubled)
        };
        loop {
            let mut reader = self.store.read(&caller.tenant).await?;
            let outlook = reader.outlook(&caller.user).await?;
            let [mut unindexed, mut unembedded, mut unjudged] = [const { Vec::new() }; 3];
            if outlook.is_behind {
                unindexed = reader.outstanding(&caller.user, Step::Index, UNINDEXED + 1).await?;
                // In the order of the steps, so that work which moves on meanwhile is not missed.
                unembedded =
                    reader.outstanding(&caller.user, Step::Embed, AWAITED_WRITES + 1).await?;
                unjudged =
                    reader.outstanding(&caller.user, Step::Graph, AWAITED_WRITES + 1).await?;
            }
            drop(reader);
            let is_fresh = unjudged.iter().any(|each| each.queued_at + FRESH > time::now());
            let worth_waiting = is_awaited(&unindexed)
                || (is_awaited(&unembedded) && self.embedder_is_ready())
                || (is_awaited(&unjudged) && is_fresh && !self.health.is_down("graph"));
            if !worth_waiting || patience.is_spent() {
                return Ok(Standing {
                    pools: outlook.pools,
                    // What is searched straight from the store is searched by keyword alone.
                    is_backlogged: unindexed.len() > UNINDEXED
                        || (self.embedder.is_some()
                            && !(unindexed.is_empty() && unembedded.is_empty())),
                    is_settled: !outlook.is_behind,
                    unindexed: unindexed
                        .iter()
                        .take(UNINDEXED)
                        .map(|each| each.memory_id)
                        .collect(),
                });
            }
            patience.pause().await;
        }
    }
}
