//! A batch's request for extraction, and the job that it gives.

use jiff::Timestamp;
use scrubjay_core::{Body, Category, Error, JobId, Kind, Memory, Result, Visibility, bus::Step};
use scrubjay_proto::{
    convert::Enumeration as _,
    v1::{ExtractFrom, Extraction},
};
use scrubjay_store::{JobRole, JobStanding, Writer};
use serde::{Deserialize, Serialize};

use super::Task;
use crate::jobs::{self, Job, Progress};

pub(crate) struct Order {
    only_messages: bool,
    /// Nothing when there is no model.
    placement: Option<Placement>,
}

/// Where the caller wants the facts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Placement {
    visibility: Option<Visibility>,
    by_category: bool,
}

impl Order {
    pub(crate) fn read(given: Option<Extraction>, has_model: bool) -> Result<Option<Self>> {
        let Some(Extraction { from, visibility, place_by_category }) =
            given.or(has_model.then(Extraction::default))
        else {
            return Ok(None);
        };
        let visibility = Visibility::read("extraction.visibility", visibility)?;
        let placement =
            has_model.then_some(Placement { visibility, by_category: place_by_category });
        match ExtractFrom::try_from(from) {
            Ok(ExtractFrom::Nothing) => Ok(None),
            Ok(from) => Ok(Some(Self { only_messages: from != ExtractFrom::All, placement })),
            Err(_) => Err(Error::invalid(format!("extraction.from has no value numbered {from}"))),
        }
    }

    /// Queues a job for those of a batch's memories that no job has read. If all have been, it gives
    /// the last such job, and a failed one is queued again.
    pub(crate) async fn place(
        &self,
        writer: &mut Writer,
        memories: &[Memory],
        trace: &str,
        now: Timestamp,
    ) -> Result<Option<JobId>> {
        let wanted = memories
            .iter()
            .filter(|memory| !self.only_messages || memory.body.kind == Kind::Message);
        let mut ids = Vec::from_iter(wanted.map(|memory| memory.id));
        let Some(owner) = memories.first().map(|memory| &memory.owner).filter(|_| !ids.is_empty())
        else {
            return Ok(None);
        };
        let new = |task, standing| Job {
            id: JobId::generate(),
            owner: owner.clone(),
            created_at: now,
            standing,
            progress: Progress::new(task),
        };
        let Some(placement) = self.placement else {
            let mut job = new(jobs::Task::NoExtraction, JobStanding::Finished(now));
            (job.progress.done, job.progress.stored) =
                (1, ids.len().try_into().map_err(Error::internal)?);
            writer.save_job(&job).await?;
            writer.add_to_job(job.id, JobRole::Result, &ids).await?;
            return Ok(Some(job.id));
        };

        let read = writer.jobs_reading(&ids).await?;
        let mut earlier = Vec::from_iter(read.iter().map(|&(_, job)| job));
        earlier.sort_unstable();
        earlier.dedup();
        for &id in &earlier {
            let job: Option<Job> = writer.job(owner, id, now).await?;
            if let Some(job) = job.filter(|job| matches!(job.standing, JobStanding::Failed(_))) {
                writer.queue_job(Step::Job, &job, trace.to_owned(), now).await?;
            }
        }
        ids.retain(|id| read.iter().all(|(source, _)| source != id));
        if ids.is_empty() {
            return Ok(earlier.pop());
        }
        let job = new(
            jobs::Task::Extraction(Task { placement, read_to: None }),
            JobStanding::Queued(None),
        );
        writer.save_job(&job).await?;
        writer.add_to_job(job.id, JobRole::Source, &ids).await?;
        writer.queue_job(Step::Job, &job, trace.to_owned(), now).await?;
        Ok(Some(job.id))
    }
}

impl Placement {
    /// Whether any fact drawn from `source` can end up shared.
    pub(super) fn may_share(self, source: &Body) -> bool {
        let unless_given = if self.by_category { Visibility::Shared } else { source.visibility };
        self.visibility.unwrap_or(unless_given) == Visibility::Shared
    }

    /// A fact that more can read than its source takes none of the source's labels.
    pub(super) fn place(self, fact: &mut Body, source: &Body, category: Option<Category>) {
        let category = category.filter(|_| self.by_category);
        fact.visibility =
            self.visibility.or(category.map(Category::visibility)).unwrap_or(source.visibility);
        fact.project =
            source.project.clone().filter(|_| !category.is_some_and(Category::is_personal));
        if (source.visibility, fact.visibility) == (Visibility::Private, Visibility::Shared) {
            (fact.tags, fact.metadata, fact.source.uri) = Default::default();
        }
    }
}
