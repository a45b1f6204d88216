//! `scrubjay jobs`.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::JobId;
use scrubjay_proto::{
    reply,
    v1::{GetJobRequest, GetUsageRequest, Job, ListJobsRequest, RetryJobRequest, Usage},
};

use super::pages::Paging;
use crate::{connection::ClientArgs, output::Format, render};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Only jobs that are queued, running or failed
    #[arg(long)]
    unfinished: bool,
    #[command(flatten)]
    paging: Paging,
    #[command(flatten)]
    client: ClientArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show a job and what it has stored
    Show(One),
    /// Queue a failed job again
    Retry(One),
    /// Show how many language model tokens your tenant has used
    Usage {
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        client: ClientArgs,
    },
}

#[derive(clap::Args)]
struct One {
    /// The job's id
    id: JobId,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    match args.command {
        None => {
            let (mut jobs, unfinished) = (args.client.connect().await?.jobs(), args.unfinished);
            let fetch = async |page_size, page_token| {
                jobs.list_jobs(ListJobsRequest { page_size, page_token, unfinished }).await
            };
            args.paging.print(fetch, |page| render::lines(&page.jobs, line, "No jobs.")).await
        }
        Some(Command::Show(One { id, format, client })) => {
            let request = GetJobRequest { id: id.to_string() };
            format.print(&reply(client.connect().await?.jobs().get_job(request).await)?, in_full)
        }
        Some(Command::Retry(One { id, format, client })) => {
            let request = RetryJobRequest { id: id.to_string() };
            format.print(&reply(client.connect().await?.jobs().retry_job(request).await)?, line)
        }
        Some(Command::Usage { format, client }) => format.print(
            &reply(client.connect().await?.jobs().get_usage(GetUsageRequest {}).await)?,
            usage,
        ),
    }
}

fn line(job: &Job) -> String {
    let Job { id, done, total, stored, reason, .. } = job;
    let (kind, state) = (render::word(job.kind()), render::word(job.state()));
    format!(
        "{id}  {kind}  {state}  {done}/{total}  {} stored  {reason}",
        render::memory_count(*stored)
    )
    .trim_end()
    .to_owned()
}

fn in_full(job: &Job) -> String {
    let heading = [line(job)]
        .into_iter()
        .chain(job.rejections.iter().map(|reason| format!("    {reason}")))
        .join("\n");
    format!("{heading}\n\n{}", render::openings(&job.memories, "No memories."))
}

fn usage(usage: &Usage) -> String {
    let mut rows = vec![
        ("model", if usage.model.is_empty() { "none".to_owned() } else { usage.model.clone() }),
        (
            "daily budget",
            if usage.daily_budget == 0 {
                "none".to_owned()
            } else {
                format!("{} tokens", usage.daily_budget)
            },
        ),
    ];
    rows.extend(
        usage
            .days
            .iter()
            .map(|day| (day.day.as_str(), format!("{} tokens, {} calls", day.tokens, day.calls))),
    );
    render::table(&rows)
}
