//! Recall by the life cycle's ranking, which favours what has been used.

mod fusion;

use itertools::Itertools as _;
use scrubjay_core::{
    Filter, Memory, MemoryId, Moment, Principal, Result,
    graph::{Relation, Tie},
    index::{Match, Scope},
    limits,
    text::query_terms,
    time,
};
use scrubjay_proto::{
    convert,
    internal::ReinforceRequest,
    v1::{FusedHit, LinkedMemory, RecallByUseRequest, RecallByUseResponse},
};

use self::fusion::{Fusion, Way};
use super::{SPARE, check_query, is_in_scope, selection};
use crate::Search;

impl Search {
    pub(crate) async fn find_by_use(
        &self,
        caller: Principal,
        request: RecallByUseRequest,
    ) -> Result<RecallByUseResponse> {
        check_query(&request.query)?;
        let (filter, pools) = (Filter::try_from(&request)?, self.standing(&caller).await?.pools);
        let settings = self.store.read(&caller.tenant).await?.settings(&caller.user).await?;
        let limit = limits::count_or(
            "limit",
            request.limit,
            settings.retrieval.default_limit,
            limits::HITS,
        )?;
        let (now, mut fusion) = (time::now(), Fusion::new(&settings, limit));
        // What is superseded stays in, at a penalty.
        let scope = Scope::new(&caller, pools, filter, Moment::present(now).with_history());

        for (way, memories) in
            self.search_each_way(&caller, &scope, &request.query, fusion.depth).await?
        {
            fusion.add(way, memories);
        }
        let seeds = fusion.seeds();
        let neighbours = self.neighbours(&caller, &scope, &seeds, |_| true).await?.into_iter();
        let neighbours =
            neighbours.map(|(_, _, memory)| memory).filter(|memory| is_in_scope(memory, &scope));
        fusion.add(Way::Graph, neighbours.unique_by(|memory| memory.id).collect());

        let found = fusion.finish(now);
        let ids = found.iter().map(|each| each.memory.id).collect_vec();
        let conflicts = self
            .neighbours(&caller, &scope, &ids, |tie| tie.link.relation == Relation::Contradicts)
            .await?;
        let conflicts = conflicts.into_iter().filter(|(_, _, other)| !other.body.archived);
        let linked = |(id, tie, other)| {
            (
                id,
                LinkedMemory {
                    link: Some(convert::link(tie)),
                    memory: Some(convert::opening(other, now)),
                },
            )
        };
        let mut contradictions = conflicts.map(linked).into_group_map();

        let recalls = ids.iter().map(|id| (id.to_string(), 1)).collect();
        let used = ReinforceRequest { recalls, spreads: true };
        if !ids.is_empty()
            && self.usage.send(&caller.tenant, &caller.user, used.clone()).await.is_err()
        {
            self.usage.keep((caller.tenant, caller.user), used);
        }
        let hits = found.into_iter().map(|each| FusedHit {
            contradictions: contradictions.remove(&each.memory.id).unwrap_or_default(),
            memory: Some(convert::memory(each.memory, now)),
            score: each.score,
            found_by: each.ways.iter().map(ToString::to_string).collect(),
        });
        Ok(RecallByUseResponse { hits: hits.collect() })
    }

    /// With the embedder down, meaning finds nothing and the rest go on.
    async fn search_each_way(
        &self,
        caller: &Principal,
        scope: &Scope,
        query: &str,
        depth: usize,
    ) -> Result<[(Way, Vec<Memory>); 3]> {
        let (terms, mut by_meaning, mut by_keyword) = (query_terms(query), Vec::new(), Vec::new());
        if let Ok(Some((model, vector))) = self.embed(query).await {
            by_meaning = self.index.match_vector(scope, &model, &vector, depth + SPARE).await?;
        }
        if !terms.is_empty() {
            by_keyword = self.index.match_terms(scope, &terms, depth + SPARE).await?;
        }
        let selection = selection(caller, scope);
        let by_time = self.store.read(&scope.tenant).await?.last_used(&selection, depth).await?;
        let memories =
            |loaded: Vec<(Memory, Match)>| loaded.into_iter().map(|(memory, _)| memory).collect();
        Ok([
            (
                Way::Semantic,
                memories(self.load(caller, scope, &by_meaning, |each| each.id, depth).await?),
            ),
            (
                Way::Keyword,
                memories(self.load(caller, scope, &by_keyword, |each| each.id, depth).await?),
            ),
            (Way::Temporal, by_time),
        ])
    }

    /// Each of `ids` with a link of its and the memory at the far end, strongest first.
    async fn neighbours(
        &self,
        caller: &Principal,
        scope: &Scope,
        ids: &[MemoryId],
        wanted: fn(&Tie) -> bool,
    ) -> Result<Vec<(MemoryId, Tie, Memory)>> {
        let mut reader = self.store.read(&scope.tenant).await?;
        let ties = reader.ties(ids).await?.into_iter().filter(wanted);
        let steps = ties.flat_map(|tie| [(tie.link.from, tie), (tie.link.to, tie)]);
        let steps =
            steps.filter(|(near, _)| ids.contains(near)).take(limits::PAGE_SIZE).collect_vec();
        let far = steps.iter().map(|(near, tie)| tie.link.other_than(*near)).unique().collect_vec();
        let memories = reader.get_many(caller, &far, scope.moment.now).await?;
        let with_memory = |(near, tie): (MemoryId, Tie)| {
            Some((near, tie, memories.get(&tie.link.other_than(near))?.clone()))
        };
        Ok(steps.into_iter().filter_map(with_memory).collect())
    }
}
