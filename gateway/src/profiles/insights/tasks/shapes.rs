//! Tasks, events and refusals in upstream's words.

use scrubjay_core::{Error, Result, task::TaskStatus, text::preview};
use scrubjay_proto::{
    convert::Enumeration as _,
    json, reply,
    v1::{Task, TaskEvent},
};
use serde_json::{Value, json};

pub(super) fn task(task: &Task) -> Value {
    let native = json::to_value(task);
    json!({
        "task_id": task.id,
        "title": task.title,
        "status": native["status"],
        "owner": task.assignee,
        "retry_count": task.retry_count,
        "version": task.version,
        "created_at": native["created_at"],
        "updated_at": native["updated_at"],
    })
}

pub(super) fn event(event: &TaskEvent) -> Value {
    // An imported payload may be any text.
    let payload = serde_json::from_str(&event.payload).unwrap_or_else(|_| json!(event.payload));
    json!({
        "id": event.id,
        "task_id": event.task_id,
        "event_type": event.event_type,
        "actor": event.actor,
        "payload": payload,
        "created_at": json::to_value(event)["created_at"],
    })
}

pub(super) fn read_state(name: &str) -> Result<i32> {
    let unknown = |_| Error::invalid(format!("'{}' is not a valid TaskState", preview(name, 60)));
    name.parse().map(TaskStatus::to_wire).map_err(unknown)
}

/// What a service answered about the task `id`.
pub(super) fn reply_about<Reply>(
    id: &str,
    outcome: tonic::Result<tonic::Response<Reply>>,
) -> Result<Reply> {
    reply(outcome).map_err(|error| {
        let message = match &*error.reason {
            "not_found" => id,
            "invalid_transition" => "invalid task state transition",
            "dependencies_not_done" => "task dependencies not complete",
            "lock_overlap" => "task lock path overlap",
            _ => return error,
        };
        Error { message: message.to_owned(), ..error }
    })
}
