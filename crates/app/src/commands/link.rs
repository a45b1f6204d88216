//! `scrubjay link` and `scrubjay unlink`.

use anyhow::Result;
use scrubjay_core::{MemoryId, graph::Relation};
use scrubjay_proto::{
    reply,
    v1::{LinkMemoriesRequest, UnlinkMemoriesRequest},
};

use super::fields::choice;
use crate::{connection::ClientArgs, output::Format, render};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// From 0 to 1 [default: 1]
    #[arg(long)]
    strength: Option<f64>,
    #[command(flatten)]
    ends: Ends,
}

#[derive(clap::Args)]
pub(crate) struct Ends {
    /// The memory that the link leads from
    source: MemoryId,
    /// The memory that it leads to
    target: MemoryId,
    /// What the source is to the target
    #[arg(long, short, default_value = "relates_to", value_parser = choice::<Relation>())]
    relation: i32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(Args { strength, ends }: Args) -> Result<()> {
    let Ends { source, target, relation, format, client } = ends;
    let request = LinkMemoriesRequest {
        source_id: source.to_string(),
        target_id: target.to_string(),
        relation,
        strength,
    };
    let link = reply(client.connect().await?.ingest().link_memories(request).await)?;
    format.print(&link, |link| format!("{source} {} {target}", render::word(link.relation())))
}

pub(crate) async fn remove(Ends { source, target, relation, format, client }: Ends) -> Result<()> {
    let request = UnlinkMemoriesRequest {
        source_id: source.to_string(),
        target_id: target.to_string(),
        relation,
    };
    let outcome = reply(client.connect().await?.ingest().unlink_memories(request).await)?;
    format.print(&outcome, |outcome| {
        if outcome.deleted { "Removed." } else { "There was no such link." }.to_owned()
    })
}
