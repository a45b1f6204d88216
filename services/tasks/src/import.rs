//! Importing tasks with their history. Every check of a task comes before its first write, so a
//! refused one leaves nothing behind.

use itertools::Itertools as _;
use scrubjay_core::{
    Error, ErrorKind, Principal, Result, limits,
    task::{Lock, LockPath, Task, TaskEvent, TaskStatus},
};
use scrubjay_proto::{
    convert::{Enumeration as _, read_optional, read_time},
    v1::{
        self, ImportOutcome, ImportResult, ImportTasksRequest, ImportTasksResponse, ImportedTask,
    },
};
use uuid::Uuid;

use crate::{Board, change::Change, input};

const TASKS: usize = 1_000;

impl Board {
    pub(crate) async fn import(
        &self,
        caller: Principal,
        request: ImportTasksRequest,
    ) -> Result<ImportTasksResponse> {
        if request.tasks.is_empty() {
            return Err(Error::invalid("tasks is empty"));
        }
        limits::check("tasks", request.tasks.len(), TASKS, "entries")?;
        let mut change = self.begin(caller).await?;
        let mut outcomes = Vec::with_capacity(request.tasks.len());
        for task in request.tasks {
            let (result, cause) = match change.import(task).await {
                Err(error)
                    if matches!(error.kind, ErrorKind::InvalidArgument | ErrorKind::Conflict) =>
                {
                    (ImportResult::Refused, error.message)
                }
                taken => taken?,
            };
            outcomes.push(ImportOutcome { result: result.into(), cause });
        }
        let reply = ImportTasksResponse { outcomes, redactions: Vec::new() };
        // A dry run does the same work, and its transaction is dropped.
        if request.dry_run { Ok(reply) } else { change.commit(reply).await }
    }
}

impl Change {
    async fn import(&mut self, imported: ImportedTask) -> Result<(ImportResult, String)> {
        let ImportedTask { task, locks, events } = imported;
        let mut task = self.read_task(task.ok_or_else(|| Error::invalid("task is required"))?)?;
        task.project = self.place(task.project).await?;
        if self.writer.task(&self.caller, &task.id).await?.is_some() {
            return Ok((ImportResult::Present, String::new()));
        }
        let locks: Vec<_> = locks.into_iter().map(|lock| read_lock(&task, lock)).try_collect()?;
        if !locks.iter().map(|lock| &lock.id).all_unique() {
            return Err(Error::invalid("two of its locks have the same id"));
        }
        let mut events: Vec<_> =
            events.into_iter().map(|event| read_event(&task, event)).try_collect()?;
        events.sort_by_key(|event| event.created_at);
        self.check_free(&task, &locks).await?;
        // Other systems allow cycles. Losing one dependency is better than losing every task on it.
        let left_out = self.closing_a_cycle(&task.id, &task.depends_on).await?;
        task.depends_on.retain(|id| !left_out.contains(id));

        if !self.writer.insert_task(&task).await? {
            return Ok((ImportResult::Present, String::new()));
        }
        self.writer.add_dependencies(&task.id, &task.depends_on).await?;
        self.writer.insert_locks(&locks).await?;
        self.writer.append_task_events(&task.id, &events).await?;
        let remark = |id| format!("its dependency on {id} was left out, since it closes a cycle");
        Ok((ImportResult::Added, left_out.iter().map(remark).join("; ")))
    }

    fn read_task(&self, task: v1::Task) -> Result<Task> {
        if task.version < 0 || task.retry_count < 0 {
            return Err(Error::invalid("version and retry_count cannot be negative"));
        }
        let status = TaskStatus::read("status", task.status)?.unwrap_or(TaskStatus::Todo);
        let created_at = read_time("created_at", task.created_at)?.unwrap_or(self.now);
        let lease_expires_at = read_time("lease_expires_at", task.lease_expires_at)?;
        Ok(Task {
            id: task.id.parse()?,
            title: input::title(task.title)?,
            description: input::text("description", task.description)?,
            project: read_optional("project", &task.project)?,
            status,
            assignee: input::label("assignee", &task.assignee)?,
            retry_count: task.retry_count,
            version: task.version,
            depends_on: input::dependencies(&task.depends_on)?,
            creator: self.caller.user.clone(),
            created_at,
            updated_at: read_time("updated_at", task.updated_at)?.unwrap_or(created_at),
            lease_expires_at: lease_expires_at.filter(|_| status == TaskStatus::InProgress),
        })
    }
}

fn read_lock(task: &Task, lock: v1::Lock) -> Result<Lock> {
    let path = match LockPath::read(&lock.path) {
        // Other systems allow a path that leads out of its folder.
        Err(error) if error.reason == "invalid_path" => LockPath::stored(lock.path),
        path => path?.ok_or_else(|| Error::invalid("a lock has no path"))?,
    };
    Ok(Lock {
        id: kept_or_new("a lock's id", &lock.id)?,
        task_id: task.id.clone(),
        path,
        is_released: !lock.active,
        created_at: read_time("a lock's created_at", lock.created_at)?.unwrap_or(task.created_at),
        expires_at: read_time("a lock's expires_at", lock.expires_at)?,
    })
}

fn read_event(task: &Task, event: v1::TaskEvent) -> Result<TaskEvent> {
    limits::check_text("payload", &event.payload, limits::CONTENT_CHARS)?;
    Ok(TaskEvent {
        id: kept_or_new("an event's id", &event.id)?,
        event_type: input::label("event_type", &event.event_type)?,
        actor: input::label("actor", &event.actor)?,
        user: task.creator.clone(),
        payload: if event.payload.is_empty() { "{}".to_owned() } else { event.payload },
        created_at: read_time("an event's created_at", event.created_at)?
            .unwrap_or(task.updated_at),
    })
}

fn kept_or_new(field: &str, id: &str) -> Result<String> {
    input::label(field, id).map(|id| if id.is_empty() { Uuid::now_v7().to_string() } else { id })
}
