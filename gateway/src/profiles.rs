//! Profiles: other systems' APIs, each a folder that translates to the native one.

mod activity;
mod insights;
mod lifecycle;
mod markdown;
mod paging;
mod team;

use std::sync::LazyLock;

use axum::{
    Router,
    handler::Handler,
    http::StatusCode,
    routing::{MethodRouter, get},
};
use itertools::Itertools as _;
use scrubjay_core::{Error, ErrorKind, Kind, MemoryId, Result, text::preview};
use scrubjay_proto::{convert::Enumeration as _, v1::Memory};
use scrubjay_runtime::Report;
use serde::Deserialize;
use tokio::sync::watch;

pub use self::activity::{Caps, Setup};
use crate::{api, mcp::ToolSet, problem::Refuse, rest::Route};

pub struct Profile {
    pub name: &'static str,
    /// How its listener takes a shared key, if it can.
    pub key_rule: Option<KeyRule>,
    /// Its listener's `/health`, which needs no token and answers from the first moment.
    pub probes: fn(watch::Receiver<Report>) -> Router,
    pub(crate) tools: &'static LazyLock<ToolSet>,
    /// Its listener's other routes, but for `/mcp`. Their handlers are given the `Caller` and the `Setup`.
    pub(crate) routes: fn() -> Routes,
    /// Turns away a stranger, or a call that has run out of time, in its own words.
    pub(crate) refuse: Refuse,
}

/// A router that can say which paths it has.
#[derive(Default)]
pub(crate) struct Routes {
    pub(crate) router: Router,
    /// Where it shows the console's graph viewer, if it does.
    pub(crate) page: Option<&'static str>,
    paths: Vec<&'static str>,
}

impl Routes {
    fn route(mut self, path: &'static str, handlers: MethodRouter) -> Self {
        self.paths.push(path);
        Self { router: self.router.route(path, handlers), ..self }
    }

    /// Adds the graph viewer, with the one native route that it reads.
    fn viewer(self, page: &'static str) -> Self {
        let map = api::routes().into_iter().find(|route| route.call.name() == "GetMap");
        let Route { path, handler, .. } = map.expect("the API has a map");
        Self { page: Some(page), ..self.route(path, handler) }
    }

    fn fallback<Marker: 'static>(self, handler: impl Handler<Marker, ()>) -> Self {
        Self { router: self.router.fallback(handler), ..self }
    }
}

pub struct KeyRule {
    /// The environment variable that holds the key.
    pub variable: &'static str,
    /// The other system's name for that variable.
    pub alias: &'static str,
    /// The header of each reply to a holder of the key.
    pub(crate) notice: (&'static str, &'static str),
}

impl Profile {
    pub const ALL: &[&Self] = &[
        &team::PROFILE,
        &lifecycle::PROFILE,
        &insights::PROFILE,
        &activity::PROFILE,
        &markdown::PROFILE,
    ];

    /// Whether its listener is fed from one person's desktop. Its key then stands for the local
    /// user, whose memories the CLI and `scrubjay mcp` show, and its `Caps` can be set.
    pub fn is_personal(&self) -> bool {
        self.name == activity::PROFILE.name
    }

    /// The paths of its listener, besides `/mcp` and `/health`.
    pub fn paths(&self) -> Vec<&'static str> {
        (self.routes)().paths
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        let found = Self::ALL.iter().find(|profile| profile.name.eq_ignore_ascii_case(name.trim()));
        found.copied().ok_or_else(|| {
            let names = Self::ALL.iter().map(|profile| profile.name).join(", ");
            Error::invalid(format!("{:?} is not one of the profiles: {names}", preview(name, 60)))
        })
    }
}

/// The arguments of a tool that reads none.
#[derive(Deserialize)]
struct Nothing {}

/// To other systems' clients an id is opaque, so one that is malformed is only unknown.
fn if_known<Item>(outcome: Result<Item>) -> Result<Option<Item>> {
    outcome.map(Some).or_else(|error| match error.kind {
        ErrorKind::NotFound | ErrorKind::InvalidArgument => Ok(None),
        _ => Err(error),
    })
}

fn unless_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn record_kinds() -> Vec<i32> {
    Kind::records().into_iter().map(Kind::to_wire).collect()
}

/// For a system that has no health route of its own.
fn plain_health(reports: watch::Receiver<Report>) -> Router {
    let is_ready = move || reports.borrow().is_ready();
    let health = async move || match is_ready() {
        true => (StatusCode::OK, "ok"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    };
    Router::new().route("/health", get(health))
}

/// An imported memory keeps the id that its clients know.
fn shown_id(memory: &Memory) -> &str {
    let former = memory.source.as_ref().map(|source| source.former_id.as_str());
    former.filter(|id| id.parse::<MemoryId>().is_ok()).unwrap_or(&memory.id)
}
