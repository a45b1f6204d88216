//! `scrubjay consolidate`.

use std::time::Duration;

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::RunId;
use scrubjay_proto::{
    reply,
    v1::{
        Action, GetRunRequest, ListActionsRequest, ListRunsRequest, Run, StartRunRequest,
        UndoRunRequest,
    },
};
use tokio::time::sleep;

use super::pages::Paging;
use crate::{connection::ClientArgs, output::Format, render};

const POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Change nothing, and say what would be done
    #[arg(long)]
    dry_run: bool,
    /// Cover what fades or has expired in the whole tenant; admins only
    #[arg(long)]
    tenant: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List runs, or what one of them did
    Log {
        run: Option<RunId>,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Take back what a run did to your memories
    Undo {
        run: RunId,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        client: ClientArgs,
    },
}

pub(crate) async fn run(args: Args) -> Result<()> {
    match args.command {
        None => start(args).await,
        Some(Command::Log { run, paging, client }) => log(run, paging, client).await,
        Some(Command::Undo { run, format, client }) => {
            let undone = client
                .connect()
                .await?
                .consolidator()
                .undo_run(UndoRunRequest { id: run.to_string() })
                .await;
            format.print(&reply(undone)?, summary)
        }
    }
}

async fn start(Args { dry_run, tenant, format, client, .. }: Args) -> Result<()> {
    let mut consolidator = client.connect().await?.consolidator();
    let mut run = reply(consolidator.start_run(StartRunRequest { own: !tenant, dry_run }).await)?;
    while run.finished_at.is_none() && !dry_run {
        sleep(POLL).await;
        run = reply(consolidator.get_run(GetRunRequest { id: run.id }).await)?;
    }
    format.print(&run, |run| run.actions.iter().map(action).chain([summary(run)]).join("\n"))
}

async fn log(run: Option<RunId>, paging: Paging, client: ClientArgs) -> Result<()> {
    let mut consolidator = client.connect().await?.consolidator();
    let Some(run) = run else {
        let fetch = async |page_size, page_token| {
            consolidator.list_runs(ListRunsRequest { page_size, page_token }).await
        };
        return paging.print(fetch, |page| render::lines(&page.runs, summary, "No runs.")).await;
    };
    let fetch = async |page_size, page_token| {
        let request = ListActionsRequest { id: run.to_string(), page_size, page_token };
        consolidator.list_actions(request).await
    };
    paging
        .print(fetch, |page| {
            render::lines(&page.actions, action, "It did nothing to your memories.")
        })
        .await
}

fn summary(run: &Run) -> String {
    let Run { purged, promoted, archived, merged, flagged, undone, .. } = *run;
    let counts = [
        (purged, "purged"),
        (promoted, "promoted"),
        (archived, "archived"),
        (merged, "merged"),
        (flagged, "flagged"),
        (undone, "undone"),
    ];
    let counts = Vec::from_iter(counts.into_iter().filter(|&(count, _)| count > 0));
    let counts = if counts.is_empty() {
        "nothing to do".to_owned()
    } else {
        counts.iter().map(|(count, verb)| format!("{count} {verb}")).join(", ")
    };
    let heading = match run.dry_run {
        true => "Dry run".to_owned(),
        false => format!("{}  {}", run.id, render::day(run.started_at).unwrap_or_default()),
    };
    format!("{heading}: {counts}{}", if run.finished_at.is_none() { " (unfinished)" } else { "" })
}

fn action(action: &Action) -> String {
    let Action { memory_id, other_id, to_type, reason, .. } = action;
    let subject =
        [memory_id, other_id, to_type].into_iter().filter(|part| !part.is_empty()).join(" ");
    let undone = if action.undone_at.is_some() { " (undone)" } else { "" };
    format!("{} {subject}: {reason}{undone}", render::word(action.kind()))
}
