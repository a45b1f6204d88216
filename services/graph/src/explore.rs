//! What surrounds an entity or a memory. Every hop is bounded, whatever the size of the graph.

mod neighbours;

use std::cmp::Reverse;

use foldhash::HashSet;
use itertools::Itertools as _;
use scrubjay_core::{
    Error, Kind, Memory, MemoryId, Principal, Result,
    graph::{EntityKey, Relation},
    limits,
    text::{TermCounts, query_terms},
};
use scrubjay_proto::v1::{self, ExploreRequest, ExploreResponse, RecallRequest};

use crate::{
    Graph,
    entities::{MOST_COUNTED, no_such_entity},
    view::{View, view},
};

const DEFAULT_LIMIT: usize = 10;
const DEEPEST: usize = 3;

impl Graph {
    pub(crate) async fn surroundings(
        &self,
        caller: Principal,
        request: ExploreRequest,
    ) -> Result<ExploreResponse> {
        let depth = limits::count_or("depth", request.depth, 1, DEEPEST)?;
        let limit = limits::count_or("limit", request.limit, DEFAULT_LIMIT, limits::HITS)?;
        let mut explorer =
            Explorer { view: view!(self, caller, request), depth, limit, truncated: false };
        let mut reply = match (request.entity.trim(), request.id.trim()) {
            (name, "") if !name.is_empty() => explorer.entity(name).await?,
            ("", id) if !id.is_empty() => explorer.memory(id.parse()?).await?,
            _ => return Err(Error::invalid("give either an entity or a memory's id")),
        };
        reply.truncated = explorer.truncated;
        if let Some(entity) = &reply.entity
            && explorer.view.reader.has_any(Kind::Chunk).await?
        {
            drop(explorer);
            let ExploreRequest { project, as_of, known_at, .. } = request;
            let recall = RecallRequest {
                project,
                as_of,
                known_at,
                limit: limit as i32,
                ..Default::default()
            };
            reply.documentation = self.documentation(caller, &entity.name, recall).await;
        }
        let filed =
            reply.insights.iter().chain(&reply.documentation).map(|each| &each.id).collect_vec();
        reply.memories.retain(|memory| !filed.contains(&&memory.id));
        Ok(reply)
    }

    /// By recall, since rules do not take a phrase such as "connection pool" for a mention. With
    /// search down, the chunks that the graph does know stay among the other memories.
    async fn documentation(
        &self,
        caller: Principal,
        name: &str,
        request: RecallRequest,
    ) -> Vec<v1::Memory> {
        let request = RecallRequest {
            query: name.to_owned(),
            kinds: vec![v1::Kind::Chunk.into()],
            ..request
        };
        let found = self.peers.acting_as(caller).search().recall(request).await;
        let hits = found.into_iter().flat_map(|found| found.into_inner().hits);
        let terms = query_terms(name);
        let names_it = |chunk: &v1::Memory| {
            let held = TermCounts::of(&chunk.content);
            !terms.is_empty() && terms.iter().all(|&term| held.weight(term) > 0.0)
        };
        hits.filter_map(|hit| hit.memory).filter(names_it).collect()
    }
}

struct Explorer {
    view: View,
    depth: usize,
    limit: usize,
    truncated: bool,
}

impl Explorer {
    async fn entity(&mut self, name: &str) -> Result<ExploreResponse> {
        let identity = [self.view.identify(name).await?];
        let mut mentions = self.view.mentions(&identity, MOST_COUNTED).await?;
        // One that is named only by what no longer holds still has its history.
        if mentions[0].is_empty() && self.view.lens.moment.as_of.is_none() {
            self.view.lens.moment.history = true;
            mentions = self.view.mentions(&identity, MOST_COUNTED).await?;
        }
        let entity =
            self.view.describe(&identity, &mentions).await?.pop().ok_or_else(no_such_entity)?;
        let (ids, keys) =
            (mentions[0].iter().map(|each| each.memory_id).collect_vec(), identity[0].keys());
        let newest = self.cut(ids.clone());
        let mut facts = self.view.facts_of(&newest, Some(&keys)).await?;
        // The newest mentions may be messages, which state no facts.
        if facts.len() < self.limit && ids.len() > newest.len() {
            facts = self.view.facts_of(&ids, Some(&keys)).await?;
        }
        let memories = self.view.load_in_order(&newest).await?;
        let conflicts = self.view.reader.conflicts(&newest).await?;
        let conflicts = self.view.open_conflicts(conflicts).await?;
        let history = self.replaced_by(&newest).await?;
        let insights = self.insights(&identity[0].key).await?;
        Ok(ExploreResponse {
            insights: self.view.openings(insights),
            neighbours: self.neighbours((entity.name.clone(), ids), keys).await?,
            entity: Some(entity),
            facts: self.cut(facts),
            memories: self.view.openings(memories),
            history: self.view.openings(history),
            conflicts: self.cut(conflicts),
            ..ExploreResponse::default()
        })
    }

