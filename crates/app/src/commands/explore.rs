//! `scrubjay explore`.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::MemoryId;
use scrubjay_proto::{
    reply,
    v1::{ExploreRequest, ExploreResponse},
};

use super::fields::{Lens, positive};
use crate::{
    connection::ClientArgs,
    output::{self, Format},
    render::{self, graph},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An entity's name, or a memory's id
    #[arg(required = true)]
    name: Vec<String>,
    /// How many hops to take, up to 3
    #[arg(long, default_value_t = 1, value_parser = positive())]
    depth: i32,
    /// How many of each thing, up to 100
    #[arg(long, short = 'n', default_value_t = 10, value_parser = positive())]
    limit: i32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    lens: Lens,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let mut request = ExploreRequest { depth: args.depth, limit: args.limit, ..args.lens.into() };
    let name = args.name.join(" ");
    let field =
        if name.parse::<MemoryId>().is_ok() { &mut request.id } else { &mut request.entity };
    *field = name;
    let found = reply(args.client.connect().await?.graph().explore(request).await)?;
    args.format.print(&found, describe)?;
    if found.truncated && !args.format.json {
        output::note("\nFor more, raise --limit");
    }
    Ok(())
}

fn describe(found: &ExploreResponse) -> String {
    let sections = [
        ("Facts", render::lines(&found.facts, graph::fact, "")),
        ("Conflicts", render::entries(found.conflicts.iter().map(graph::conflict), "")),
        ("Insights", render::openings(&found.insights, "")),
        ("Documentation", render::openings(&found.documentation, "")),
        ("Memories", render::openings(&found.memories, "")),
        ("History", render::openings(&found.history, "")),
        ("Sources", render::openings(&found.sources, "")),
        ("Neighbours", render::lines(&found.neighbours, graph::neighbour, "")),
    ];
    let sections = sections.into_iter().filter(|(_, text)| !text.is_empty());
    let memory = found.memory.iter().map(|memory| render::entry(memory, "", render::WHOLE));
    let start = found.entity.iter().map(graph::entity).chain(memory);
    start.chain(sections.map(|(heading, text)| format!("{heading}:\n{text}"))).join("\n\n")
}
