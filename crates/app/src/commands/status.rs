//! `scrubjay status`.

use anyhow::Result;
use scrubjay_proto::{
    reply,
    v1::{
        EmbedderState, EmbedderStatus, GetStatusRequest, GetStatusResponse, RetryFailedWorkRequest,
    },
};

use crate::{
    connection::ClientArgs,
    output::{self, Format},
    render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// First queue your failed background work again
    #[arg(long)]
    retry: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let clients = args.client.connect().await?;
    if args.retry {
        let queued = reply(clients.ingest().retry_failed_work(RetryFailedWorkRequest {}).await)?;
        output::note(format_args!("Failed steps queued again: {}", queued.count));
    }
    let status = reply(clients.search().get_status(GetStatusRequest {}).await)?;
    let origin = args.client.server.locate().await?.origin().ascii_serialization();
    args.format.print(&status, |status| describe(status, &origin))
}

fn describe(status: &GetStatusResponse, origin: &str) -> String {
    let advice = if status.failed > 0 { " (try again with `scrubjay status --retry`)" } else { "" };
    let mut rows = vec![
        ("server", format!("{origin}, version {}", status.version)),
        ("user", format!("{} in tenant {}", status.user, status.tenant)),
        ("recall", recall_mode(&status.embedder.clone().unwrap_or_default())),
        ("memories", status.memories.to_string()),
        ("pending", status.pending.to_string()),
        ("backup", last_backup(status)),
        ("failed", format!("{}{advice}", status.failed)),
    ];
    let failures = status.failures.iter();
    rows.extend(
        failures.map(|work| ("", format!("{} {}: {}", work.memory_id, work.step, work.reason))),
    );
    render::table(&rows)
}

fn last_backup(status: &GetStatusResponse) -> String {
    const ADVICE: &str = "make one with `scrubjay backup create`";
    match render::day(status.last_backup_at) {
        None => format!("warning: there is none; {ADVICE}"),
        Some(day) if status.backup_is_stale => {
            format!("warning: the newest, of {day}, is over seven days old; {ADVICE}")
        }
        Some(day) => day,
    }
}

pub(super) fn recall_mode(embedder: &EmbedderStatus) -> String {
    match embedder.state() {
        EmbedderState::Ready => format!("by meaning ({}) and by keyword", embedder.model),
        EmbedderState::Off => "on keywords alone: the embedder is turned off".to_owned(),
        EmbedderState::Unavailable | EmbedderState::Unspecified => {
            format!("on keywords alone until the embedder is ready: {}", embedder.detail)
        }
    }
}