    async fn memory(&mut self, id: MemoryId) -> Result<ExploreResponse> {
        let memory =
            self.view.load([id]).await?.remove(&id).ok_or_else(|| Error::no_such_memory(id))?;
        let links = self.view.reader.links(&[id]).await?;
        let (conflicts, mut links): (Vec<_>, Vec<_>) =
            links.into_iter().partition(|link| link.relation == Relation::Contradicts);
        links.sort_by(|left, right| right.strength.total_cmp(&left.strength));
        let linked = links
            .iter()
            .map(|link| link.other_than(id))
            .unique()
            .take(limits::HITS + 1)
            .collect_vec();
        let mut linked = self.view.load_in_order(&linked).await?;
        linked.retain(|other| self.view.admits(other));

        let (mut history, mut next) = (Vec::<Memory>::new(), memory.superseded_by);
        while let Some(by) = next.filter(|by| by.id != id && history.len() < self.limit) {
            let Some(later) = self.view.load([by.id]).await?.remove(&by.id) else { break };
            next = later.superseded_by;
            history.insert(0, later);
        }
        history.extend(self.replaced_by(&[id]).await?);
        let sources = self.view.load_in_order(&memory.body.source.derived_from).await?;
        let conflicts = self.view.open_conflicts(conflicts).await?;
        let neighbours = self.neighbours((String::new(), vec![id]), Vec::new()).await?;
        // It was asked for by id, so its facts are given with their ends, and not left out.
        self.view.lens.moment.history = true;
        let facts = self.view.facts_of(&[id], None).await?;
        let [linked, history, sources] = [linked, history, sources].map(|list| self.cut(list));
        Ok(ExploreResponse {
            neighbours,
            facts: self.cut(facts),
            conflicts: self.cut(conflicts),
            memories: self.view.openings(linked),
            history: self.view.openings(history),
            sources: self.view.openings(sources),
            memory: Some(self.view.opening(memory)),
            ..ExploreResponse::default()
        })
    }

    async fn insights(&mut self, key: &EntityKey) -> Result<Vec<Memory>> {
        let View { reader, lens } = &mut self.view;
        if !reader.has_any(Kind::Insight).await? {
            return Ok(Vec::new());
        }
        let mentions = reader.mentioning(lens, key, &[Kind::Insight], None, self.limit + 1).await?;
        let ids = self.cut(mentions.iter().map(|each| each.memory_id).collect());
        self.view.load_in_order(&ids).await
    }

    /// What these memories replaced, and what that replaced in its turn. Newest first.
    async fn replaced_by(&mut self, ids: &[MemoryId]) -> Result<Vec<Memory>> {
        let (mut found, mut frontier) = (Vec::<Memory>::new(), ids.to_vec());
        let mut seen = HashSet::from_iter(ids.iter().copied());
        while !frontier.is_empty() && found.len() <= self.limit {
            let rows = self.view.reader.supersessions_by(&frontier).await?;
            let mut olds = self
                .view
                .load(rows.iter().map(|row| row.old).filter(|&id| seen.insert(id)))
                .await?;
            olds.retain(|_, old| {
                old.superseded_by.is_some() && old.held_at(&self.view.lens.moment.with_history())
            });
            frontier = olds.keys().copied().collect();
            found.extend(olds.into_values());
        }
        found.sort_by_key(|memory| Reverse(memory.seniority()));
        Ok(self.cut(found))
    }

    fn cut<Item>(&mut self, mut items: Vec<Item>) -> Vec<Item> {
        self.truncated |= items.len() > self.limit;
        items.truncate(self.limit);
        items
    }
}
