//! The `activity` profile: the tools and the REST API of Neural Memory 0.2.

mod capture;
mod context;
mod desk;
mod fault;
mod graph;
mod recall;
mod record;
mod rest;
mod search;
mod setup;
mod tools;
mod upkeep;
mod value;

pub use self::setup::{Caps, Setup};
use super::{KeyRule, Profile};

pub(super) static PROFILE: Profile = Profile {
    name: "activity",
    key_rule: Some(KeyRule {
        variable: "SCRUBJAY_ACTIVITY_KEY",
        alias: "KG_MCP_TOKEN",
        notice: ("x-scrubjay-user", "local"),
    }),
    probes: rest::health,
    tools: &tools::SET,
    routes: rest::router,
    refuse: fault::refuse,
};
