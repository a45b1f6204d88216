//! `scrubjay conflicts`.

use anyhow::Result;
use scrubjay_core::{MemoryId, ProjectId};
use scrubjay_proto::{
    reply,
    v1::{Keep, ListConflictsRequest, SettleConflictRequest},
};

use super::{fields::or_empty, pages::Paging};
use crate::{connection::ClientArgs, output::Format, render};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Only this project and memories with none
    #[arg(long, short)]
    project: Option<ProjectId>,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    client: ClientArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Say which of two memories holds; `--keep both` also undoes a supersession
    Settle {
        older: MemoryId,
        newer: MemoryId,
        #[arg(long, ignore_case = true)]
        keep: Side,
        /// Also give the one that is kept the other's tags and sources
        #[arg(long)]
        merge: bool,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        client: ClientArgs,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    Newer,
    Older,
    Both,
    /// Take a verdict back
    Undecided,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let Some(Command::Settle { older, newer, keep, merge, format, client }) = args.command else {
        let (mut graph, project) = (args.client.connect().await?.graph(), or_empty(args.project));
        let fetch = async |page_size, page_token| {
            let request = ListConflictsRequest { page_size, page_token, project: project.clone() };
            graph.list_conflicts(request).await
        };
        return args
            .paging
            .print(fetch, |page| {
                render::entries(page.conflicts.iter().map(render::graph::conflict), "No conflicts.")
            })
            .await;
    };
    let keep = match keep {
        Side::Newer => Keep::Newer,
        Side::Older => Keep::Older,
        Side::Both => Keep::Both,
        Side::Undecided => Keep::Undecided,
    };
    let request = SettleConflictRequest {
        older_id: older.to_string(),
        newer_id: newer.to_string(),
        keep: keep.into(),
        merge,
    };
    let settled = reply(client.connect().await?.ingest().settle_conflict(request).await)?;
    format.print(&settled, |settled| {
        render::openings(&Vec::from_iter(settled.older.iter().chain(&settled.newer).cloned()), "")
    })
}
