//! The graph. Nodes are entities, edges are facts, and episodes are memories.

use itertools::Itertools as _;
use scrubjay_core::{limits, text::preview};
use scrubjay_proto::{
    reply,
    v1::{
        Community, Entity, Fact, ListCommunitiesRequest, ListEntitiesRequest, ListFactsRequest,
        ListMemoriesRequest, Memory, Origin, SearchGraphRequest, Visibility,
    },
};
use serde_json::{Value, json};

use super::{
    Call, browse,
    fault::Result,
    input::MOST_ITEMS,
    record::{self, time},
    search::QUERY_CHARS,
    value::text,
};
use crate::{caller::Actor, profiles::paging};

const NAME_CHARS: usize = 60;

pub(super) async fn search(Call { actor, mut input }: Call) -> Result<Value> {
    let request = SearchGraphRequest {
        query: input.required("query", text(QUERY_CHARS))?,
        project: input.project()?,
        limit: input.limit(10, limits::HITS)?.min(limits::HITS) as i32,
        ..SearchGraphRequest::default()
    };
    let found = reply(actor.clients.graph().search_graph(request).await)?;
    let memories = found.hits.iter().filter_map(|hit| hit.memory.as_ref());
    Ok(json!({
        "edges": Value::from_iter(found.facts.iter().filter(|fact| fact.disputed_at.is_none()).map(edge)),
        "nodes": Value::from_iter(found.entities.iter().map(node)),
        "episodes": Value::from_iter(memories.map(episode)),
        "communities": Value::from_iter(found.communities.iter().map(community)),
    }))
}

pub(super) async fn nodes(Call { actor, mut input }: Call) -> Result<Value> {
    let all = &ListEntitiesRequest { project: input.project()?, ..Default::default() };
    let clients = &actor.clients;
    let entities =
        paging::first(input.limit(50, MOST_ITEMS)?, |page_size, page_token| async move {
            let request = ListEntitiesRequest { page_size, page_token, ..all.clone() };
            let page = reply(clients.graph().list_entities(request).await)?;
            Ok((page.entities, page.next_page_token))
        });
    let nodes = Value::from_iter(entities.await?.iter().map(|entity| {
        let more = json!({"labels": ["Entity", entity.r#type]});
        in_full(&actor, node(entity), entity.origin.as_ref(), more)
    }));
    Ok(json!({"nodes": nodes}))
}

pub(super) async fn edges(Call { actor, mut input }: Call) -> Result<Value> {
    let all = &ListFactsRequest { project: input.project()?, history: true, ..Default::default() };
    let clients = &actor.clients;
    let facts = paging::first(input.limit(50, MOST_ITEMS)?, |page_size, page_token| async move {
        let request = ListFactsRequest { page_size, page_token, ..all.clone() };
        let page = reply(clients.graph().list_facts(request).await)?;
        Ok((page.facts, page.next_page_token))
    });
    let edges = Value::from_iter(facts.await?.iter().unique_by(|fact| &fact.id).map(|fact| {
        let more = json!({
            "source_node_uuid": fact.subject_id,
            "target_node_uuid": fact.object_id,
            "valid_at": time(fact.valid_from),
            "invalid_at": time(fact.valid_to.or(fact.disputed_at)),
            "expired_at": time(fact.retired_at.or(fact.disputed_at)),
        });
        in_full(&actor, edge(fact), fact.sources.first(), more)
    }));
    Ok(json!({"edges": edges}))
}

pub(super) async fn communities(Call { actor, mut input }: Call) -> Result<Value> {
    let all = &ListCommunitiesRequest { project: input.project()?, ..Default::default() };
    let clients = &actor.clients;
    let groups = paging::first(input.limit(20, MOST_ITEMS)?, |page_size, page_token| async move {
        let request = ListCommunitiesRequest { page_size, page_token, ..all.clone() };
        let page = reply(clients.graph().list_communities(request).await)?;
        Ok((page.communities, page.next_page_token))
    });
    let communities = Value::from_iter(groups.await?.iter().map(|group| {
        in_full(&actor, community(group), group.origin.as_ref(), json!({"summary": group.summary}))
    }));
    Ok(json!({"communities": communities}))
}

pub(super) async fn episodes(Call { actor, mut input }: Call) -> Result<Value> {
    let (project, limit) = (input.project()?, input.limit(20, MOST_ITEMS)?);
    let memories = if project.is_empty() {
        paging::memories(&actor.clients, &ListMemoriesRequest::default(), limit).await?
    } else {
        browse::global_and(&actor, Some(project), Vec::new(), limit).await?
    };
    let episodes = Value::from_iter(memories.into_iter().take(limit).map(|memory| {
        let source = memory.metadata.get(record::SOURCE_TYPE).map_or("explicit", String::as_str);
        let more = json!({"source_description": source, "valid_at": time(memory.occurred_at)});
        let item = episode(&memory);
        let Memory { id: memory_id, owner, visibility, project, recorded_at, .. } = memory;
        let origin = Origin { memory_id, owner, visibility, project, recorded_at };
        in_full(&actor, item, Some(&origin), more)
    }));
    Ok(json!({"episodes": episodes}))
}

fn node(entity: &Entity) -> Value {
    json!({"uuid": entity.id, "name": entity.name, "summary": entity.summary})
}

fn edge(fact: &Fact) -> Value {
    let name = fact.relation.split_whitespace().join("_").to_uppercase();
    json!({"uuid": fact.id, "name": name, "fact": record::sentence(fact)})
}

fn episode(memory: &Memory) -> Value {
    let name = if memory.title.is_empty() { &memory.content } else { &memory.title };
    json!({"uuid": memory.id, "name": preview(name, NAME_CHARS), "content": memory.content})
}

fn community(community: &Community) -> Value {
    json!({"uuid": community.id, "name": community.name})
}

/// An item as a list has it, with `more` fields than a search gives.
fn in_full(actor: &Actor, item: Value, origin: Option<&Origin>, more: Value) -> Value {
    let common = json!({
        "group_id": origin.map(|origin| group(actor, origin)),
        "created_at": time(origin.and_then(|origin| origin.recorded_at)),
    });
    record::joined([item, common, more])
}

/// Only a label, but still one that no two places share: `--` within an id is escaped.
fn group(actor: &Actor, origin: &Origin) -> String {
    let escaped = |id: &str| id.replace("--", "%2D%2D");
    let pool = match origin.visibility() {
        Visibility::Shared => "shared".to_owned(),
        _ => format!("user--{}", escaped(actor.name_of(&origin.owner))),
    };
    match origin.project.as_str() {
        "" => pool,
        project => format!("{pool}--project--{}", escaped(project)),
    }
}
