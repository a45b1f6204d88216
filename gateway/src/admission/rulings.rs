//! What the database says of each token, remembered for a moment.

use std::{collections::HashMap, time::Duration};

use futures::{FutureExt as _, future::select_ok};
use parking_lot::Mutex;
use scrubjay_core::{Error, ErrorKind, Principal, Result, Role, TenantId, TokenId, UserId};
use scrubjay_proto::{
    convert::Enumeration as _,
    from_status,
    internal::{AdmitRequest, AdmitResponse},
};
use scrubjay_runtime::Peers;
use tokio::time::{Instant, sleep, timeout};

/// How long a revocation may take to reach this gateway.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// How long search has to answer before ingest is asked too.
const HEAD_START: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(5);
const MOST_KEPT: usize = 20_000;

type Key = (TenantId, UserId, Option<TokenId>);

#[derive(Default)]
pub(super) struct Rulings(Mutex<HashMap<Key, (Instant, AdmitResponse)>>);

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
        let key = (principal.tenant.clone(), principal.user.clone(), principal.token.clone());
        let (known, asked_at) = (self.0.lock().get(&key).copied(), Instant::now());
        if let Some((_, ruling)) = known.filter(|&(at, _)| asked_at < at + FRESH_FOR) {
            return Ok(ruling);
        }
        let ruling = match ask(peers, principal).await {
            Ok(ruling) => ruling,
            // Ingest alone revokes, so while it is away the last word is all but sure to stand.
            Err(error) => known.filter(|_| error.is_transient()).ok_or(error)?.1,
        };
        let mut rulings = self.0.lock();
        if rulings.len() >= MOST_KEPT {
            rulings.clear();
        }
        rulings.insert(key, (asked_at, ruling));
        Ok(ruling)
    }
}

async fn ask(peers: &Peers, principal: &Principal) -> Result<AdmitResponse> {
    let clients = peers.acting_as(principal.clone());
    let (mut search, mut ingest) = (clients.admission_by_search(), clients.admission_by_ingest());
    let first = search.admit(AdmitRequest {}).boxed();
    let second = sleep(HEAD_START).then(|()| ingest.admit(AdmitRequest {})).boxed();
    let answer = timeout(PATIENCE, select_ok([first, second])).await;
    let answer =
        answer.map_err(|_| Error::unavailable("the token could not be looked up in time"))?;
    Ok(answer.map_err(from_status)?.0.into_inner())
}
