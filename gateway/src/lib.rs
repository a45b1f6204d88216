//! The gateway: identity, and REST, MCP and gRPC on one port.
//!
//! It finds out who is calling and translates. Roles, limits and every other rule belong to the
//! services, which it reaches only through their generated clients.

mod admission;
mod api;
mod body;
mod caller;
mod console;
mod grpc;
mod health;
mod hosts;
mod identity;
mod issuing;
mod mcp;
mod problem;
mod profiles;
mod rest;
mod schema;
pub mod sign_in;
mod traffic;

use std::sync::Arc;

use axum::{Extension, Router, middleware::from_fn_with_state};
use scrubjay_core::Result;
use scrubjay_runtime::Peers;
use tower::limit::GlobalConcurrencyLimitLayer;

pub use admission::RateLimits;
pub use caller::{Caller, TopicScope, Workspace};
pub use grpc::reflection;
pub use health::probes;
pub use identity::{Guests, Identity, SharedKey};
pub use mcp::{Card, brief_sections, quote};
pub use problem::refuse;
pub use profiles::{Caps, KeyRule, Profile, Setup};

pub struct Config {
    pub peers: Peers,
    pub identity: Identity,
    /// A provider whose tokens are accepted too.
    pub sign_in: Option<Arc<sign_in::SignIn>>,
    /// Names that Host and Origin may hold besides loopback's. `*` stands for any.
    pub allowed_hosts: Vec<String>,
    pub max_in_flight: usize,
    pub rate_limits: RateLimits,
}

/// What the main port and the profiles' listeners have in common.
pub struct Gateway {
    peers: Peers,
    identity: Identity,
    sign_in: Option<Arc<sign_in::SignIn>>,
    hosts: Arc<hosts::Hosts>,
    admission: Arc<admission::Admission>,
    room: GlobalConcurrencyLimitLayer,
}

impl Gateway {
    pub fn new(
        Config { peers, identity, sign_in, allowed_hosts, max_in_flight, rate_limits }: Config,
    ) -> Result<Self> {
        let hosts = Arc::new(hosts::Hosts::new(&allowed_hosts)?);
        let admission =
            Arc::new(admission::Admission::new(peers.clone(), rate_limits, max_in_flight));
        Ok(Self {
            peers,
            identity,
            sign_in,
            hosts,
            admission,
            room: GlobalConcurrencyLimitLayer::new(max_in_flight),
        })
    }

    /// Everything that users reach on the main port.
    pub fn router(&self) -> Result<Router> {
        let mut calls = rest::router(api::routes())
            .merge(api::grpc_router())
            .merge(mcp::router("/mcp", &mcp::NATIVE));
        for Profile { name, tools, .. } in Profile::ALL {
            calls = calls.merge(mcp::router(&format!("/mcp/{name}"), tools));
        }
        if let Identity::Tokens(signer) = &self.identity {
            calls = calls.layer(Extension(signer.clone()));
        }
        calls = self.guard(calls, None, Guests::default());
        if let Some(sign_in) = &self.sign_in {
            calls = sign_in.advertise(calls);
        }
        Ok(calls
            .merge(rest::openapi::router(&api::routes()))
            .merge(reflection()?)
            .merge(console::router("/"))
            .method_not_allowed_fallback(problem::wrong_method)
            .fallback(problem::no_route)
            .layer(from_fn_with_state(self.hosts.clone(), hosts::check)))
    }

    /// Everything that users reach on a profile's own listener.
    pub fn profile_router(
        &self,
        profile: &'static Profile,
        guests: Guests,
        setup: Setup,
    ) -> Router {
        let profiles::Routes { router, page, .. } = (profile.routes)();
        let calls = router.layer(Extension(setup)).merge(mcp::router("/mcp", profile.tools));
        self.guard(calls, Some(profile), guests)
            .merge(page.map(console::router).unwrap_or_default())
            .method_not_allowed_fallback(problem::wrong_method)
            .layer(from_fn_with_state(self.hosts.clone(), hosts::check))
    }

    fn guard(&self, calls: Router, profile: Option<&Profile>, guests: Guests) -> Router {
        let gate = identity::Gate {
            identity: self.identity.clone(),
            sign_in: self.sign_in.clone(),
            guests,
            peers: self.peers.clone(),
            refuse: profile.map_or(refuse, |profile| profile.refuse),
        };
        // Identity comes first, so that strangers take up no room.
        traffic::shed(calls, self.room.clone(), gate.refuse)
            .route_layer(from_fn_with_state(
                (self.admission.clone(), gate.refuse),
                admission::check,
            ))
            .route_layer(from_fn_with_state(Arc::new(gate), identity::admit))
            .route_layer(from_fn_with_state(profile.map(|profile| profile.name), traffic::observe))
    }
}

/// Offers a profile's tools, or else the native ones, to one client on standard input and output.
pub async fn serve_stdio(caller: Caller, profile: Option<&Profile>) -> Result<()> {
    mcp::serve_stdio(caller, profile.map_or(&mcp::NATIVE, |profile| profile.tools)).await
}
