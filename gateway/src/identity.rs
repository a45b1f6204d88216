//! Who is calling. This is settled from the headers, before any of the body is read.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, header::AUTHORIZATION},
    middleware::Next,
    response::{IntoResponse as _, Response},
};
use scrubjay_core::{
    Digest, Error, ErrorKind, Principal, Result, TenantId, UserId, time, token::Signer,
};
use scrubjay_runtime::{Peers, deadline};

use crate::{Caller, KeyRule, problem::Refuse, sign_in::SignIn};

/// How callers are told apart.
#[derive(Debug, Clone)]
pub enum Identity {
    /// By a bearer token signed with this secret.
    Tokens(Signer),
    /// They are not: every caller is the local user, whom a profile's clients know as `alias`.
    Local { alias: UserId },
}

/// A key to one profile's listener. It acts for any user of the default tenant that a request can name.
#[derive(Clone)]
pub struct SharedKey {
    /// Digests are compared, so the time that it takes says nothing about the key.
    digest: Digest,
    rule: &'static KeyRule,
    default_user: UserId,
}

impl SharedKey {
    pub fn new(key: &str, rule: &'static KeyRule, default_user: UserId) -> Self {
        Self { digest: Digest::of([key.trim()]), rule, default_user }
    }
}

/// Whom a profile's listener lets in besides the holders of tokens.
#[derive(Clone, Default)]
pub struct Guests {
    pub key: Option<SharedKey>,
    /// The user of the default tenant that a request with no token acts as.
    pub tokenless: Option<UserId>,
}

/// The only holder of the services, so a handler cannot reach them but as a verified caller.
pub(crate) struct Gate {
    pub(crate) identity: Identity,
    pub(crate) sign_in: Option<Arc<SignIn>>,
    pub(crate) guests: Guests,
    pub(crate) peers: Peers,
    pub(crate) refuse: Refuse,
}

impl Gate {
    /// `key` is the shared key, if that is what the request holds.
    async fn caller(&self, token: Option<&str>, key: Option<&SharedKey>) -> Result<Caller> {
        let clients_of = || {
            let peers = self.peers.clone();
            Box::new(move |principal| Ok(peers.acting_as(principal)))
        };
        match (&self.identity, key, token) {
            (Identity::Local { alias }, ..) if key.is_some() || self.guests.key.is_none() => {
                let clients = self.peers.acting_as(Principal::local());
                Ok(Caller::local(clients, alias.clone(), clients_of()))
            }
            (_, Some(key), _) => Caller::with_key(key.default_user.clone(), clients_of()),
            (_, _, None) if let Some(user) = &self.guests.tokenless => {
                let principal = Principal::on_behalf_of(&TenantId::default(), user);
                Ok(Caller::with_token(self.peers.acting_as(principal), Some(user.clone())))
            }
            (_, _, None) => {
                let message = "no token was given: send the header `Authorization: Bearer TOKEN`";
                Err(Error::new(ErrorKind::Unauthenticated, message).because("token_missing"))
            }
            (Identity::Tokens(signer), _, Some(token)) => {
                let principal = match &self.sign_in {
                    Some(sign_in) if sign_in.recognizes(token) => sign_in.verify(token).await?,
                    _ => signer.verify(token, time::now())?,
                };
                let user = principal.user.clone();
                Ok(Caller::with_token(self.peers.acting_as(principal), Some(user)))
            }
            (Identity::Local { .. }, ..) => {
                Err(Error::new(ErrorKind::Unauthenticated, "wrong key").because("key_invalid"))
            }
        }
    }
}

pub(crate) fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// Gives the handler the `Caller` and their `Clients` as extensions, and holds it to their deadline.
pub(crate) async fn admit(
    State(gate): State<Arc<Gate>>,
    mut request: Request,
    next: Next,
) -> Response {
    let headers = request.headers().clone();
    let token = bearer_token(&headers);
    let key = gate
        .guests
        .key
        .as_ref()
        .filter(|key| token.is_some_and(|token| Digest::of([token]) == key.digest));
    let caller = match gate.caller(token, key).await {
        Ok(caller) => caller,
        Err(error) => return (gate.refuse)(&headers, error),
    };
    request.extensions_mut().insert(caller.clients.clone());
    request.extensions_mut().insert(caller);
    let outcome = deadline::within(&headers, next.run(request)).await;
    let response = outcome.unwrap_or_else(|error| (gate.refuse)(&headers, error));
    (key.map(|key| [key.rule.notice]), response).into_response()
}
