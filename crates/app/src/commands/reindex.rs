//! `scrubjay reindex`.

use std::time::Duration;

use anyhow::{Result, ensure};
use scrubjay_proto::{
    reply,
    v1::{GetReindexRequest, StartReindexRequest},
};

use crate::{
    connection::ClientArgs,
    output::{self, Format},
};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Return once the work is queued
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let mut search = args.client.connect().await?.search();
    let mut left = reply(search.start_reindex(StartReindexRequest {}).await)?;
    let mut fewest = i32::MAX;
    while left.pending > 0 && !args.no_wait {
        // A line for each tenth that is gone keeps a long rebuild's output short.
        if left.pending < fewest - fewest / 10 {
            fewest = left.pending;
            output::note(format_args!("Memories to go: {fewest}"));
        }
        tokio::time::sleep(POLL_INTERVAL).await;
        left = reply(search.get_reindex(GetReindexRequest {}).await)?;
    }
    args.format.print(&left, |left| match (left.pending, left.failed) {
        (0, 0) => "The index is rebuilt.".to_owned(),
        (pending, failed) => format!("Memories to go: {pending}. Failed: {failed}."),
    })?;
    ensure!(left.failed == 0, "some memories were not indexed: the server's log has the cause");
    Ok(())
}
