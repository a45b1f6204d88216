//! The nine task tools.

mod calls;
mod shapes;

use scrubjay_core::task::TaskStatus;
use serde_json::Value;
use strum::VariantNames as _;

use super::Run;
use crate::mcp::tool::{Tool, list, one_of, plain, tools};

pub(super) fn tools() -> Vec<Tool<Run>> {
    tools! {
        property;
        "create_task"(Adds, "title* owner task_id") => calls::create,
            "Add a task, in todo and at version 0.";
        "get_task"(Reads, "task_id*") => calls::get,
            "Read one task.";
        "list_tasks"(Reads, "status limit") => calls::list,
            "List tasks, newest first.";
        "transition_task"(Alters, "task_id* from_state* to_state* actor* expected_version* reason evidence") => calls::transition,
            "Move a task to another state, if it is still as you last saw it.";
        "add_task_dependencies"(Adds, "task_id* depends_on_task_ids*") => calls::depend,
            "Keep a task from starting until others are done. A cycle is refused.";
        "assign_task_locks"(Adds, "task_id* resources*") => calls::lock,
            "Lock paths for a task: all of them, or none if one overlaps a held lock.";
        "release_task_locks"(Alters, "task_id* resources") => calls::release,
            "Release a task's locks on these paths, or all of its locks.";
        "append_task_event"(Adds, "task_id* event_type* actor* payload_json") => calls::append,
            "Add an entry to a task's log, which is never changed.";
        "list_task_events"(Reads, "task_id* limit") => calls::events,
            "List a task's log, newest first.";
    }
}

fn property(name: &str) -> (Value, &'static str) {
    match name {
        "title" => (plain("string"), "What is to be done"),
        "owner" => (plain("string"), "Whom it is meant for"),
        "task_id" => (plain("string"), "The task's id"),
        "status" => (one_of(TaskStatus::VARIANTS), "Only tasks in this state"),
        "from_state" => (one_of(TaskStatus::VARIANTS), "The state that it is in"),
        "to_state" => (one_of(TaskStatus::VARIANTS), "The state that it goes to"),
        "actor" => (plain("string"), "Who is acting"),
        "expected_version" => (plain("integer"), "The version that you last saw"),
        "reason" => (plain("string"), "Why"),
        "evidence" => (plain("string"), "What shows it"),
        "depends_on_task_ids" => (list(plain("string")), "The tasks to wait for"),
        "resources" => (list(plain("string")), "Paths of files or folders"),
        "event_type" => (plain("string"), "A short word for what happened"),
        "payload_json" => (plain("string"), "A JSON object, as text"),
        "limit" => (plain("integer"), "The most to return; default 100"),
        other => unreachable!("{other} is not a parameter"),
    }
}
