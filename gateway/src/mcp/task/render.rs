//! Tasks, worded for a model. All that a user wrote is quoted.

use itertools::Itertools as _;
use scrubjay_core::text::preview;
use scrubjay_proto::{
    json,
    v1::{AcquireLocksResponse, ListTasksResponse, Lock, Task, TaskEvent},
};
use serde_json::{Value, json};

use crate::mcp::{
    budget::Budget,
    card::{CAUTION, quote},
    tool::Reply,
};

const TITLE_CHARS: usize = 200;
const PAYLOAD_CHARS: usize = 300;

pub(super) fn none_ready() -> Reply {
    Reply { text: "No task is ready.".into(), data: json!({"task": null}) }
}

pub(super) fn page(ListTasksResponse { tasks, next_page_token }: ListTasksResponse) -> Reply {
    let shorten = |task: Task| Task { title: preview(&task.title, TITLE_CHARS), ..task };
    Budget::default().fit_whole(tasks.into_iter().map(shorten).collect(), |tasks, cut| {
        let truncated = cut || !next_page_token.is_empty();
        let opening = if tasks.is_empty() { "No tasks." } else { CAUTION };
        let ending = truncated.then(|| "There are more: narrow by status or project.".to_owned());
        let brief = |task: &Task| {
            json!({"id": task.id, "title": task.title, "status": status(task), "version": task.version})
        };
        Reply {
            text: [opening.to_owned()].into_iter().chain(tasks.iter().map(line)).chain(ending).join("\n"),
            data: json!({"tasks": Value::from_iter(tasks.iter().map(brief)), "truncated": truncated}),
        }
    })
}

pub(super) fn task(task: &Task, locks: &[Lock], events: &[TaskEvent]) -> Reply {
    let description = (!task.description.is_empty()).then(|| quote(&task.description));
    let lines = [CAUTION.to_owned(), line(task)].into_iter().chain(description);
    Reply {
        text: lines.chain(locks.iter().map(lock)).chain(events.iter().map(event)).join("\n"),
        data: json!({
            "task": json::to_value(task),
            "locks": Value::from_iter(locks.iter().map(json::to_value)),
            "events": Value::from_iter(events.iter().map(event)),
        }),
    }
}

pub(super) fn locked(outcome: &AcquireLocksResponse) -> Reply {
    let count = format!("Locked {}.", outcome.locks.len());
    let text = [count].into_iter().chain(outcome.locks.iter().map(lock)).join("\n");
    Reply { text, data: json::to_value(outcome) }
}

fn line(task: &Task) -> String {
    let parts = [
        Some(format!("{} {} version {}", quote(&task.id), status(task), task.version)),
        (!task.project.is_empty()).then(|| format!("project {}", task.project)),
        (!task.assignee.is_empty()).then(|| format!("assignee {}", quote(&task.assignee))),
        task.lease_expires_at.map(|end| format!("lease until {end}")),
        (!task.depends_on.is_empty())
            .then(|| format!("depends on {}", quote(&task.depends_on.join(", ")))),
        Some(format!("by {}: {}", task.creator, quote(&task.title))),
    ];
    parts.into_iter().flatten().join(", ")
}

fn status(task: &Task) -> String {
    task.status().as_str_name().trim_start_matches("TASK_STATUS_").to_lowercase()
}

fn lock(lock: &Lock) -> String {
    let lease = lock.expires_at.map(|end| format!(" until {end}")).unwrap_or_default();
    format!("lock {}{lease}", quote(&lock.path))
}

fn event(event: &TaskEvent) -> String {
    format!(
        "{} {} by {} as {}: {}",
        event.created_at.unwrap_or_default(),
        quote(&event.event_type),
        event.user,
        quote(&event.actor),
        quote(&preview(&event.payload, PAYLOAD_CHARS)),
    )
}
