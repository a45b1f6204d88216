//! `scrubjay show`.

use anyhow::Result;
use scrubjay_core::{MemoryId, graph::Relation};
use scrubjay_proto::{
    reply,
    v1::{
        GetMemoryRequest, LinkedMemory, ListLinksRequest, ListMemoryVersionsRequest,
        ListRelatedRequest, Memory, Related,
    },
};

use super::{
    fields::{choice, positive},
    pages,
};
use crate::{connection::ClientArgs, output::Format, render};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memory's id
    id: MemoryId,
    /// Show each of its versions, newest first
    #[arg(long, conflicts_with = "related")]
    versions: bool,
    /// Show the memories linked to it, nearest first
    #[arg(long)]
    related: bool,
    /// Show each of its links
    #[arg(long, conflicts_with_all = ["related", "versions"])]
    links: bool,
    /// Follow only these relations
    #[arg(long = "relation", requires = "related", value_name = "RELATION", value_delimiter = ',', value_parser = choice::<Relation>())]
    relations: Vec<i32>,
    /// How many links to follow, up to 10
    #[arg(long, requires = "related", default_value_t = 1, value_parser = positive())]
    depth: i32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let clients = args.client.connect().await?;
    let id = args.id.to_string();
    if args.versions {
        let page = pages::all(async |page_token| {
            let request = ListMemoryVersionsRequest { id: id.clone(), page_size: 0, page_token };
            clients.search().list_memory_versions(request).await
        });
        args.format.print(&page.await?, |page| {
            render::entries(page.versions.iter().map(version), "No versions.")
        })
    } else if args.related {
        let page = pages::all(async |page_token| {
            let request = ListRelatedRequest {
                id: id.clone(),
                depth: args.depth,
                relations: args.relations.clone(),
                page_token,
                ..Default::default()
            };
            clients.graph().list_related(request).await
        });
        args.format.print(&page.await?, |page| {
            render::entries(page.related.iter().filter_map(neighbour), "Nothing is linked to it.")
        })
    } else if args.links {
        let page = pages::all(async |page_token| {
            let request = ListLinksRequest { id: id.clone(), page_size: 0, page_token };
            clients.graph().list_links(request).await
        });
        args.format.print(&page.await?, |page| {
            render::entries(page.links.iter().filter_map(linked), "It has no links.")
        })
    } else {
        let memory = reply(clients.search().get_memory(GetMemoryRequest { id }).await)?;
        args.format.print(&memory, render::in_full)
    }
}

fn version(memory: &Memory) -> String {
    let written = memory.updated_at.map(|time| format!(" of {time}")).unwrap_or_default();
    render::entry(memory, &format!("version {}{written}", memory.version), render::WHOLE)
}

fn neighbour(related: &Related) -> Option<String> {
    let remark = format!("depth {}  strength {:.2}", related.depth, related.strength);
    Some(render::entry(related.memory.as_ref()?, &remark, render::OPENING_CHARS))
}

fn linked(LinkedMemory { link, memory }: &LinkedMemory) -> Option<String> {
    let (link, memory) = (link.as_ref()?, memory.as_ref()?);
    let direction = if link.source_id == memory.id { "incoming" } else { "outgoing" };
    let remark =
        format!("{direction} {}  strength {:.2}", render::word(link.relation()), link.strength);
    Some(render::entry(memory, &remark, render::OPENING_CHARS))
}
