//! Jobs, and how they stand.

mod worker;

use scrubjay_core::{
    Error, ErrorKind, JobId, Principal, Result, Role, bus::Step, limits, page::Page, time,
};
use scrubjay_proto::{
    convert::{self, timestamp},
    v1::{
        self, GetJobRequest, JobKind, JobState, ListJobsRequest, ListJobsResponse, RetryJobRequest,
    },
};
use scrubjay_runtime::trace;
use scrubjay_store::{Durability, JobRole, JobStanding};
use serde::{Deserialize, Serialize};

pub(crate) use self::worker::{run_each, start_workers};
use crate::{Ingest, extraction, knowledge};

const REJECTIONS_KEPT: usize = 20;

pub(crate) type Job = scrubjay_store::Job<Progress>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) task: Task,
    pub(crate) done: i32,
    pub(crate) total: i32,
    pub(crate) stored: i32,
    pub(crate) tokens: i32,
    rejected: i32,
    rejections: Vec<String>,
}

/// What a job is to do, and how far it has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Task {
    Extraction(extraction::Task),
    /// Extraction was asked for, and there was no model.
    NoExtraction,
    Crawl(knowledge::Task),
}

impl Task {
    fn step(&self) -> Step {
        match self {
            Self::Extraction(_) | Self::NoExtraction => Step::Job,
            Self::Crawl(_) => Step::Crawl,
        }
    }
}

impl Progress {
    pub(crate) fn new(task: Task) -> Self {
        Self { task, done: 0, total: 1, stored: 0, tokens: 0, rejected: 0, rejections: Vec::new() }
    }

    pub(crate) fn reject(&mut self, reason: String) {
        self.rejected += 1;
        self.rejections.extend((self.rejections.len() < REJECTIONS_KEPT).then_some(reason));
    }
}

impl Ingest {
    pub(crate) async fn job(&self, caller: Principal, request: GetJobRequest) -> Result<v1::Job> {
        self.describe_job(&caller, request.id.parse()?).await
    }

    pub(crate) async fn jobs(
        &self,
        caller: Principal,
        request: ListJobsRequest,
    ) -> Result<ListJobsResponse> {
        let page =
            Page::new(request.page_size, &request.page_token, &("jobs", request.unfinished))?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut jobs: Vec<Job> = reader
            .jobs(&caller.user, request.unfinished, page.after, page.fetch_size(), time::now())
            .await?;
        let next_page_token = page.cut(&mut jobs, |job| job.id, |_| size_of::<Job>())?;
        Ok(ListJobsResponse { jobs: jobs.into_iter().map(to_wire).collect(), next_page_token })
    }

    pub(crate) async fn requeue(
        &self,
        caller: Principal,
        request: RetryJobRequest,
    ) -> Result<v1::Job> {
        caller.require(Role::Writer)?;
        let (id, now) = (request.id.parse()?, time::now());
        let mut writer = self.store.write_as(&caller, Durability::Synced).await?;
        let job: Job = writer.job(&caller.user, id, now).await?.ok_or_else(|| no_such_job(id))?;
        match job.standing {
            JobStanding::Failed(_) => {
                writer.queue_job(job.progress.task.step(), &job, trace::current(), now).await?
            }
            JobStanding::Queued(_) | JobStanding::Running => {}
            JobStanding::Finished(_) => {
                return Err(Error::new(ErrorKind::Conflict, format!("job {id} has finished"))
                    .because("job_finished"));
            }
        }
        self.relay.commit(writer).await?;
        self.describe_job(&caller, id).await
    }

    pub(crate) async fn describe_job(&self, caller: &Principal, id: JobId) -> Result<v1::Job> {
        let (mut reader, now) = (self.store.read(&caller.tenant).await?, time::now());
        let job = reader.job(&caller.user, id, now).await?.ok_or_else(|| no_such_job(id))?;
        let mut ids = reader.job_memories(id, JobRole::Result).await?;
        ids.truncate(limits::PAGE_SIZE);
        let mut found = reader.get_many(caller, &ids, now).await?;
        let memories = ids.iter().filter_map(|id| found.remove(id)).collect();
        Ok(v1::Job { memories: convert::memories(memories, now), ..to_wire(job) })
    }
}

fn no_such_job(id: JobId) -> Error {
    Error::new(ErrorKind::NotFound, format!("no job has the id {id}"))
}

fn to_wire(job: Job) -> v1::Job {
    let Progress { task, done, total, stored, tokens, rejected, rejections } = job.progress;
    let kind = match task {
        Task::Extraction(_) | Task::NoExtraction => JobKind::Extraction,
        Task::Crawl(_) => JobKind::Crawl,
    };
    let (state, reason) = match (&job.standing, task) {
        (JobStanding::Queued(reason), _) => (JobState::Queued, reason.clone().unwrap_or_default()),
        (JobStanding::Running, _) => (JobState::Running, String::new()),
        (JobStanding::Failed(reason), _) => (JobState::Failed, reason.clone()),
        (_, Task::NoExtraction) => (
            JobState::Completed,
            "there is no language model, so the text is stored as it is".to_owned(),
        ),
        (_, Task::Crawl(_)) if done < total => (JobState::Partial, "it was stopped".to_owned()),
        (_, Task::Crawl(_)) if rejected > 0 => {
            (JobState::Partial, format!("{rejected} of the pages could not be read"))
        }
        _ if rejected > 0 => {
            (JobState::Partial, format!("{rejected} of the model's answers could not be used"))
        }
        _ => (JobState::Completed, String::new()),
    };
    v1::Job {
        id: job.id.to_string(),
        kind: kind.into(),
        state: state.into(),
        reason,
        done,
        total,
        stored,
        rejected,
        rejections,
        memories: Vec::new(),
        tokens,
        created_at: Some(timestamp(job.created_at)),
        finished_at: match job.standing {
            JobStanding::Finished(time) => Some(timestamp(time)),
            _ => None,
        },
    }
}
