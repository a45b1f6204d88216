//! `scrubjay forget`.

use anyhow::{Result, ensure};
use clap::ArgGroup;
use scrubjay_core::{Error, ErrorKind, MemoryId};
use scrubjay_proto::{
    reply,
    v1::{ForgetMemoriesRequest, ForgetMemoriesResponse, GetMemoryRequest, GetStatusRequest},
};
use scrubjay_runtime::Clients;

use super::fields::{Filters, label, or_empty};
use crate::{connection::ClientArgs, output::Format, render};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("selection").args(["ids", "all"]).conflicts_with_all(["filters", "thread", "below_retrievability"]))]
pub(crate) struct Args {
    /// The memories to forget, at once
    #[arg(value_name = "ID")]
    ids: Vec<MemoryId>,
    /// Select everything you own
    #[arg(long)]
    all: bool,
    /// Archive instead of erasing, so that it can be undone
    #[arg(long)]
    archive: bool,
    /// Forget what the filters or --all select; without this they only preview
    #[arg(long)]
    confirm: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
    /// Only this thread
    #[arg(long, value_parser = label())]
    thread: Option<String>,
    /// Only memories whose retrievability is below this
    #[arg(long, value_name = "FRACTION")]
    below_retrievability: Option<f64>,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let clients = args.client.connect().await?;
    let request = ForgetMemoriesRequest {
        ids: args.ids.iter().map(MemoryId::to_string).collect(),
        thread: or_empty(args.thread),
        all: args.all,
        below_retrievability: args.below_retrievability,
        archive: args.archive,
        confirm: args.confirm || !args.ids.is_empty(),
        ..args.filters.into()
    };
    if !request.ids.is_empty() {
        require_owned(&clients, &request.ids).await?;
    }
    let outcome = reply(clients.ingest().forget_memories(request).await)?;
    args.format.print(&outcome, |outcome| describe(outcome, args.archive))
}

/// To the server ids are one more filter, and a mistyped one would pass in silence.
async fn require_owned(clients: &Clients, ids: &[String]) -> Result<()> {
    let mut search = clients.search();
    let user = reply(search.get_status(GetStatusRequest {}).await)?.user;
    for id in ids {
        let owner = reply(search.get_memory(GetMemoryRequest { id: id.clone() }).await)?.owner;
        let refusal = format!("{id} belongs to {owner}, and only its owner can forget it");
        ensure!(owner == user, Error::new(ErrorKind::PermissionDenied, refusal));
    }
    Ok(())
}

fn describe(outcome: &ForgetMemoriesResponse, archive: bool) -> String {
    let (verb, done) = if archive { ("archive", "Archived") } else { ("erase", "Erased") };
    let count = render::memory_count(outcome.count);
    if outcome.confirmed {
        format!("{done} {count}.")
    } else if outcome.count == 0 {
        "None of your memories match.".to_owned()
    } else {
        let preview = render::openings(&outcome.preview, "");
        format!("{preview}\n\nNothing has changed. Add --confirm to {verb} {count}.")
    }
}
