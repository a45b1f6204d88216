//! Moving a task through its statuses.

use itertools::Itertools as _;
use scrubjay_core::{
    Error, Principal, Result,
    task::{Task, TaskStatus},
};
use scrubjay_proto::{
    convert::Enumeration as _,
    v1::{TransitionTaskRequest, TransitionTaskResponse},
};
use serde_json::json;

use crate::{
    Board,
    change::{Change, conflict},
    input, wire,
};

/// A move, as the log records it.
pub(crate) struct Move {
    pub(crate) to: TaskStatus,
    pub(crate) actor: String,
    pub(crate) reason: String,
    pub(crate) evidence: String,
}

impl Board {
    pub(crate) async fn transition(
        &self,
        caller: Principal,
        request: TransitionTaskRequest,
    ) -> Result<TransitionTaskResponse> {
        let to = TaskStatus::read("status", request.status)?;
        let expected = TaskStatus::read("expected_status", request.expected_status)?;
        let step = Move {
            to: to.ok_or_else(|| Error::invalid("status is required"))?,
            actor: input::actor(&request.actor, &caller.user)?,
            reason: input::text("reason", request.reason)?,
            evidence: input::text("evidence", request.evidence)?,
        };
        let mut change = self.begin(caller).await?;
        let mut task = change.held_task(&request.id, request.expected_version).await?;
        if let Some(expected) = expected.filter(|&expected| expected != task.status) {
            return Err(conflict(
                "status_mismatch",
                format!("expected {expected}, found {}", task.status),
            ));
        }
        let event_id = change.make(&mut task, step).await?;
        if request.release_locks {
            change.writer.release_locks(&task.id, None, change.now).await?;
        }
        change
            .commit(TransitionTaskResponse {
                task: Some(wire::task(task)),
                event_id,
                redactions: Vec::new(),
            })
            .await
    }
}

impl Change {
    /// Makes a move if it is allowed, saves the task, and returns the id of the entry in its log.
    pub(crate) async fn make(&mut self, task: &mut Task, step: Move) -> Result<String> {
        let (from, Move { to, actor, reason, evidence }) = (task.status, step);
        if !from.may_become(to) {
            return Err(conflict(
                "invalid_transition",
                format!("a task cannot go from {from} to {to}"),
            ));
        }
        if to != TaskStatus::InProgress {
            task.lease_expires_at = None;
        } else if from != to {
            self.check_dependencies(task).await?;
        }
        task.status = to;
        task.version = task.version.saturating_add(1);
        task.retry_count = task.retry_count.saturating_add((to == TaskStatus::Blocked).into());
        task.updated_at = self.now;
        self.writer.update_task(task).await?;
        let payload = json!({
            "from_state": from.to_string(),
            "to_state": to.to_string(),
            "reason": reason,
            "evidence": evidence,
        });
        Ok(self.log(task, "state_transition", &actor, payload.to_string()).await?.id)
    }

    pub(crate) async fn check_dependencies(&mut self, task: &Task) -> Result<()> {
        let unmet = self.writer.unmet_dependencies(&task.id).await?;
        if unmet.is_empty() {
            return Ok(());
        }
        let message = format!("the task waits for {}", unmet.iter().take(10).join(", "));
        Err(conflict("dependencies_not_done", message))
    }
}
