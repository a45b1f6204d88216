//! Facts. Each holds for as long as its memory does for this reader, unless it says less.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    Memory, MemoryId, Principal, Result,
    graph::{EntityKey, Fact, Link},
    page::Page,
};
use scrubjay_proto::{
    convert::timestamp,
    v1::{self, ListFactsRequest, ListFactsResponse},
};
use scrubjay_store::StoredFact;

use crate::{
    Graph,
    entities::id_of,
    view::{View, derived_id, origin, view},
};

/// How many memories that it has absorbed are given as a memory's sources.
const MOST_ABSORBED: usize = 20;

/// One memory's statement of a fact.
struct Stated<'a> {
    fact: Fact,
    memory: &'a Memory,
    from: Timestamp,
    to: Option<Timestamp>,
}

impl View {
    /// What these memories state, in their order, and if `about` is given only of those entities.
    pub(crate) async fn facts_of(
        &mut self,
        ids: &[MemoryId],
        about: Option<&[EntityKey]>,
    ) -> Result<Vec<v1::Fact>> {
        let mut stored = self.reader.facts_in(ids).await?;
        stored.retain(|each| about.is_none_or(|keys| is_about(&each.fact, keys)));
        stored.sort_by_key(|each| ids.iter().position(|&id| id == each.memory_id));
        let memories = self.load(stored.iter().map(|each| each.memory_id)).await?;
        let cited = memories
            .values()
            .flat_map(|memory| memory.body.source.derived_from.iter().take(MOST_ABSORBED));
        let absorbed = self.load(cited.copied().collect_vec()).await?;

        let disputes = self.disputes(&memories.keys().copied().collect_vec()).await?;

        let moment = self.lens.moment;
        let date = |StoredFact { memory_id, fact }| {
            let memory = memories.get(&memory_id)?;
            let from = fact.valid_from.unwrap_or(memory.body.holds_from());
            let to = fact.valid_to.into_iter().chain(memory.valid_to()).min();
            let holds = moment.as_of.is_none_or(|time| from <= time)
                && (moment.history || to.is_none_or(|end| end > moment.at()));
            holds.then_some(Stated { fact, memory, from, to })
        };
        let groups = grouped(stored.into_iter().filter_map(date));
        let to_wire = |group: &Vec<Stated<'_>>| {
            let own = group.iter().map(|stated| stated.memory);
            let merged = own.clone().flat_map(|memory| {
                let sources =
                    memory.body.source.derived_from.iter().filter_map(|id| absorbed.get(id));
                sources.filter(|source| {
                    source.superseded_by.is_some() && source.body.kind == memory.body.kind
                })
            });
            let disputed_at =
                group.iter().map(|stated| disputes.get(&stated.memory.id).copied()).min().flatten();
            let sources = own.chain(merged).sorted_by_key(|memory| memory.id);
            let sources = sources.dedup_by(|left, right| left.id == right.id).collect();
            v1::Fact { disputed_at: disputed_at.map(timestamp), ..fact(group, sources) }
        };
        Ok(groups.iter().map(to_wire).collect())
    }

    /// When each of `ids` that is likely contradicted came to be.
    async fn disputes(&mut self, ids: &[MemoryId]) -> Result<HashMap<MemoryId, Timestamp>> {
        let mut conflicts = self.reader.conflicts(ids).await?;
        conflicts.retain(Link::is_likely);
        let newer = self.load(conflicts.iter().map(|link| link.from)).await?;
        let dated = |link: &Link| {
            Some((
                link.to,
                newer.get(&link.from).filter(|newer| newer.held_at(&self.lens.moment))?.recorded_at,
            ))
        };
        Ok(conflicts.iter().filter_map(dated).collect())
    }
}

/// Gathers the statements of each fact that end together, in the order of their first.
fn grouped<'a>(all: impl Iterator<Item = Stated<'a>>) -> Vec<Vec<Stated<'a>>> {
    let (mut groups, mut places) = (Vec::<Vec<Stated<'a>>>::new(), HashMap::default());
    for stated in all {
        let place = *places.entry((stated.fact.key(), stated.to)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(stated);
    }
    groups
}

/// Whether an entity is the fact's subject or object, or a part of one: "Bram's desk" is about Bram.
fn is_about(fact: &Fact, keys: &[EntityKey]) -> bool {
    let [subject, _, object] = fact.key();
    keys.iter().any(|key| subject.0.contains(&key.0) || object.0.contains(&key.0))
}

/// Neither list is empty.
fn fact(group: &[Stated<'_>], sources: Vec<&Memory>) -> v1::Fact {
    let Stated { fact, memory, to, .. } = &group[0];
    let [subject, relation, object] = fact.key();
    let replacement = memory.superseded_by.filter(|by| Some(by.effective_at) == *to);
    v1::Fact {
        id: derived_id([&sources[0].id.to_string(), &subject.0, &relation.0, &object.0]),
        subject: fact.subject.clone(),
        subject_id: id_of(&subject),
        relation: fact.relation.clone(),
        object: fact.object.clone(),
        object_id: id_of(&object),
        valid_from: group.iter().map(|stated| stated.from).min().map(timestamp),
        valid_to: to.map(timestamp),
        recorded_at: Some(timestamp(sources[0].recorded_at)),
        retired_at: to
            .map(|_| timestamp(replacement.map_or(memory.updated_at, |by| by.recorded_at))),
        disputed_at: None,
        sources: sources.into_iter().map(origin).collect(),
    }
}

impl Graph {
    pub(crate) async fn facts(
        &self,
        caller: Principal,
        request: ListFactsRequest,
    ) -> Result<ListFactsResponse> {
        let mut view = view!(self, caller, request);
        let page = Page::new(
            request.page_size,
            &request.page_token,
            &(view.arguments(), &request.entity),
        )?;
        let about = match request.entity.trim() {
            "" => None,
            name => Some(view.identify(name).await?.keys()),
        };
        let mut ids = Vec::new();
        for key in about.as_ref().map_or_else(|| vec![None], |keys| keys.iter().map(Some).collect())
        {
            ids.extend(view.reader.stating(&view.lens, key, page.after, page.fetch_size()).await?);
        }
        let mut ids = ids.into_iter().sorted_by_key(|&id| Reverse(id)).dedup().collect_vec();
        let next_page_token = page.cut(&mut ids, |&id| id, |_| size_of::<v1::Fact>())?;
        Ok(ListFactsResponse {
            facts: view.facts_of(&ids, about.as_deref()).await?,
            next_page_token,
        })
    }
}
