//! Telling ingest what recalls returned: in batches, so that no recall waits for a write.

use std::{collections::BTreeMap, mem, sync::Arc, time::Duration};

use foldhash::HashMap;
use parking_lot::Mutex;
use scrubjay_core::{Memory, Principal, Result, TenantId, UserId};
use scrubjay_proto::{internal::ReinforceRequest, reply};
use scrubjay_runtime::{Peers, Tasks};
use tokio::time::sleep;

/// Keeps each transaction short, since a tenant's other writes wait for it.
const MEMORIES_PER_CALL: usize = 200;
/// While ingest is down, a user's recalls of further memories go uncounted.
const MOST_WAITING: usize = 50_000;

#[derive(Clone)]
pub(crate) struct Usage {
    peers: Peers,
    waiting: Arc<Mutex<HashMap<(TenantId, UserId), ReinforceRequest>>>,
}

impl Usage {
    pub(crate) fn start(peers: Peers, interval: Duration, tasks: &Tasks) -> Self {
        let usage = Self { peers, waiting: Arc::default() };
        let sender = usage.clone();
        tasks.spawn(|shutdown| async move {
            while shutdown.run_until_cancelled(sleep(interval)).await.is_some() {
                sender.flush().await;
            }
            sender.flush().await;
        });
        usage
    }

    pub(crate) fn note<'a>(
        &self,
        tenant: &TenantId,
        user: &UserId,
        recalled: impl Iterator<Item = &'a Memory>,
    ) {
        let mut request = ReinforceRequest::default();
        for memory in recalled {
            request.recalls.insert(memory.id.to_string(), 1);
            // Spreading costs a walk, which is worth it only among memories that fade.
            request.spreads |= memory.fades();
        }
        self.keep((tenant.clone(), user.clone()), request);
    }

    pub(crate) async fn send(
        &self,
        tenant: &TenantId,
        user: &UserId,
        request: ReinforceRequest,
    ) -> Result<()> {
        let clients = self.peers.acting_as(Principal::on_behalf_of(tenant, user));
        reply(clients.changes().reinforce(request).await).map(drop)
    }

    pub(crate) fn keep(&self, caller: (TenantId, UserId), request: ReinforceRequest) {
        let mut waiting = self.waiting.lock();
        let kept = waiting.entry(caller).or_default();
        kept.spreads |= request.spreads;
        for (id, count) in request.recalls {
            if kept.recalls.len() < MOST_WAITING || kept.recalls.contains_key(&id) {
                *kept.recalls.entry(id).or_default() += count;
            }
        }
    }

    async fn flush(&self) {
        let waiting = mem::take(&mut *self.waiting.lock());
        for ((tenant, user), ReinforceRequest { recalls, spreads }) in waiting {
            let mut rest = recalls.into_iter();
            while rest.len() > 0 {
                let recalls = BTreeMap::from_iter(rest.by_ref().take(MEMORIES_PER_CALL));
                let mut request = ReinforceRequest { recalls, spreads };
                if let Err(error) = self.send(&tenant, &user, request.clone()).await {
                    tracing::debug!(%error, "recalls are not counted yet");
                    request.recalls.extend(rest);
                    self.keep((tenant, user), request);
                    break;
                }
            }
        }
    }
}
