//! The part of the graph that a viewer draws.

mod names;

use std::collections::HashSet;

use itertools::Itertools as _;
use scrubjay_core::{
    Filter, Memory, MemoryId, Principal, Result, State,
    graph::{Entity, Relation},
    limits,
    text::preview,
    time,
};
use scrubjay_proto::{
    convert::{Enumeration as _, timestamp},
    v1::{GetMapRequest, MapLink, MapMemory, MemoryMap},
};
use scrubjay_runtime::blocking;
use scrubjay_store::{Reader, Selection};

use self::names::Names;
use crate::Graph;

const USUAL_MEMORIES: usize = 500;
const MOST_MEMORIES: usize = 2_000;
/// Whole texts are read only to be cut, so few are held at a time.
const READ_AT_ONCE: usize = 250;
const LABEL_CHARS: usize = 160;

/// All that is kept of a memory.
struct Sketch {
    id: MemoryId,
    node: MapMemory,
    sources: Vec<MemoryId>,
    names: Names,
}

impl Graph {
    pub(crate) async fn map(&self, caller: Principal, request: GetMapRequest) -> Result<MemoryMap> {
        let limit = limits::count_or("limit", request.limit, USUAL_MEMORIES, MOST_MEMORIES)?;
        let selection = Selection {
            filter: Filter::try_from(&request)?,
            states: vec![State::Active, State::Superseded],
            ..Selection::all(&caller, time::now())
        };
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut sketches = sketch(&mut reader, &selection, limit + 1).await?;
        let truncated = sketches.len() > limit;
        sketches.truncate(limit);
        let links = links_among(&mut reader, &sketches).await?;
        drop(reader);
        blocking(move || {
            let (mut memories, names): (Vec<_>, Vec<_>) =
                sketches.into_iter().map(|sketch| (sketch.node, sketch.names)).unzip();
            let (entities, ids) = names::choose(&names, limit.div_ceil(2));
            memories.iter_mut().zip(ids).for_each(|(memory, ids)| memory.entity_ids = ids);
            MemoryMap { memories, entities, links, truncated }
        })
        .await
    }
}

async fn sketch(reader: &mut Reader, selection: &Selection, count: usize) -> Result<Vec<Sketch>> {
    let mut sketches = Vec::<Sketch>::new();
    loop {
        let wanted = READ_AT_ONCE.min(count - sketches.len());
        let memories = reader.list(selection, sketches.last().map(|last| last.id), wanted).await?;
        let ids = memories.iter().map(|memory| memory.id).collect_vec();
        let mentions = reader.mentions_in(&ids).await?.into_iter();
        let mut mentions = mentions
            .map(|mention| (mention.memory_id, Entity::new(&mention.name, &mention.r#type)))
            .into_group_map();
        sketches.extend(memories.into_iter().map(|memory| Sketch {
            id: memory.id,
            node: node(&memory),
            names: Names::of(&memory.body, mentions.remove(&memory.id).unwrap_or_default()),
            sources: memory.body.source.derived_from,
        }));
        if ids.len() < wanted || sketches.len() == count {
            return Ok(sketches);
        }
    }
}

fn node(memory: &Memory) -> MapMemory {
    let body = &memory.body;
    MapMemory {
        id: memory.id.to_string(),
        kind: body.kind.to_wire(),
        label: preview(
            if body.title.is_empty() { &body.content } else { &body.title },
            LABEL_CHARS,
        ),
        owner: memory.owner.to_string(),
        project: body.project_name().to_owned(),
        occurred_at: Some(timestamp(body.occurred_at)),
        valid_to: memory.valid_to().map(timestamp),
        entity_ids: Vec::new(),
    }
}

/// Mere likeness is left out, since the entities already show it.
async fn links_among(reader: &mut Reader, sketches: &[Sketch]) -> Result<Vec<MapLink>> {
    let ids = sketches.iter().map(|sketch| sketch.id).collect_vec();
    let ties = reader.ties(&ids).await?.into_iter();
    let ties = ties.filter(|tie| !tie.inferred || tie.link.relation != Relation::RelatesTo);
    let sources = sketches.iter().flat_map(|sketch| {
        sketch.sources.iter().map(|&source| (source, sketch.id, Relation::Supports))
    });
    let drawn = HashSet::<_>::from_iter(&ids);
    Ok(ties
        .map(|tie| (tie.link.from, tie.link.to, tie.link.relation))
        .chain(sources)
        .filter(|(from, to, _)| drawn.contains(from) && drawn.contains(to))
        .unique()
        .map(|(from, to, relation)| MapLink {
            source_id: from.to_string(),
            target_id: to.to_string(),
            relation: relation.to_wire(),
        })
        .collect())
}
