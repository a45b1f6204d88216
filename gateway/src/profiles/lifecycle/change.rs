//! The tools that store, change and remove memories.

use itertools::Itertools as _;
use scrubjay_core::{Error, Result};
use scrubjay_proto::{
    reply,
    v1::{
        CreateMemoryRequest, Facets, ForgetMemoriesRequest, LinkMemoriesRequest, Memory,
        ReviewMemoryRequest, Source, State, UnlinkMemoriesRequest, UpdateMemoryRequest,
    },
};
use scrubjay_runtime::Clients;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{fields, find, require, shapes};
use crate::profiles::shown_id;

#[derive(Deserialize)]
pub(super) struct Store {
    content: String,
    r#type: Option<String>,
    importance: Option<f64>,
    tags: Option<Vec<String>>,
    source: Option<String>,
    conversation_id: Option<String>,
}

pub(super) async fn store(clients: Clients, input: Store) -> Result<Value> {
    let request = CreateMemoryRequest {
        content: input.content,
        fades: true,
        facets: Some(Facets { memory_type: input.r#type.unwrap_or_default(), ..Facets::default() }),
        importance: input.importance.map(fraction),
        tags: input.tags.unwrap_or_default(),
        source: Some(Source { uri: input.source.unwrap_or_default(), ..Source::default() }),
        thread: input.conversation_id.unwrap_or_default(),
        ..CreateMemoryRequest::default()
    };
    Ok(once_linked(&clients, &reply(clients.ingest().create_memory(request).await)?).await)
}

#[derive(Deserialize)]
pub(super) struct Update {
    id: String,
    content: Option<String>,
    r#type: Option<String>,
    importance: Option<f64>,
    tags: Option<Vec<String>>,
}

pub(super) async fn update(clients: Clients, input: Update) -> Result<Value> {
    let request = UpdateMemoryRequest {
        id: require(&clients, &input.id).await?.id,
        content: input.content,
        memory_type: input.r#type,
        importance: input.importance.map(fraction),
        clear: input.tags.iter().map(|_| "tags".to_owned()).collect(),
        tags: input.tags.unwrap_or_default(),
        ..UpdateMemoryRequest::default()
    };
    Ok(once_linked(&clients, &reply(clients.ingest().update_memory(request).await)?).await)
}

/// Clients expect the automatic links to be there at once. The write stands even if they are late.
async fn once_linked(clients: &Clients, memory: &Memory) -> Value {
    let shown = shapes::memory(memory);
    _ = clients.graph().review_memory(ReviewMemoryRequest { id: memory.id.clone() }).await;
    shown
}

fn fraction(value: f64) -> f64 {
    value.clamp(0.0, 1.0)
}

#[derive(Deserialize)]
pub(super) struct Relate {
    source_id: String,
    target_id: String,
    rel_type: String,
    strength: Option<f64>,
}

pub(super) async fn relate(clients: Clients, input: Relate) -> Result<Value> {
    let relation = fields::relation(&input.rel_type)?;
    let (source, target) =
        (require(&clients, &input.source_id).await?, require(&clients, &input.target_id).await?);
    let (source_id, target_id) = (source.id.clone(), target.id.clone());
    let request = LinkMemoriesRequest { source_id, target_id, relation, strength: input.strength };
    Ok(shapes::relationship(
        &reply(clients.ingest().link_memories(request).await)?,
        [&source, &target],
    ))
}

pub(super) async fn unrelate(clients: Clients, input: Relate) -> Result<Value> {
    let relation = fields::relation(&input.rel_type)?;
    let ends = find(&clients, &input.source_id).await?.zip(find(&clients, &input.target_id).await?);
    let Some((source, target)) = ends else { return Ok(json!({"deleted": false})) };
    let request = UnlinkMemoriesRequest { source_id: source.id, target_id: target.id, relation };
    Ok(json!({"deleted": reply(clients.ingest().unlink_memories(request).await)?.deleted}))
}

#[derive(Deserialize)]
pub(super) struct Targets {
    id: Option<String>,
    ids: Option<Vec<String>>,
    below_retrievability: Option<f64>,
    confirm: Option<bool>,
}

pub(super) async fn archive(clients: Clients, input: Targets) -> Result<Value> {
    let request = ForgetMemoriesRequest { archive: true, confirm: true, ..Default::default() };
    let count = match (fields::ids(input.id, input.ids)?, input.below_retrievability) {
        (Some(ids), _) => forget(&clients, &ids, request).await?,
        (None, below_retrievability @ Some(_)) => {
            reply(
                clients
                    .ingest()
                    .forget_memories(ForgetMemoriesRequest { below_retrievability, ..request })
                    .await,
            )?
            .count
        }
        (None, None) => return Err(Error::invalid("Provide id, ids, or below_retrievability")),
    };
    Ok(json!({"archived": count}))
}

pub(super) async fn delete(clients: Clients, input: Targets) -> Result<Value> {
    if input.confirm != Some(true) {
        return Err(Error::invalid("confirm must be true for permanent deletion"));
    }
    let ids = fields::ids(input.id, input.ids)?.ok_or_else(no_ids)?;
    let request = ForgetMemoriesRequest { confirm: true, ..Default::default() };
    Ok(json!({"deleted": forget(&clients, &ids, request).await?}))
}

pub(super) async fn restore(clients: Clients, input: Targets) -> Result<Value> {
    let is_single = input.id.is_some();
    let mut restored = Vec::new();
    for memory in find_all(&clients, &fields::ids(input.id, input.ids)?.ok_or_else(no_ids)?).await?
    {
        if memory.state() == State::Archived {
            let request = UpdateMemoryRequest {
                id: memory.id,
                state: State::Active.into(),
                ..Default::default()
            };
            restored.push(reply(clients.ingest().update_memory(request).await)?);
        }
    }
    Ok(match is_single {
        true => restored.first().map(shapes::memory).into(),
        false => json!({"restored": Value::from_iter(restored.iter().map(shown_id))}),
    })
}

async fn forget(clients: &Clients, ids: &[String], request: ForgetMemoriesRequest) -> Result<i32> {
    let ids = Vec::from_iter(find_all(clients, ids).await?.into_iter().map(|memory| memory.id));
    if ids.is_empty() {
        return Ok(0);
    }
    Ok(reply(clients.ingest().forget_memories(ForgetMemoriesRequest { ids, ..request }).await)?
        .count)
}

async fn find_all(clients: &Clients, ids: &[String]) -> Result<Vec<Memory>> {
    let mut memories = Vec::new();
    for id in ids.iter().unique().collect_vec() {
        memories.extend(find(clients, id).await?);
    }
    Ok(memories)
}

fn no_ids() -> Error {
    Error::invalid("Provide id or ids")
}
