//! The `lifecycle` profile: the tools of Synaptra 2.0.

mod browse;
mod change;
mod fields;
mod shapes;
mod tools;
mod upkeep;

use scrubjay_core::{Error, ErrorKind, Result, text::preview};
use scrubjay_proto::{
    reply,
    v1::{GetMemoryRequest, Memory},
};
use scrubjay_runtime::Clients;

use super::{Profile, if_known};
use crate::problem;

pub(super) static PROFILE: Profile = Profile {
    name: "lifecycle",
    key_rule: None,
    probes: super::plain_health,
    tools: &tools::SET,
    routes: super::Routes::default,
    refuse: problem::refuse,
};

/// The memory with this id, or with this id before it was imported.
async fn find(clients: &Clients, id: &str) -> Result<Option<Memory>> {
    if_known(reply(clients.search().get_memory(GetMemoryRequest { id: id.to_owned() }).await))
}

async fn require(clients: &Clients, id: &str) -> Result<Memory> {
    let missing =
        || Error::new(ErrorKind::NotFound, format!("Memory {} not found", preview(id, 100)));
    find(clients, id).await?.ok_or_else(missing)
}
