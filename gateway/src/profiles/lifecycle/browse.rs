//! The tools that find and read memories.

use std::collections::HashMap;

use itertools::Itertools as _;
use scrubjay_core::{Error, Result, limits};
use scrubjay_proto::{
    reply,
    v1::{
        FusedHit, LinkedMemory, ListLinksRequest, ListMemoriesRequest, ListMemoryVersionsRequest,
        ListRelatedRequest, RecallByUseRequest, State,
    },
};
use scrubjay_runtime::Clients;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    fields::{self, TimeRange},
    require, shapes,
};
use crate::profiles::{paging, record_kinds, shown_id};

const PREVIEW_CHARS: usize = 100;
const DEFAULT_LIST: usize = 50;
/// An offset is reached by reading all that comes before it.
const FURTHEST: usize = 100_000;

#[derive(Deserialize)]
pub(super) struct Recall {
    query: String,
    type_filter: Option<String>,
    tags: Option<Vec<String>>,
    time_range: Option<TimeRange>,
    limit: Option<i32>,
}

pub(super) async fn recall(clients: Clients, input: Recall) -> Result<Value> {
    let [since, until] = input.time_range.unwrap_or_default().bounds()?;
    let request = RecallByUseRequest {
        query: input.query,
        limit: input.limit.unwrap_or_default().min(limits::HITS as i32),
        kinds: record_kinds(),
        tags: input.tags.unwrap_or_default(),
        facets: fields::of_type(input.type_filter)?,
        since,
        until,
        ..RecallByUseRequest::default()
    };
    let hits = reply(clients.search().recall_by_use(request).await)?.hits;
    Ok(json!({"memories": Value::from_iter(hits.into_iter().filter_map(hit))}))
}

fn hit(FusedHit { memory, score, found_by, contradictions }: FusedHit) -> Option<Value> {
    let contradiction = |LinkedMemory { link, memory }| {
        let (link, memory) = link.zip(memory)?;
        let preview = shapes::opening(&memory.content, PREVIEW_CHARS);
        Some(
            json!({"memory_id": shown_id(&memory), "content_preview": preview, "strength": link.strength}),
        )
    };
    let mut whole = shapes::memory(&memory?);
    let shared = [
        "id",
        "content",
        "memory_type",
        "importance",
        "retrievability",
        "tags",
        "created_at",
        "last_accessed",
    ];
    let mut hit = Value::from_iter(shared.map(|name| (name, whole[name].take())));
    (hit["score"], hit["found_by"]) = (score.into(), found_by.into());
    hit["contradictions"] = contradictions.into_iter().filter_map(contradiction).collect();
    Some(hit)
}

#[derive(Deserialize)]
pub(super) struct Get {
    id: String,
}

pub(super) async fn get(clients: Clients, input: Get) -> Result<Value> {
    let memory = require(&clients, &input.id).await?;
    let links = paging::first(limits::LIST_ITEMS, async |page_size, page_token| {
        let request = ListLinksRequest { id: memory.id.clone(), page_size, page_token };
        reply(clients.graph().list_links(request).await)
            .map(|page| (page.links, page.next_page_token))
    });
    let versions = paging::first(limits::PAGE_SIZE, async |page_size, page_token| {
        let request = ListMemoryVersionsRequest { id: memory.id.clone(), page_size, page_token };
        reply(clients.search().list_memory_versions(request).await)
            .map(|page| (page.versions, page.next_page_token))
    });
    let (links, versions) = (links.await?, versions.await?);
    let relationship = |LinkedMemory { link, memory: other }| {
        let (link, other) = link.zip(other)?;
        Some(json!({
            "memory_id": shown_id(&other),
            "rel_type": shapes::relation(&link),
            "strength": link.strength,
            "direction": if link.source_id == memory.id { "outgoing" } else { "incoming" },
        }))
    };
    let versions = versions
        .iter()
        .tuple_windows()
        .filter_map(|(after, before)| shapes::version(before, after));
    Ok(json!({
        "memory": shapes::memory(&memory),
        "relationships": Value::from_iter(links.into_iter().filter_map(relationship)),
        "versions": Value::from_iter(versions),
    }))
}

#[derive(Deserialize)]
pub(super) struct Related {
    id: String,
    depth: Option<i32>,
    rel_types: Option<Vec<String>>,
}

pub(super) async fn related(clients: Clients, input: Related) -> Result<Value> {
    let start = require(&clients, &input.id).await?;
    let request = ListRelatedRequest {
        id: start.id.clone(),
        depth: input.depth.unwrap_or_default(),
        relations: input
            .rel_types
            .iter()
            .flatten()
            .map(|name| fields::relation(name))
            .try_collect()?,
        history: true,
        ..ListRelatedRequest::default()
    };
    let reached = paging::first(limits::PAGE_SIZE, async |page_size, page_token| {
        let request = ListRelatedRequest { page_size, page_token, ..request.clone() };
        reply(clients.graph().list_related(request).await)
            .map(|page| (page.related, page.next_page_token))
    });
    let reached = reached.await?;
    let memories = reached.iter().filter_map(|each| each.memory.as_ref()).chain([&start]);
    let by_id: HashMap<_, _> = memories.map(|memory| (&memory.id, memory)).collect();
    let steps = reached.iter().filter_map(|each| {
        let memory = each.memory.as_ref()?;
        Some(json!({
            "memory": shapes::memory(memory),
            "relationship": shapes::relationship(each.link.as_ref()?, [memory, by_id.get(&each.via)?]),
            "depth": each.depth,
            "retrievability": shapes::retrievability(memory),
        }))
    });
    Ok(steps.collect())
}

#[derive(Deserialize)]
pub(super) struct List {
    search: Option<String>,
    r#type: Option<String>,
    state: Option<String>,
    tags: Option<Vec<String>>,
    time_range: Option<TimeRange>,
    importance_min: Option<f64>,
    importance_max: Option<f64>,
    limit: Option<usize>,
    offset: Option<usize>,
}

pub(super) async fn list(clients: Clients, input: List) -> Result<Value> {
    let states: &[State] = match input.state.map(|state| state.trim().to_lowercase()).as_deref() {
        None | Some("both") => &[State::Active, State::Superseded, State::Archived],
        Some("active") => &[State::Active, State::Superseded],
        Some("archived") => &[State::Archived],
        Some(_) => return Err(Error::invalid("state must be active or archived")),
    };
    let [since, until] = input.time_range.unwrap_or_default().bounds()?;
    let filters = ListMemoriesRequest {
        text: input.search.unwrap_or_default(),
        kinds: record_kinds(),
        states: states.iter().map(|&state| state.into()).collect(),
        tags: input.tags.unwrap_or_default(),
        facets: fields::of_type(input.r#type)?,
        min_importance: input.importance_min,
        max_importance: input.importance_max,
        since,
        until,
        ..ListMemoriesRequest::default()
    };
    let (offset, limit) = (input.offset.unwrap_or(0), input.limit.unwrap_or(DEFAULT_LIST));
    limits::check("offset", offset, FURTHEST, "memories")?;
    let memories =
        paging::memories(&clients, &filters, offset + limit.min(limits::LIST_ITEMS)).await?;
    Ok(json!({"memories": Value::from_iter(memories.iter().skip(offset).map(shapes::memory))}))
}
