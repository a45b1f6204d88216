//! Slices of work, and the context that is saved for a project. Both are memories.

use itertools::Itertools as _;
use scrubjay_core::{Error, EventId, Result, limits};
use scrubjay_proto::{
    json, reply,
    v1::{
        CreateMemoryRequest, Details, Kind, ListMemoriesRequest, Memory, Source, State,
        UpdateMemoryRequest, Visibility,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    desk::{Desk, NODE_KINDS},
    record::{self, Record},
    value::{iso, order, read_time},
};
use crate::profiles::{Nothing, paging};

const SLICE_TAG: &str = "activity-slice";
const CONTEXT_TAG: &str = "project-context";
/// The key of `metadata` that says how the content is to be read: as `text`, `json` or `nothing`.
const FORM: &str = "form";
const SUMMARY_CHARS: usize = 8_000;
const RECENT_SLICES: usize = 10;
const CONCEPTS: usize = 25;
/// How many of a project's latest memories its concepts are counted in.
const CONCEPT_SOURCES: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Slice {
    start_time: String,
    end_time: String,
    summary: Option<String>,
    #[serde(default)]
    event_ids: Vec<String>,
}

/// It is stored as a message, since two stretches of work may well have the same summary.
pub(super) async fn add_slice(desk: Desk, slice: Slice) -> Result<Value> {
    let required = |field, text| {
        read_time(field, text)?.ok_or_else(|| Error::invalid(format!("{field} is required")))
    };
    let start = required("start_time", &slice.start_time)?;
    let end = required("end_time", &slice.end_time)?;
    if order(Some(end)) < order(Some(start)) {
        return Err(Error::invalid("end_time is before start_time"));
    }
    limits::check_text("summary", slice.summary.as_deref().unwrap_or_default(), SUMMARY_CHARS)?;
    limits::check("event_ids", slice.event_ids.len(), limits::SOURCE_EVENTS, "entries")?;

    let (content, form) = match &slice.summary {
        Some(summary) if !summary.trim().is_empty() => (summary.clone(), "text"),
        _ => (format!("Activity from {start} to {end}"), "nothing"),
    };
    let events = slice.event_ids.iter().filter(|id| id.parse::<EventId>().is_ok()).cloned();
    let request = CreateMemoryRequest {
        content,
        kind: Kind::Message.into(),
        thread: SLICE_TAG.to_owned(),
        project: desk.project.clone(),
        tags: vec![SLICE_TAG.to_owned()],
        metadata: [(FORM.to_owned(), form.to_owned())].into(),
        occurred_at: Some(start),
        details: Some(Details { ends_at: Some(end), ..Details::default() }),
        source: Some(Source { events: events.collect(), ..Source::default() }),
        ..CreateMemoryRequest::default()
    };
    let stored = reply(desk.clients().ingest().create_memory(request).await)?;
    let mut shown = show_slice(&desk, &stored.into());
    shown["event_ids"] = slice.event_ids.into();
    if shown["summary"].is_null() {
        shown["summary"] = slice.summary.into();
    }
    Ok(shown)
}

/// The latest slices, newest first.
pub(super) async fn slices(desk: &Desk, limit: usize) -> Result<Vec<Record>> {
    let filters =
        ListMemoriesRequest { tags: vec![SLICE_TAG.to_owned()], ..desk.all(&[Kind::Message]) };
    Ok(desk.newest(filters, limit).await?.into_iter().map_into().collect())
}

pub(super) fn show_slice(desk: &Desk, Record { memory, details, source }: &Record) -> Value {
    json!({
        "id": memory.id,
        "project_id": desk.project_id,
        "start_time": iso(memory.occurred_at),
        "end_time": iso(details.ends_at),
        "summary": content_of(memory),
        "event_ids": source.events,
    })
}

pub(super) async fn get(desk: Desk, _: Nothing) -> Result<Value> {
    let nodes = desk.all(&NODE_KINDS);
    let (saved, slices, nodes) = tokio::try_join!(
        saved(&desk),
        slices(&desk, RECENT_SLICES),
        paging::memories(desk.clients(), &nodes, CONCEPT_SOURCES),
    )?;
    let nodes: Vec<Record> = nodes.into_iter().map_into().collect();
    Ok(json!({
        "project_id": desk.project_id,
        "context": saved.as_ref().map(content_of),
        "recent_slices": Value::from_iter(slices.iter().map(|slice| show_slice(&desk, slice))),
        "concepts": Value::from_iter(record::concepts(&nodes).into_iter().take(CONCEPTS)),
    }))
}

#[derive(Deserialize)]
pub(super) struct Context {
    context: Value,
}

pub(super) async fn save(desk: Desk, Context { context }: Context) -> Result<Value> {
    let (content, form) = match context {
        Value::String(text) => (text, "text"),
        Value::Object(_) => (format!("{context:#}"), "json"),
        other => return Err(json::mismatch("a string or an object", &other).at("context")),
    };
    if content.trim().is_empty() {
        return Err(Error::invalid("context is empty"));
    }
    let mut ingest = desk.clients().ingest();
    let form = (FORM.to_owned(), form.to_owned());
    let outcome = match saved(&desk).await? {
        Some(Memory { id, metadata, .. }) => {
            let edit = UpdateMemoryRequest {
                id,
                content: Some(content),
                metadata: metadata.into_iter().chain([form]).collect(),
                state: State::Active.into(),
                ..UpdateMemoryRequest::default()
            };
            ingest.update_memory(edit).await
        }
        None => {
            let request = CreateMemoryRequest {
                content,
                title: "Project context".to_owned(),
                project: desk.project.clone(),
                tags: vec![CONTEXT_TAG.to_owned()],
                metadata: [form].into(),
                pinned: true,
                ..CreateMemoryRequest::default()
            };
            ingest.create_memory(request).await
        }
    };
    reply(outcome).map(|_| json!({"status": "ok", "project_id": desk.project_id}))
}

/// Only another save replaces it, whatever a later fact says.
async fn saved(desk: &Desk) -> Result<Option<Memory>> {
    let filters = ListMemoriesRequest {
        tags: vec![CONTEXT_TAG.to_owned()],
        visibility: Visibility::Private.into(),
        states: vec![State::Active.into(), State::Superseded.into()],
        ..desk.all(&[])
    };
    Ok(paging::memories(desk.clients(), &filters, 1).await?.pop())
}

fn content_of(Memory { content, metadata, .. }: &Memory) -> Value {
    let decoded = match metadata.get(FORM).map(String::as_str) {
        Some("nothing") => Some(Value::Null),
        // A native edit may have left it as something else.
        Some("json") => serde_json::from_str(content).ok(),
        _ => None,
    };
    decoded.unwrap_or_else(|| content.as_str().into())
}
