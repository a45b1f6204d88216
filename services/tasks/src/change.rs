//! One call's transaction. Dropping it undoes all that the call has done.

use std::fmt::Display;

use jiff::Timestamp;
use scrubjay_core::{
    Error, ErrorKind, Principal, ProjectId, Result, Role, Visibility,
    task::{Task, TaskId},
    time,
};
use scrubjay_store::{Durability, Reader, Writer};

use crate::Board;

pub(crate) struct Change {
    pub(crate) writer: Writer,
    pub(crate) caller: Principal,
    pub(crate) now: Timestamp,
}

impl Board {
    pub(crate) async fn begin(&self, caller: Principal) -> Result<Change> {
        caller.require(Role::Writer)?;
        let writer = self.store.write_as(&caller, Durability::Synced).await?;
        // The clock is read after the wait for the writer, in which a lease may have ended.
        Ok(Change { writer, caller, now: time::now() })
    }
}

impl Change {
    /// The task that a request names, if it is at the version that the request expects.
    pub(crate) async fn task(&mut self, id: &str, expected_version: Option<i32>) -> Result<Task> {
        let task = find(&mut self.writer, &self.caller, &id.parse()?).await?;
        self.require_writer(task.project.as_ref()).await?;
        self.writer.touch("task", [&task.id]);
        match expected_version.filter(|&expected| expected != task.version) {
            Some(expected) => Err(conflict(
                "version_mismatch",
                format!("expected version {expected}, found {}", task.version),
            )),
            None => Ok(task),
        }
    }

    /// The same, for what only a claim's holder should do. Agents may share a user, so it is the
    /// version that tells the holder from one whose task has since been taken over.
    pub(crate) async fn held_task(
        &mut self,
        id: &str,
        expected_version: Option<i32>,
    ) -> Result<Task> {
        let task = self.task(id, expected_version).await?;
        if task.lease_expires_at.is_some() && expected_version.is_none() {
            let message = "the task is claimed with a lease: give the version that you last saw";
            return Err(Error::invalid(message).because("version_required"));
        }
        Ok(task)
    }

    /// The project of a new task, if the caller may add one to it.
    pub(crate) async fn place(&mut self, named: Option<ProjectId>) -> Result<Option<ProjectId>> {
        let project = self.caller.place(named)?;
        self.require_writer(project.as_ref()).await.map(|()| project)
    }

    async fn require_writer(&mut self, project: Option<&ProjectId>) -> Result<()> {
        let memberships = self.writer.memberships(&self.caller.user).await?;
        memberships.require(&self.caller, (Visibility::Shared, project), Role::Writer)
    }

    pub(crate) async fn commit<Reply>(self, reply: Reply) -> Result<Reply> {
        self.writer.commit().await.map(|_| reply)
    }
}

pub(crate) async fn find(reader: &mut Reader, caller: &Principal, id: &TaskId) -> Result<Task> {
    reader.task(caller, id).await?.ok_or_else(|| no_such_task(id))
}

pub(crate) fn no_such_task(id: &TaskId) -> Error {
    Error::new(ErrorKind::NotFound, format!("no task has the id {id}"))
}

pub(crate) fn conflict(reason: &'static str, message: impl Display) -> Error {
    Error::new(ErrorKind::Conflict, message).because(reason)
}
