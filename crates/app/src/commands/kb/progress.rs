//! Showing how far a crawl or an upload has come.

use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use scrubjay_proto::{
    reply,
    v1::{GetJobRequest, Job, JobState},
};
use scrubjay_runtime::Clients;

use crate::output;

const POLL: Duration = Duration::from_millis(200);

/// It shows only on a terminal, and goes when dropped.
pub(super) fn bar(unit: &'static str, total: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?;
    Ok(ProgressBar::new(total)
        .with_style(style)
        .with_message(unit)
        .with_finish(ProgressFinish::AndClear))
}

/// Waits for a crawl, and reports the pages that it left out.
pub(super) async fn follow(clients: &Clients, mut job: Job) -> Result<()> {
    let bar = bar("pages", 1)?;
    while matches!(job.state(), JobState::Queued | JobState::Running) {
        bar.set_length(job.total.unsigned_abs().into());
        bar.set_position(job.done.unsigned_abs().into());
        tokio::time::sleep(POLL).await;
        job = reply(clients.jobs().get_job(GetJobRequest { id: job.id }).await)?;
    }
    drop(bar);
    job.rejections.iter().for_each(output::note);
    match job.state() {
        JobState::Failed => bail!("the crawl failed: {}", job.reason),
        JobState::Partial => output::note(job.reason),
        _ => {}
    }
    Ok(())
}
