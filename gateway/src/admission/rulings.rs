//! What the database says of each token, remembered for a moment.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::{FutureExt as _, future::select_ok};
use parking_lot::Mutex;
use scrubjay_core::{Error, ErrorKind, Principal, Result, Role, TenantId, TokenId, UserId};
use scrubjay_proto::{
    convert::Enumeration as _,
    internal::{AdmitRequest, AdmitResponse},
    reply,
};
use scrubjay_runtime::Peers;
use tokio::time::{Instant, sleep, timeout};

/// How long a revocation may take to reach this gateway.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// How long search has to answer before ingest is asked too.
const HEAD_START: Duration = Duration::from_millis(250);
/// How long a lookup may take before the last ruling is used again.
const PATIENCE: Duration = Duration::from_secs(5);
const MOST_KEPT: usize = 20_000;

type Key = (TenantId, UserId, Option<TokenId>);
/// Locked during a lookup, so that a burst of calls with one token shares it.
type Slot = Arc<tokio::sync::Mutex<Option<(Instant, AdmitResponse)>>>;

#[derive(Default)]
pub(super) struct Rulings(Mutex<HashMap<Key, Slot>>);

impl Rulings {
    /// Fails for a token that no longer counts.
    pub(super) async fn highest_role(&self, peers: &Peers, principal: &Principal) -> Result<Role> {
        let ruling = self.on(peers, principal).await?;
        if ruling.revoked {
            return Err(Error::token_revoked());
        }
        if ruling.suspended {
            let message = format!("the user {} has been suspended", principal.user);
            return Err(Error::new(ErrorKind::Unauthenticated, message).because("user_suspended"));
        }
        Ok(Role::read("highest_role", ruling.highest_role)?.unwrap_or(Role::Admin))
    }

    async fn on(&self, peers: &Peers, principal: &Principal) -> Result<AdmitResponse> {
        let (slot, arrived_at) = (self.slot(principal), Instant::now());
        let mut known = slot.lock().await;
        let asked_at = Instant::now();
        let ruling = match *known {
            Some((at, ruling)) if arrived_at < at + FRESH_FOR => return Ok(ruling),
            Some((_, last)) => match timeout(PATIENCE, ask(peers, principal)).await {
                Ok(Ok(ruling)) => ruling,
                Ok(Err(error)) if !error.is_transient() => return Err(error),
                // Ingest alone revokes, so while it is away the last word is all but sure to stand.
                _ => last,
            },
            None => ask(peers, principal).await?,
        };
        *known = Some((asked_at, ruling));
        Ok(ruling)
    }

    fn slot(&self, Principal { tenant, user, token, .. }: &Principal) -> Slot {
        let mut slots = self.0.lock();
        if slots.len() >= MOST_KEPT {
            slots.clear();
        }
        slots.entry((tenant.clone(), user.clone(), token.clone())).or_default().clone()
    }
}

async fn ask(peers: &Peers, principal: &Principal) -> Result<AdmitResponse> {
    let clients = peers.acting_as(principal.clone());
    let (mut search, mut ingest) = (clients.admission_by_search(), clients.admission_by_ingest());
    let first = search.admit(AdmitRequest {}).boxed();
    let second = sleep(HEAD_START).then(|()| ingest.admit(AdmitRequest {})).boxed();
    reply(select_ok([first, second]).await.map(|(answer, _)| answer))
}
