//! Tasks, locks and events as the API shows them.

use jiff::Timestamp;
use scrubjay_core::task::{Lock, Task, TaskEvent, TaskId};
use scrubjay_proto::{
    convert::{Enumeration as _, timestamp},
    v1,
};

pub(crate) fn task(task: Task) -> v1::Task {
    v1::Task {
        id: task.id.to_string(),
        title: task.title,
        description: task.description,
        project: task.project.map(|project| project.to_string()).unwrap_or_default(),
        status: task.status.to_wire(),
        assignee: task.assignee,
        retry_count: task.retry_count,
        version: task.version,
        depends_on: task.depends_on.iter().map(TaskId::to_string).collect(),
        creator: task.creator.to_string(),
        created_at: Some(timestamp(task.created_at)),
        updated_at: Some(timestamp(task.updated_at)),
        lease_expires_at: task.lease_expires_at.map(timestamp),
        redactions: Vec::new(),
    }
}

pub(crate) fn locks(locks: Vec<Lock>, now: Timestamp) -> Vec<v1::Lock> {
    let show = |lock: Lock| v1::Lock {
        active: lock.is_held(now),
        id: lock.id,
        task_id: lock.task_id.to_string(),
        path: lock.path.to_string(),
        created_at: Some(timestamp(lock.created_at)),
        expires_at: lock.expires_at.map(timestamp),
    };
    locks.into_iter().map(show).collect()
}

pub(crate) fn event(task_id: &TaskId, event: TaskEvent) -> v1::TaskEvent {
    v1::TaskEvent {
        id: event.id,
        task_id: task_id.to_string(),
        event_type: event.event_type,
        actor: event.actor,
        user: event.user.to_string(),
        payload: event.payload,
        created_at: Some(timestamp(event.created_at)),
        redactions: Vec::new(),
    }
}
