//! `scrubjay list`.

use anyhow::Result;
use scrubjay_core::{CommitmentStatus, State};
use scrubjay_proto::v1::ListMemoriesRequest;

use super::{
    fields::{Filters, choice, label, or_empty},
    pages::Paging,
};
use crate::{connection::ClientArgs, render};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    filters: Filters,
    /// Only this thread
    #[arg(long, value_parser = label())]
    thread: Option<String>,
    /// Only these states [default: active]
    #[arg(long = "state", value_name = "STATE", value_delimiter = ',', value_parser = choice::<State>())]
    states: Vec<i32>,
    /// Only memories with all of these words
    #[arg(long, value_name = "WORDS", value_parser = label())]
    search: Option<String>,
    /// Only memories with this in the name of one of their people
    #[arg(long, value_name = "NAME", value_parser = label())]
    person: Option<String>,
    /// Only commitments that stand so
    #[arg(long = "status", value_name = "STATUS", value_delimiter = ',', value_parser = choice::<CommitmentStatus>())]
    statuses: Vec<i32>,
    /// Only commitments that are overdue
    #[arg(long)]
    overdue: bool,
    /// Only memories at least this important
    #[arg(long, value_name = "FRACTION")]
    min_importance: Option<f64>,
    /// Only memories at most this important
    #[arg(long, value_name = "FRACTION")]
    max_importance: Option<f64>,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let mut search = args.client.connect().await?.search();
    let request = ListMemoriesRequest {
        thread: or_empty(args.thread),
        states: args.states,
        text: or_empty(args.search),
        person: or_empty(args.person),
        statuses: args.statuses,
        overdue: args.overdue,
        min_importance: args.min_importance,
        max_importance: args.max_importance,
        ..args.filters.into()
    };
    let fetch = async |page_size, page_token| {
        let request = ListMemoriesRequest { page_size, page_token, ..request.clone() };
        search.list_memories(request).await
    };
    args.paging.print(fetch, |page| render::openings(&page.memories, "No memories.")).await
}
