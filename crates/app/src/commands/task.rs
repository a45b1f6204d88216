//! `scrubjay task`.

mod arguments;
mod describe;

use anyhow::Result;
use scrubjay_proto::{
    reply,
    v1::{
        AcquireLocksRequest, AddDependenciesRequest, AppendTaskEventRequest, ClaimTaskRequest,
        CreateTaskRequest, GetTaskRequest, ListLocksRequest, ListTaskEventsRequest,
        ListTasksRequest, ReleaseLocksRequest, RemoveDependenciesRequest, RenewLeaseRequest,
        TaskStatus, TransitionTaskRequest,
    },
};
use scrubjay_runtime::Clients;
use serde_json::json;

pub(crate) use self::arguments::Args;
use self::arguments::{Action, Command, Listing};
use super::{fields::or_empty, pages::pages};
use crate::{
    output::{Format, note_redactions},
    render,
};

pages!(ListTasksResponse.tasks, ListLocksResponse.locks, ListTaskEventsResponse.events);

pub(crate) async fn run(Args { command }: Args) -> Result<()> {
    match command {
        Command::Action(action) => {
            let common = action.common();
            let (clients, format) = (common.client.connect().await?, common.format);
            act(action, &clients, format).await
        }
        Command::Listing(listing) => list(listing).await,
    }
}

async fn act(action: Action, clients: &Clients, format: Format) -> Result<()> {
    let mut tasks = clients.tasks();
    match action {
        Action::Add { title, id, description, project, assignee, depends_on, .. } => {
            let request = CreateTaskRequest {
                title,
                description: or_empty(description),
                id: or_empty(id),
                project: or_empty(project),
                assignee: or_empty(assignee),
                depends_on,
            };
            let task = reply(tasks.create_task(request).await)?;
            note_redactions(&task.redactions);
            format.print(&task, describe::task)
        }
        Action::Show { id, .. } => {
            format.print(&reply(tasks.get_task(GetTaskRequest { id }).await)?, describe::in_full)
        }
        Action::Claim { id, project, actor, paths, lease, .. } => {
            let request = ClaimTaskRequest {
                id: or_empty(id),
                project: or_empty(project),
                actor: or_empty(actor),
                paths,
                lease_seconds: lease.unwrap_or_default(),
            };
            let claim = reply(tasks.claim_task(request).await)?;
            note_redactions(&claim.redactions);
            format.print(&claim, |claim| describe::holding(claim.task.as_ref(), &claim.locks))
        }
        Action::Move {
            id, status, expected_version, actor, reason, evidence, keep_locks, ..
        } => {
            let request = TransitionTaskRequest {
                id,
                status,
                expected_version,
                actor: or_empty(actor),
                reason: or_empty(reason),
                evidence: or_empty(evidence),
                release_locks: !keep_locks && status != i32::from(TaskStatus::InProgress),
                ..Default::default()
            };
            let moved = reply(tasks.transition_task(request).await)?;
            note_redactions(&moved.redactions);
            format.print(&moved, |moved| describe::holding(moved.task.as_ref(), &[]))
        }
        Action::Renew { id, lease, expected_version, .. } => {
            let request = RenewLeaseRequest { id, lease_seconds: lease, expected_version };
            let renewed = reply(tasks.renew_lease(request).await)?;
            format
                .print(&renewed, |renewed| describe::holding(renewed.task.as_ref(), &renewed.locks))
        }
        Action::Depend { id, depends_on, remove, .. } => {
            let task = match remove {
                true => {
                    tasks.remove_dependencies(RemoveDependenciesRequest { id, depends_on }).await
                }
                false => tasks.add_dependencies(AddDependenciesRequest { id, depends_on }).await,
            };
            format.print(&reply(task)?, describe::in_full)
        }
        Action::Lock { id, paths, lease, expected_version, .. } => {
            let lease_seconds = lease.unwrap_or_default();
            let request = AcquireLocksRequest { id, paths, lease_seconds, expected_version };
            let taken = reply(tasks.acquire_locks(request).await)?;
            note_redactions(&taken.redactions);
            format.print(&taken, |taken| render::lines(&taken.locks, describe::lock, "No locks."))
        }
        Action::Unlock { id, paths, expected_version, .. } => {
            let request = ReleaseLocksRequest { id, paths, expected_version };
            let outcome = reply(tasks.release_locks(request).await)?;
            format.print(&outcome, |outcome| format!("Released {}.", outcome.released))
        }
        Action::Note { id, text, actor, .. } => {
            let request = AppendTaskEventRequest {
                id,
                event_type: "note".into(),
                actor: or_empty(actor),
                payload: json!({"text": text}).to_string(),
            };
            let event = reply(tasks.append_task_event(request).await)?;
            note_redactions(&event.redactions);
            format.print(&event, describe::event)
        }
    }
}

async fn list(listing: Listing) -> Result<()> {
    match listing {
        Listing::List { status, project, assignee, ready, paging, client } => {
            let mut tasks = client.connect().await?.tasks();
            let filters = ListTasksRequest {
                status: status.unwrap_or_default(),
                project: or_empty(project),
                assignee: or_empty(assignee),
                ready,
                ..Default::default()
            };
            let fetch = async |page_size, page_token| {
                let request = ListTasksRequest { page_size, page_token, ..filters.clone() };
                tasks.list_tasks(request).await
            };
            paging
                .print(fetch, |page| render::lines(&page.tasks, describe::task, "No tasks."))
                .await
        }
        Listing::Locks { id, history, paging, client } => {
            let mut tasks = client.connect().await?.tasks();
            let fetch = async |page_size, page_token| {
                let task_id = or_empty(id.as_ref());
                let request = ListLocksRequest { page_size, page_token, task_id, history };
                tasks.list_locks(request).await
            };
            paging
                .print(fetch, |page| render::lines(&page.locks, describe::lock, "No locks."))
                .await
        }
        Listing::Log { id, paging, client } => {
            let mut tasks = client.connect().await?.tasks();
            let fetch = async |page_size, page_token| {
                let request = ListTaskEventsRequest { id: id.clone(), page_size, page_token };
                tasks.list_task_events(request).await
            };
            paging
                .print(fetch, |page| render::lines(&page.events, describe::event, "No events."))
                .await
        }
    }
}
