//! Each tool, as one call to the tasks service.

use scrubjay_core::{ErrorKind, Result};
use scrubjay_proto::{
    json::as_text,
    v1::{
        AcquireLocksRequest, AddDependenciesRequest, AppendTaskEventRequest, CreateTaskRequest,
        GetTaskRequest, ListTaskEventsRequest, ListTasksRequest, ReleaseLocksRequest,
        TransitionTaskRequest,
    },
};
use scrubjay_runtime::Clients;
use serde::Deserialize;
use serde_json::{Value, json};

use super::shapes::{self, read_state, reply_about};
use crate::profiles::paging;

const DEFAULT_LIMIT: usize = 100;

/// The arguments of any of the tools. Each tool's parameters say which it takes and needs.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Given {
    task_id: String,
    title: String,
    owner: String,
    status: Option<String>,
    from_state: String,
    to_state: String,
    actor: String,
    expected_version: Option<i32>,
    reason: String,
    evidence: String,
    depends_on_task_ids: Vec<String>,
    resources: Vec<String>,
    event_type: String,
    payload_json: Option<Value>,
    limit: Option<usize>,
}

pub(super) async fn create(
    clients: Clients,
    Given { task_id, title, owner, .. }: Given,
) -> Result<Value> {
    let request =
        CreateTaskRequest { id: task_id.clone(), title, assignee: owner, ..Default::default() };
    Ok(shapes::task(&reply_about(&task_id, clients.tasks().create_task(request).await)?))
}

pub(super) async fn get(clients: Clients, Given { task_id, .. }: Given) -> Result<Value> {
    let request = GetTaskRequest { id: task_id.clone() };
    match reply_about(&task_id, clients.tasks().get_task(request).await) {
        Err(error) if error.kind == ErrorKind::NotFound || error.reason == "invalid_id" => {
            Ok("Task not found.".into())
        }
        task => Ok(shapes::task(&task?)),
    }
}

pub(super) async fn list(clients: Clients, Given { status, limit, .. }: Given) -> Result<Value> {
    let (clients, status) = (&clients, status.as_deref().map_or(Ok(0), read_state)?);
    let fetch = |page_size, page_token| async move {
        let request = ListTasksRequest { page_size, page_token, status, ..Default::default() };
        let page = reply_about("", clients.tasks().list_tasks(request).await)?;
        Ok((page.tasks, page.next_page_token))
    };
    Ok(paging::first(limit.unwrap_or(DEFAULT_LIMIT), fetch)
        .await?
        .iter()
        .map(shapes::task)
        .collect())
}

pub(super) async fn transition(clients: Clients, given: Given) -> Result<Value> {
    let request = TransitionTaskRequest {
        id: given.task_id.clone(),
        expected_status: read_state(&given.from_state)?,
        status: read_state(&given.to_state)?,
        expected_version: given.expected_version,
        actor: given.actor,
        reason: given.reason,
        evidence: given.evidence,
        release_locks: false,
    };
    let moved = reply_about(&given.task_id, clients.tasks().transition_task(request).await)?;
    Ok(json!({"task": moved.task.as_ref().map(shapes::task), "event_id": moved.event_id}))
}

pub(super) async fn depend(clients: Clients, given: Given) -> Result<Value> {
    let Given { task_id, depends_on_task_ids: ids, .. } = given;
    let request = AddDependenciesRequest { id: task_id.clone(), depends_on: ids.clone() };
    reply_about(&task_id, clients.tasks().add_dependencies(request).await)?;
    Ok(json!({"task_id": task_id, "depends_on_task_ids": ids, "count": ids.len()}))
}

pub(super) async fn lock(
    clients: Clients,
    Given { task_id, resources, .. }: Given,
) -> Result<Value> {
    let request =
        AcquireLocksRequest { id: task_id.clone(), paths: resources, ..Default::default() };
    let locks = reply_about(&task_id, clients.tasks().acquire_locks(request).await)?.locks;
    let ids = Vec::from_iter(locks.into_iter().map(|lock| lock.id));
    Ok(json!({"task_id": task_id, "lock_ids": ids, "count": ids.len()}))
}

pub(super) async fn release(
    clients: Clients,
    Given { task_id, resources, .. }: Given,
) -> Result<Value> {
    let request =
        ReleaseLocksRequest { id: task_id.clone(), paths: resources, expected_version: None };
    let released = match reply_about(&task_id, clients.tasks().release_locks(request).await) {
        Err(error) if error.kind == ErrorKind::NotFound => 0,
        outcome => outcome?.released,
    };
    Ok(json!({"task_id": task_id, "released": released}))
}

pub(super) async fn append(clients: Clients, given: Given) -> Result<Value> {
    let Given { task_id, event_type, actor, payload_json, .. } = given;
    // Models often send the object itself.
    let payload = payload_json.as_ref().map(as_text);
    let request = AppendTaskEventRequest {
        id: task_id.clone(),
        event_type,
        actor,
        payload: payload.unwrap_or_default(),
    };
    Ok(shapes::event(&reply_about(&task_id, clients.tasks().append_task_event(request).await)?))
}

pub(super) async fn events(clients: Clients, Given { task_id, limit, .. }: Given) -> Result<Value> {
    let (clients, id) = (&clients, &task_id);
    let fetch = |page_size, page_token| async move {
        let request = ListTaskEventsRequest { id: id.clone(), page_size, page_token };
        let page = reply_about(id, clients.tasks().list_task_events(request).await)?;
        Ok((page.events, page.next_page_token))
    };
    match paging::first(limit.unwrap_or(DEFAULT_LIMIT), fetch).await {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(json!([])),
        events => Ok(events?.iter().map(shapes::event).collect()),
    }
}
