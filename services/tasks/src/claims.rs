//! Claiming a task, and keeping the claim.

use scrubjay_core::{
    Error, Principal, Result,
    task::{Task, TaskStatus},
};
use scrubjay_proto::{
    convert::read_optional,
    v1::{ClaimTaskRequest, ClaimTaskResponse, RenewLeaseRequest, RenewLeaseResponse},
};
use scrubjay_store::tasks::TaskFilter;
use serde_json::json;

use crate::{
    Board,
    change::{Change, conflict},
    input,
    transitions::Move,
    wire,
};

impl Board {
    pub(crate) async fn claim(
        &self,
        caller: Principal,
        request: ClaimTaskRequest,
    ) -> Result<ClaimTaskResponse> {
        let actor = input::actor(&request.actor, &caller.user)?;
        let (paths, lease) = (input::paths(&request.paths)?, input::lease(request.lease_seconds)?);
        let mut change = self.begin(caller).await?;
        let now = change.now;
        let filter = TaskFilter {
            id: read_optional("id", &request.id)?,
            project: read_optional("project", &request.project)?,
            ready_at: Some(now),
            ..TaskFilter::default()
        };
        let Some(mut task) = change.writer.oldest_task_for(&change.caller, &actor, &filter).await?
        else {
            return match filter.id {
                Some(_) => Err(change.why_not_ready(&request.id).await?),
                None => Ok(ClaimTaskResponse::default()),
            };
        };
        change.writer.touch("task", [&task.id]);
        if task.has_lapsed(now) {
            change.take_over(&mut task, &actor).await?;
        }
        task.assignee.clone_from(&actor);
        task.lease_expires_at = lease.map(|lease| now + lease);
        let locks = change.lock(&task, paths, task.lease_expires_at).await?;
        let step = Move {
            to: TaskStatus::InProgress,
            actor,
            reason: "claimed".into(),
            evidence: String::new(),
        };
        change.make(&mut task, step).await?;
        change
            .commit(ClaimTaskResponse {
                task: Some(wire::task(task)),
                locks: wire::locks(locks, now),
                redactions: Vec::new(),
            })
            .await
    }

    pub(crate) async fn renew(
        &self,
        caller: Principal,
        request: RenewLeaseRequest,
    ) -> Result<RenewLeaseResponse> {
        let lease = input::lease(request.lease_seconds)?;
        let lease = lease.ok_or_else(|| Error::invalid("lease_seconds is required"))?;
        let mut change = self.begin(caller).await?;
        let mut task = change.held_task(&request.id, request.expected_version).await?;
        let (now, end) = (change.now, change.now + lease);
        change.check_lease(&task)?;
        change.writer.renew_locks(&task.id, now, end).await?;
        let mut locks = change
            .writer
            .locks(&change.caller, Some(&task.id), Some(now), None, usize::MAX)
            .await?;
        locks.retain(|lock| lock.expires_at.is_some());
        if task.lease_expires_at.is_none() && locks.is_empty() {
            return Err(conflict("lease_ended", "the task has no lease, or its lease has ended"));
        }
        task.lease_expires_at = task.lease_expires_at.and(Some(end));
        change.writer.update_task(&task).await?;
        change
            .commit(RenewLeaseResponse {
                task: Some(wire::task(task)),
                locks: wire::locks(locks, now),
            })
            .await
    }
}

impl Change {
    /// A lapsed claim is not revived, since its locks may have gone to others meanwhile.
    pub(crate) fn check_lease(&self, task: &Task) -> Result<()> {
        if task.has_lapsed(self.now) {
            return Err(conflict("lease_ended", "the task's lease has ended: claim it again"));
        }
        Ok(())
    }

    /// Clears away what the last holder left.
    async fn take_over(&mut self, task: &mut Task, actor: &str) -> Result<()> {
        self.writer.release_locks(&task.id, None, self.now).await?;
        task.retry_count = task.retry_count.saturating_add(1);
        let payload = json!({"assignee": task.assignee, "expired_at": task.lease_expires_at});
        self.log(task, "lease_lapsed", actor, payload.to_string()).await.map(drop)
    }

    async fn why_not_ready(&mut self, id: &str) -> Result<Error> {
        let task = self.task(id, None).await?;
        self.check_dependencies(&task).await?;
        let cause = match (task.status, task.assignee.as_str()) {
            (TaskStatus::Todo, "") => "in another project".to_owned(),
            (status, "") => status.to_string(),
            (status, assignee) => format!("{status}, and assigned to {assignee}"),
        };
        Ok(conflict("not_ready", format!("the task cannot be claimed: it is {cause}")))
    }
}
