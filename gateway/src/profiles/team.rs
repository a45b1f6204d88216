//! The `team` profile: the tools and the REST API of Neuralscape 2.2.

mod browse;
mod change;
mod fault;
mod graph;
mod health;
mod input;
mod record;
mod rest;
mod search;
mod task;
mod tools;
mod value;
mod vocabulary;
mod write;

use self::{fault::Result, input::Input};
use super::{KeyRule, Profile};
use crate::{Caller, caller::Actor};

const SERVICE: &str = "neuralscape-memory";

pub(super) static PROFILE: Profile = Profile {
    name: "team",
    key_rule: Some(KeyRule {
        variable: "SCRUBJAY_TEAM_KEY",
        alias: "NEURALSCAPE_API_KEY",
        notice: ("x-neuralscape-deprecation", "The shared key acts for any user: use user tokens"),
    }),
    probes: health::router,
    tools: &tools::SET,
    routes: rest::router,
    refuse: fault::refuse,
};

/// One request, to a tool or a route: whom it acts for, and the rest of what it says.
struct Call {
    actor: Actor,
    input: Input,
}

impl Call {
    async fn new(caller: Caller, mut input: Input) -> Result<Self> {
        let actor = caller.act_for(input.id("user_id")?).await?;
        Ok(Self { actor, input })
    }
}
