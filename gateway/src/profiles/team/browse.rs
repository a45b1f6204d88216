//! Reading records by id, in a list, and as the context of a project.

use itertools::Itertools as _;
use scrubjay_core::{Error, MemoryId, text::preview};
use scrubjay_proto::{
    reply,
    v1::{FacetFilter, GetMemoryRequest, Kind, ListMemoriesRequest, Memory, Scope},
};
use serde_json::{Value, json};

use super::{Call, fault::Result, input::Input, record, value};
use crate::{
    caller::Actor,
    profiles::{paging, record_kinds},
};

/// How many global records a context holds, and how many of the project's.
const CONTEXT_RECORDS: usize = 1_000;

pub(super) async fn get(Call { actor, mut input }: Call) -> Result<Value> {
    let id = known_id(&input.required("memory_id", value::string)?)?;
    Ok(record::of(&actor, &load(&actor, id).await?, None))
}

pub(super) async fn load(actor: &Actor, id: String) -> Result<Memory, Error> {
    reply(actor.clients.search().get_memory(GetMemoryRequest { id }).await)
}

/// An id that is malformed is one that no record has.
pub(super) fn known_id(id: &str) -> Result<String, Error> {
    let unknown = |_| Error::no_such_memory(format_args!("{:?}", preview(id, 60)));
    id.parse::<MemoryId>().map(|id| id.to_string()).map_err(unknown)
}

pub(super) async fn list(Call { actor, mut input }: Call) -> Result<Value> {
    let (filters, limit) = (read_filters(&mut input)?, input.limit(100, 500)?);
    let Some(visibility) = input.pools()? else { return Ok(json!([])) };
    let filters = ListMemoriesRequest { visibility: visibility.into(), ..filters };
    let memories = paging::memories(&actor.clients, &filters, limit).await?;
    Ok(memories.iter().map(|memory| record::of(&actor, memory, None)).collect())
}

fn read_filters(input: &mut Input) -> Result<ListMemoriesRequest> {
    Ok(ListMemoriesRequest {
        project: input.project()?,
        scope: input.scope()?.into(),
        facets: Some(FacetFilter { categories: input.category_filter()?, ..Default::default() }),
        kinds: record_kinds(),
        ..ListMemoriesRequest::default()
    })
}

pub(super) async fn project_context(Call { actor, mut input }: Call) -> Result<Value> {
    match input.project()? {
        project if project.is_empty() => Err(input.place.missing("project_id")),
        project => context(&actor, Some(project)).await,
    }
}

pub(super) async fn context(actor: &Actor, project: Option<String>) -> Result<Value> {
    let memories = global_and(actor, project.clone(), record_kinds(), CONTEXT_RECORDS).await?;
    let groups = memories.iter().sorted_by_key(|memory| heading(memory));
    let groups = groups.chunk_by(|memory| heading(memory));
    let categories = Value::from_iter(groups.into_iter().map(|(heading, memories)| {
        (heading, Value::from_iter(memories.map(|memory| record::of(actor, memory, None))))
    }));
    Ok(json!({"user_id": actor.user.as_str(), "project_id": project, "categories": categories}))
}

/// Up to `limit` global memories and as many of the project's, newest first.
pub(super) async fn global_and(
    actor: &Actor,
    project: Option<String>,
    kinds: Vec<i32>,
    limit: usize,
) -> Result<Vec<Memory>, Error> {
    let any = ListMemoriesRequest { kinds, ..Default::default() };
    let global = ListMemoriesRequest { scope: Scope::Global.into(), ..any.clone() };
    let mut memories = paging::memories(&actor.clients, &global, limit).await?;
    if let Some(project) = project {
        let filters = ListMemoriesRequest { project, ..any };
        memories.extend(paging::memories(&actor.clients, &filters, limit).await?);
    }
    memories.sort_by(|left, right| right.id.cmp(&left.id));
    Ok(memories)
}

/// A memory's category, or for a native one that has none, the nearest to its kind.
fn heading(memory: &Memory) -> &str {
    match (memory.facets.as_ref().map_or("", |facets| &facets.category), memory.kind()) {
        ("", Kind::Decision) => "decision",
        ("", Kind::Commitment) => "task_context",
        ("", Kind::Meeting) => "interaction",
        ("", Kind::Fact) if memory.project.is_empty() => "personal_fact",
        ("", _) => "domain_knowledge",
        (category, _) => category,
    }
}
