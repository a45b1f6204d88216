//! Recall: gather candidates by keyword and by meaning, rank them, and fit the reply.

mod by_use;
mod candidates;
mod conflicts;
mod context;
mod own_writes;
mod reply;
mod rerank;
mod unindexed;

use scrubjay_core::{
    Error, Filter, Memory, MemoryId, Principal, Result, State,
    index::{Attributes, Scope},
    limits,
};
use scrubjay_prose::asks_about_past;
use scrubjay_proto::{
    convert::read_moment,
    v1::{Degradation, RecallRequest, RecallResponse},
};
use scrubjay_store::Selection;

pub(crate) use self::{candidates::CANDIDATES, own_writes::Settled, reply::hit};
use self::{
    candidates::{Lacking, note},
    reply::Form,
    rerank::{RERANKED, rerank},
};
use crate::{
    Search,
    ranking::{self, CONFIDENT, Ranked},
};

const DEFAULT_LIMIT: usize = 10;
/// Ranked beyond what is wanted, for those that turn out to be replaced for this reader, or gone.
const SPARE: usize = 20;

impl Search {
    pub(crate) async fn find(
        &self,
        caller: Principal,
        request: RecallRequest,
    ) -> Result<RecallResponse> {
        check_query(&request.query)?;
        let limit = limits::count_or("limit", request.limit, DEFAULT_LIMIT, limits::HITS)?;
        let reach = limits::count_or("context", request.context, 0, limits::CONTEXT)? as u32;
        let (form, filter) = (Form::of(&request)?, Filter::try_from(&request)?);

        let standing = self.standing(&caller).await?;
        let mut lacking = Lacking::new();
        lacking.extend(standing.is_backlogged.then_some(Degradation::Backlog));
        lacking.extend(self.health.is_down("graph").then_some(Degradation::Graph));
        let mut moment = read_moment(request.as_of, request.known_at, request.history)?;
        // A caller who gives a time has said exactly which past they mean.
        if moment.as_of.or(moment.known_at).is_none() {
            moment.history |= asks_about_past(&request.query, moment.now);
        }
        let scope = Scope::new(&caller, standing.pools, filter, moment);
        let wanted = self.reranker.as_ref().map_or(limit, |_| limit.max(RERANKED));
        let (query, candidates) = self
            .gather(&caller, &scope, &request.query, &standing.unindexed, wanted, &mut lacking)
            .await?;

        let ranked = ranking::rank(&query, &candidates, wanted + SPARE);
        let mut hits = self.load(&caller, &scope, &ranked, |ranked| ranked.id, wanted).await?;
        if let Some(reranker) = self.reranker.as_deref().filter(|_| !hits.is_empty())
            && let Err(error) = rerank(reranker, &request.query, &mut hits).await
        {
            note(&mut lacking, Degradation::Reranker, &error);
        }
        hits.truncate(limit);
        let rivals = self.put_newer_first(&caller, &scope, &ranked, &mut hits).await?;
        hits.truncate(limit);
        self.usage.note(&caller.tenant, &caller.user, useful(&hits, request.min_score));
        let memories = hits.iter().map(|(memory, _)| memory).collect();
        let contexts = self.contexts(&caller, &scope, memories, reach).await?;
        Ok(form.reply(hits, &rivals, contexts, &lacking, moment.at()))
    }

    /// The first `limit` of `found` that hold up against the store, which the index may trail.
    pub(crate) async fn load<Found: Clone>(
        &self,
        caller: &Principal,
        scope: &Scope,
        found: &[Found],
        id: fn(&Found) -> MemoryId,
        limit: usize,
    ) -> Result<Vec<(Memory, Found)>> {
        let (mut loaded, mut batches) = (Vec::with_capacity(limit), found.chunks(limit));
        while loaded.len() < limit
            && let Some(batch) = batches.next()
        {
            let ids = Vec::from_iter(batch.iter().map(id));
            let mut memories = self
                .store
                .read(&scope.tenant)
                .await?
                .get_many_at(caller, &ids, &scope.moment)
                .await?;
            let stored =
                batch.iter().filter_map(|each| Some((memories.remove(&id(each))?, each.clone())));
            loaded.extend(stored.filter(|(memory, _)| is_in_scope(memory, scope)));
        }
        loaded.truncate(limit);
        Ok(loaded)
    }
}

/// The scope as SQL selects it, with what has been replaced left in.
fn selection(caller: &Principal, scope: &Scope) -> Selection {
    Selection {
        filter: scope.filter.clone(),
        states: vec![State::Active, State::Superseded],
        ..Selection::all(caller, scope.moment.now)
    }
}

fn check_query(query: &str) -> Result<()> {
    if query.trim().is_empty() {
        return Err(Error::invalid("query is empty").because("empty_query"));
    }
    limits::check("query", limits::length(query), limits::QUERY_CHARS, "characters")
}

/// The first hit and the confident ones. The rest only fill the list, which is no use of them.
/// Nor is a hit of use that `min_score` keeps from the caller.
fn useful(hits: &[(Memory, Ranked)], min_score: f64) -> impl Iterator<Item = &Memory> {
    hits.iter().enumerate().filter_map(move |(rank, (memory, ranked))| {
        let score = ranked.score(&hits[0].1);
        ((rank == 0 || score >= CONFIDENT) && f64::from(score) >= min_score).then_some(memory)
    })
}

/// Whether a memory that the caller may see is one that the search asks for.
fn is_in_scope(memory: &Memory, scope: &Scope) -> bool {
    memory.held_at(&scope.moment)
        && scope.filter.visibility.is_none_or(|wanted| wanted == memory.body.visibility)
        && scope.admission().admits(&Attributes::of(memory, memory.valid_to()))
}
