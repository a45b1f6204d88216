//! Tasks, with their dependencies, locks and events.

use itertools::Itertools as _;
use scrubjay_core::{Error, Result};
use scrubjay_proto::v1::{self, ImportedTask, TaskStatus};
use serde::Deserialize;

use super::read_time;
use crate::{sink::Sink, sqlite::Database};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Task {
    task_id: String,
    title: String,
    status: String,
    owner: String,
    retry_count: i32,
    version: i32,
    created_at: String,
    updated_at: String,
}

/// A row of any of the three tables that hang on a task.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Part {
    id: String,
    task_id: String,
    depends_on_task_id: String,
    resource: String,
    active: i64,
    event_type: String,
    actor: String,
    payload: String,
    created_at: String,
}

pub(super) fn read(database: &mut Database, sink: &mut Sink) -> Result<()> {
    let mut by_task = |table| {
        let parts = database.all::<Part>(table)?.into_iter();
        Result::<_>::Ok(parts.map(|(_, part)| (part.task_id.clone(), part)).into_group_map())
    };
    let mut tables =
        [by_task("task_dependencies")?, by_task("task_locks")?, by_task("task_events")?];
    let project = sink.options.project.iter().join("");
    database.rows("tasks", |place, task: Result<Task>| {
        let task = task.and_then(|task| {
            let parts =
                tables.each_mut().map(|table| table.remove(&task.task_id).unwrap_or_default());
            task.with(parts, project.clone())
        });
        sink.besides.tasks.push((place, task));
        Ok(())
    })
}

impl Task {
    fn with(
        self,
        [dependencies, locks, events]: [Vec<Part>; 3],
        project: String,
    ) -> Result<ImportedTask> {
        let status =
            TaskStatus::from_str_name(&format!("TASK_STATUS_{}", self.status.to_uppercase()));
        let task = v1::Task {
            id: self.task_id,
            title: self.title,
            project,
            status: status.ok_or_else(|| Error::invalid("its status is unknown"))?.into(),
            assignee: self.owner,
            retry_count: self.retry_count,
            version: self.version,
            depends_on: dependencies.into_iter().map(|part| part.depends_on_task_id).collect(),
            created_at: read_time(&self.created_at)?,
            updated_at: read_time(&self.updated_at)?,
            ..v1::Task::default()
        };
        let lock = |Part { id, resource, active, created_at, .. }| {
            Ok(v1::Lock {
                id,
                path: resource,
                active: active != 0,
                created_at: read_time(&created_at)?,
                ..Default::default()
            })
        };
        let event = |Part { id, event_type, actor, payload, created_at, .. }| {
            Ok(v1::TaskEvent {
                id,
                event_type,
                actor,
                payload,
                created_at: read_time(&created_at)?,
                ..Default::default()
            })
        };
        Ok(ImportedTask {
            task: Some(task),
            locks: locks.into_iter().map(lock).collect::<Result<_>>()?,
            events: events.into_iter().map(event).collect::<Result<_>>()?,
        })
    }
}
