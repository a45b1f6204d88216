//! Searching the graph: recall finds the memories, and the graph adds what came from them.

use itertools::Itertools as _;
use scrubjay_core::{MemoryId, Principal, Result, limits};
use scrubjay_proto::{
    reply,
    v1::{RecallRequest, SearchGraphRequest, SearchGraphResponse},
};

use crate::{Graph, view::view};

const DEFAULT_LIMIT: usize = 10;

impl Graph {
    pub(crate) async fn search(
        &self,
        caller: Principal,
        request: SearchGraphRequest,
    ) -> Result<SearchGraphResponse> {
        let most = limits::count_or("limit", request.limit, DEFAULT_LIMIT, limits::HITS)?;
        let SearchGraphRequest {
            query,
            limit,
            project,
            as_of,
            known_at,
            history,
            visibility,
            facets,
            scope,
        } = request.clone();
        let recall = RecallRequest {
            query,
            limit,
            project,
            as_of,
            known_at,
            history,
            visibility,
            facets,
            scope,
            ..RecallRequest::default()
        };
        let hits = reply(self.peers.acting_as(caller.clone()).search().recall(recall).await)?.hits;
        let ids: Vec<MemoryId> =
            hits.iter().filter_map(|hit| Some(hit.memory.as_ref()?.id.parse())).try_collect()?;

        let mut view = view!(self, caller, request);
        let mut facts = view.facts_of(&ids, None).await?;
        facts.truncate(most);
        let mut mentions = view.reader.mentions_in(&ids).await?;
        mentions.sort_by_key(|mention| ids.iter().position(|&id| id == mention.memory_id));
        let keys =
            mentions.into_iter().map(|mention| mention.entity).unique().take(most).collect_vec();
        let entities = view.entities_named(&keys).await?;
        let communities = view.communities_around(&keys, most).await?;
        Ok(SearchGraphResponse { hits, facts, entities, communities })
    }
}
