//! Tasks, locks and events, worded for a person at a terminal.

use itertools::Itertools as _;
use scrubjay_core::text::preview;
use scrubjay_proto::v1::{Lock, Task, TaskEvent};

use crate::render::{self, OPENING_CHARS};

pub(super) fn task(task: &Task) -> String {
    let lease = task.lease_expires_at.map(|end| format!("until {end}"));
    line([
        task.id.clone(),
        render::word(task.status()),
        format!("v{}", task.version),
        task.assignee.clone(),
        lease.unwrap_or_default(),
        preview(&task.title, OPENING_CHARS),
    ])
}

pub(super) fn in_full(task: &Task) -> String {
    let time = |time: Option<prost_types::Timestamp>| {
        time.map(|time| time.to_string()).unwrap_or_default()
    };
    let mut rows = vec![
        ("id", task.id.clone()),
        ("title", task.title.clone()),
        ("description", task.description.clone()),
        ("project", task.project.clone()),
        ("status", render::word(task.status())),
        ("assignee", task.assignee.clone()),
        ("version", task.version.to_string()),
        ("retry_count", task.retry_count.to_string()),
        ("depends_on", task.depends_on.join(", ")),
        ("creator", task.creator.clone()),
        ("created_at", time(task.created_at)),
        ("updated_at", time(task.updated_at)),
        ("lease_expires_at", time(task.lease_expires_at)),
    ];
    rows.retain(|(_, value)| !value.is_empty());
    render::table(&rows)
}

pub(super) fn holding(held: Option<&Task>, locks: &[Lock]) -> String {
    let heading = held.map_or_else(|| "No task is ready.".to_owned(), task);
    [heading].into_iter().chain(locks.iter().map(|each| format!("    {}", lock(each)))).join("\n")
}

pub(super) fn lock(lock: &Lock) -> String {
    let standing = match (lock.active, lock.expires_at) {
        (false, _) => "ended".to_owned(),
        (true, Some(end)) => format!("until {end}"),
        (true, None) => String::new(),
    };
    line([lock.path.clone(), lock.task_id.clone(), standing])
}

pub(super) fn event(event: &TaskEvent) -> String {
    line([
        event.created_at.unwrap_or_default().to_string(),
        event.event_type.clone(),
        format!("{} as {}", event.user, event.actor),
        event.payload.clone(),
    ])
}

/// One line, so that stored text cannot pass for another entry.
fn line(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).join("  ").replace('\n', "\\n")
}
