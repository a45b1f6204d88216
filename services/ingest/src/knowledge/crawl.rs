//! A crawl's state in SQL. Each page is one transaction, so a crawl can stop anywhere and go on.

use std::ops::Range;

use itertools::Itertools as _;
use scrubjay_core::{Body, Digest, Error, ErrorKind, JobId, Principal, Result, bus::Step, time};
use scrubjay_privacy::redact;
use scrubjay_proto::convert;
use scrubjay_runtime::trace;
use scrubjay_store::{
    JobStanding, Reader,
    knowledge::{Base, Outcome, Stop, Visit},
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::filing;
use crate::{
    changes::Changes,
    jobs::{self, Job, Progress},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Task {
    base: Uuid,
    pub(super) purpose: Purpose,
    /// A page or a sitemap failed, so the pages that only it leads to were not looked for.
    pub(super) has_gaps: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Purpose {
    /// Files each page as it comes, so that embedding starts at once.
    Learn,
    /// Stages the pages, and files them together at the end.
    Refresh,
}

/// A crawl that has not ended. Its next page is the one at the place `job.progress.done`.
pub(super) struct Crawl {
    pub(super) job: Job,
    pub(super) task: Task,
    pub(super) base: Base,
}

/// What a page holds.
pub(super) struct Harvest {
    pub(super) bodies: Vec<Body>,
    pub(super) links: Vec<String>,
    pub(super) has_gaps: bool,
}

impl Crawl {
    pub(super) async fn load(
        reader: &mut Reader,
        owner: &Principal,
        id: JobId,
    ) -> Result<Option<Self>> {
        let Some(job): Option<Job> = reader.job(&owner.user, id, time::now()).await? else {
            return Ok(None);
        };
        let jobs::Task::Crawl(task) = job.progress.task else { return Ok(None) };
        let base = reader.base(owner, task.base).await?.filter(|base| base.job == Some(id));
        Ok(base.map(|base| Self { job, task, base }))
    }

    pub(super) async fn record(
        mut self,
        changes: &mut Changes,
        stop: &Stop,
        fetched: Result<Harvest>,
    ) -> Result<()> {
        let visit = match fetched {
            Ok(Harvest { bodies, links, has_gaps }) => {
                self.task.has_gaps |= has_gaps;
                self.follow(changes, stop, links).await?;
                self.keep(changes, stop, bodies).await?
            }
            Err(error) => {
                let is_gone = error.kind == ErrorKind::NotFound;
                self.task.has_gaps |= !is_gone;
                self.job.progress.reject(blame(stop, &error));
                self.without_text(stop, if is_gone { Outcome::Dropped } else { Outcome::Failed })
            }
        };
        changes.writer.record_visit(self.base.id, stop.place, visit).await?;
        self.job.progress.done += 1;
        self.job.progress.task = jobs::Task::Crawl(self.task);
        changes.writer.save_job(&self.job).await
    }

    async fn keep(
        &mut self,
        changes: &mut Changes,
        stop: &Stop,
        bodies: Vec<Body>,
    ) -> Result<Visit> {
        // One page often has several addresses, such as `/` and `/index.html`.
        let text_digest = Digest::of(bodies.iter().map(|body| &body.content));
        if bodies.is_empty() || changes.writer.has_read(self.base.id, text_digest).await? {
            return Ok(self.without_text(stop, Outcome::Dropped));
        }
        self.job.progress.stored += convert::count(bodies.len());
        let thread = bodies[0].thread.clone();
        let staged = match self.task.purpose {
            Purpose::Learn => changes.file(bodies).await.map(|_| None)?,
            Purpose::Refresh => Some(serde_json::to_string(&bodies).map_err(Error::internal)?),
        };
        Ok(Visit { outcome: Outcome::Read, thread, text_digest: Some(text_digest), staged })
    }

    fn without_text(&self, stop: &Stop, outcome: Outcome) -> Visit {
        let thread = filing::thread(&self.base, &stop.url);
        Visit { outcome, thread, text_digest: None, staged: None }
    }

    async fn follow(
        &mut self,
        changes: &mut Changes,
        from: &Stop,
        links: Vec<String>,
    ) -> Result<()> {
        let (writer, origin) = (&mut changes.writer, from.origin);
        let links = writer.unfound(self.base.id, links).await?;
        let Some(limit) = self.base.origins[origin].page_limit.filter(|_| !links.is_empty()) else {
            return Ok(());
        };
        let room = limit.saturating_sub(writer.count_stops(self.base.id, origin).await?);
        let stop = |(place, url)| Stop { place, url, origin, depth: from.depth + 1 };
        let stops = (self.job.progress.total..).zip(links).take(room).map(stop).collect_vec();
        self.job.progress.total += convert::count(stops.len());
        writer.add_stops(self.base.id, stops).await
    }
}

/// Says what went wrong with a page, and names it once.
pub(super) fn blame(stop: &Stop, error: &Error) -> String {
    let blame = match error.message.contains(&stop.url) {
        true => error.to_string(),
        false => format!("{}: {error}", stop.url),
    };
    // It may name where a redirect led.
    redact(&blame).text.into_owned()
}

impl Changes {
    /// Queues a crawl of some of the base's origins, in place of one that has failed.
    pub(super) async fn begin_crawl(
        &mut self,
        base: &mut Base,
        origins: Range<usize>,
        purpose: Purpose,
    ) -> Result<JobId> {
        if let Some(Job { id, standing: JobStanding::Queued(_) | JobStanding::Running, .. }) =
            self.job_of(base).await?
        {
            let message =
                format!("the knowledge base {:?} is being crawled by job {id}", base.name);
            return Err(Error::new(ErrorKind::Conflict, message).because("crawl_under_way"));
        }
        self.end_crawl(base).await?;

        let mut progress =
            Progress::new(jobs::Task::Crawl(Task { base: base.id, purpose, has_gaps: false }));
        progress.total = convert::count(origins.len());
        let job = Job {
            id: JobId::generate(),
            owner: base.owner.clone(),
            created_at: self.now,
            standing: JobStanding::Queued(None),
            progress,
        };
        base.job = Some(job.id);
        self.writer.save_base(base).await?;
        let stop = |(place, origin): (i32, usize)| Stop {
            place,
            url: base.origins[origin].url.clone(),
            origin,
            depth: 0,
        };
        self.writer.add_stops(base.id, (0..).zip(origins).map(stop).collect()).await?;
        self.writer.save_job(&job).await?;
        self.writer.queue_job(Step::Crawl, &job, trace::current(), self.now).await?;
        Ok(job.id)
    }

    /// Ends the base's crawl, if it has one, wherever that has come to.
    pub(crate) async fn end_crawl(&mut self, base: &mut Base) -> Result<()> {
        let Some(mut job) = self.job_of(base).await? else { return Ok(()) };
        if let JobStanding::Failed(_) = job.standing {
            // Its work is parked, and leaves the outbox once a worker finds nothing to do.
            self.writer.queue_job(Step::Crawl, &job, trace::current(), self.now).await?;
        }
        (job.standing, base.job) = (JobStanding::Finished(self.now), None);
        self.writer.save_job(&job).await?;
        self.writer.clear_frontier(base.id).await?;
        self.writer.save_base(base).await
    }

    async fn job_of(&mut self, base: &Base) -> Result<Option<Job>> {
        let Some(id) = base.job else { return Ok(None) };
        self.writer.job(&base.owner, id, self.now).await
    }
}
