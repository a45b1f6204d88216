//! A write as a task to poll. A record is its own task, and a conversation's is its job.

use std::time::Duration;

use scrubjay_core::{Error, ErrorKind};
use scrubjay_proto::{
    reply,
    v1::{GetJobRequest, Job, JobState, Memory},
};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{Call, browse, fault::Result, record, value};
use crate::{caller::Actor, profiles::if_known};

/// Short of the two minutes that any request is allowed, so that the client hears how it stands.
const PATIENCE: Duration = Duration::from_secs(110);
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Task {
    pub(super) id: String,
    progress: Progress,
}

#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Progress {
    Queued,
    Processing,
    Completed(Vec<Memory>),
    Failed(String),
}

impl From<Job> for Task {
    fn from(job: Job) -> Self {
        let progress = match job.state() {
            JobState::Unspecified | JobState::Queued => Progress::Queued,
            JobState::Running => Progress::Processing,
            JobState::Completed | JobState::Partial => Progress::Completed(job.memories),
            JobState::Failed => Progress::Failed(job.reason),
        };
        Self { id: job.id, progress }
    }
}

impl Task {
    pub(super) fn stored(memory: Memory) -> Self {
        Self { id: memory.id.clone(), progress: Progress::Completed(vec![memory]) }
    }

    /// The task once it has ended, or as it stands when patience runs out.
    pub(super) async fn awaited(mut self, actor: &Actor) -> Result<Self> {
        let (deadline, mut pause) = (Instant::now() + PATIENCE, FIRST_PAUSE);
        while matches!(self.progress, Progress::Queued | Progress::Processing)
            && Instant::now() < deadline
        {
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
            self = job(actor, self.id).await?;
        }
        Ok(self)
    }

    pub(super) fn receipt(&self) -> Value {
        json!({"status": "accepted", "task_id": self.id})
    }

    pub(super) fn report(&self, actor: &Actor) -> Value {
        let (result, error) = match &self.progress {
            Progress::Completed(memories) => {
                let records = memories.iter().map(|memory| record::of(actor, memory, None));
                (Some(json!({"memories": record::without_nulls(records.collect())})), None)
            }
            Progress::Failed(reason) => (None, Some(reason)),
            Progress::Queued | Progress::Processing => (None, None),
        };
        let status = <&str>::from(&self.progress);
        json!({"task_id": self.id, "status": status, "result": result, "error": error})
    }
}

pub(super) async fn status(Call { actor, mut input }: Call) -> Result<Value> {
    let id = input.required("task_id", value::string)?;
    let task = match if_known(job(&actor, id.clone()).await)? {
        Some(job) => Some(job),
        None => {
            let memory = browse::load(&actor, id).await;
            // A teammate may read a shared record, but the write was not theirs.
            if_known(memory)?.filter(|memory| actor.is(&memory.owner)).map(Task::stored)
        }
    };
    Ok(task.ok_or_else(|| Error::new(ErrorKind::NotFound, "Task not found"))?.report(&actor))
}

async fn job(actor: &Actor, id: String) -> Result<Task, Error> {
    reply(actor.clients.jobs().get_job(GetJobRequest { id }).await).map(Task::from)
}
