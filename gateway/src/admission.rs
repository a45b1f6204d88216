//! Whether a caller who is known is also let through: revocation, caps on roles, and their share.

mod rates;
mod rulings;
mod shares;

use std::{num::NonZeroU32, sync::Arc};

use axum::{
    Extension,
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use scrubjay_core::{Error, Principal, Result, TokenId};
use scrubjay_runtime::Peers;

use self::{
    rates::Rates,
    rulings::Rulings,
    shares::{Seat, Shares},
};
use crate::{Caller, identity::bearer_token, problem::Refuse};

/// Requests a minute, at each gateway.
#[derive(Debug, Clone, Copy, Default)]
pub struct RateLimits {
    pub user: Option<NonZeroU32>,
    pub tenant: Option<NonZeroU32>,
}

/// What all of a gateway's listeners count together.
pub(crate) struct Admission {
    peers: Peers,
    rulings: Rulings,
    rates: Rates,
    shares: Shares,
}

impl Admission {
    pub(crate) fn new(peers: Peers, limits: RateLimits, max_in_flight: usize) -> Self {
        let (rates, shares) = (Rates::new(limits), Shares::of(max_in_flight));
        Self { peers, rulings: Rulings::default(), rates, shares }
    }

    async fn admit(&self, caller: &mut Caller, token: Option<&str>) -> Result<Seat> {
        let claimed = caller.clients.principal().cloned();
        let claimed = claimed.ok_or_else(|| Error::internal("the route is not guarded"))?;
        let mut principal = Principal { call: None, ..claimed };
        if let Some(token) = token.filter(|_| caller.is_bound()) {
            principal.token.get_or_insert_with(|| TokenId::of(token));
            let highest = self.rulings.highest_role(&self.peers, &principal).await?;
            principal.role = principal.role.min(highest);
        }
        // Only now, or a revoked token could use up its user's rate.
        self.rates.count(&principal)?;
        let seat = self.shares.take(&principal.tenant)?;
        caller.clients = self.peers.acting_as(principal);
        Ok(seat)
    }
}

pub(crate) async fn check(
    State((admission, refuse)): State<(Arc<Admission>, Refuse)>,
    Extension(mut caller): Extension<Caller>,
    mut request: Request,
    next: Next,
) -> Response {
    let token = bearer_token(request.headers()).map(str::to_owned);
    match admission.admit(&mut caller, token.as_deref()).await {
        Ok(_seat) => {
            request.extensions_mut().insert(caller.clients.clone());
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(error) => refuse(request.headers(), error),
    }
}
