//! The `task` tool. An action reads its own arguments as one request, and refuses any others.

mod render;

use scrubjay_core::{Error, Result};
use scrubjay_proto::{
    json, reply,
    v1::{
        AcquireLocksRequest, AppendTaskEventRequest, ClaimTaskRequest, CreateTaskRequest,
        GetTaskRequest, ListLocksRequest, ListTaskEventsRequest, ListTasksRequest,
        ReleaseLocksRequest, RenewLeaseRequest, TaskStatus, TransitionTaskRequest,
    },
};
use scrubjay_runtime::Clients;
use serde_json::{Value, json};

use super::tool::{Arguments, Effect, Parameters, Reply, Tool, list, one_of, plain};

const ACTIONS: [&str; 9] =
    ["list", "show", "create", "claim", "move", "renew", "lock", "unlock", "note"];
const SHOWN_EVENTS: i32 = 10;

pub(super) fn tool() -> Tool {
    Tool {
        name: "task",
        description: "Shared tasks and path locks. claim takes the next ready task; renew its lease \
            in time. move, renew and unlock take its version.",
        effect: Effect::Adds,
        parameters: Parameters::default()
            .with("action", one_of(&ACTIONS))
            .with("id", plain("string"))
            .with("text", plain("string"))
            .fields::<ListTasksRequest>(&[("project", ""), ("status", "")])
            .with("depends_on", list(plain("string")))
            .with("paths", list(plain("string")))
            .with("lease_seconds", plain("integer"))
            .with("version", plain("integer"))
            .with("actor", plain("string"))
            .require("action"),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    arguments.0.retain(|_, value| value != "");
    let action = arguments.take("action").unwrap_or_default();
    let mut tasks = clients.tasks();
    Ok(match action.as_str().unwrap_or_default() {
        "list" => {
            let request: ListTasksRequest = read(arguments, "project status")?;
            render::page(reply(tasks.list_tasks(request).await)?)
        }
        "show" => show(&clients, read(arguments, "id")?).await?,
        "create" => {
            let request: CreateTaskRequest = read(arguments, "id text=title project depends_on")?;
            let task = reply(tasks.create_task(request).await)?;
            render::task(&task, &[], &[]).noting(&task.redactions)
        }
        "claim" => {
            let request: ClaimTaskRequest =
                read(arguments, "id project actor paths lease_seconds")?;
            let claim = reply(tasks.claim_task(request).await)?;
            claim
                .task
                .map_or_else(render::none_ready, |task| render::task(&task, &claim.locks, &[]))
                .noting(&claim.redactions)
        }
        "move" => {
            let mut request: TransitionTaskRequest =
                read(arguments, "id status version=expected_version actor text=reason")?;
            request.release_locks = request.status() != TaskStatus::InProgress;
            let moved = reply(tasks.transition_task(request).await)?;
            render::task(&moved.task.unwrap_or_default(), &[], &[]).noting(&moved.redactions)
        }
        "renew" => {
            let request: RenewLeaseRequest =
                read(arguments, "id lease_seconds version=expected_version")?;
            let renewed = reply(tasks.renew_lease(request).await)?;
            render::task(&renewed.task.unwrap_or_default(), &renewed.locks, &[])
        }
        "lock" => {
            let request: AcquireLocksRequest =
                read(arguments, "id paths lease_seconds version=expected_version")?;
            let taken = reply(tasks.acquire_locks(request).await)?;
            render::locked(&taken).noting(&taken.redactions)
        }
        "unlock" => {
            let request: ReleaseLocksRequest =
                read(arguments, "id paths version=expected_version")?;
            let outcome = reply(tasks.release_locks(request).await)?;
            Reply {
                text: format!("Released {}.", outcome.released),
                data: json::to_value(&outcome),
            }
        }
        "note" => {
            let text = arguments.take("text").ok_or_else(|| Error::invalid("text is required"))?;
            let request = AppendTaskEventRequest {
                event_type: "note".into(),
                payload: json!({"text": text}).to_string(),
                ..read(arguments, "id actor")?
            };
            let event = reply(tasks.append_task_event(request).await)?;
            Reply { text: "Noted.".into(), data: json!({"event_id": event.id}) }
                .noting(&event.redactions)
        }
        _ => return Err(Error::invalid(format!("action must be one of {}", ACTIONS.join(", ")))),
    })
}

async fn show(clients: &Clients, request: GetTaskRequest) -> Result<Reply> {
    let mut tasks = clients.tasks();
    let task = reply(tasks.get_task(request).await)?;
    let locks = ListLocksRequest { task_id: task.id.clone(), ..Default::default() };
    let events = ListTaskEventsRequest {
        id: task.id.clone(),
        page_size: SHOWN_EVENTS,
        ..Default::default()
    };
    let locks = reply(tasks.list_locks(locks).await)?.locks;
    Ok(render::task(&task, &locks, &reply(tasks.list_task_events(events).await)?.events))
}

/// `names` are an action's arguments, apart by spaces. `argument=field` fills a field of another name.
fn read<Request: prost::Name + Default>(mut arguments: Arguments, names: &str) -> Result<Request> {
    let pairs = names.split(' ').map(|name| name.split_once('=').unwrap_or((name, name)));
    let fields = pairs.clone().filter_map(|(name, field)| Some((field, arguments.take(name)?)));
    let fields = Value::from_iter(fields);
    // An agent may well say who it is on every call.
    arguments.take("actor");
    if let Some(stray) = arguments.0.keys().next() {
        let names = Vec::from_iter(pairs.map(|(name, _)| name)).join(", ");
        return Err(Error::invalid(format!("this action takes no {stray}, only {names}")));
    }
    json::from_value(fields)
}
