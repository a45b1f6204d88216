//! The search service: indexing, embedding and every read.

mod brief;
mod briefing;
mod browse;
mod cues;
mod indexing;
mod meaning;
mod query;
mod ranking;
mod recall;
mod reindex;
mod scrub;
mod similar;
mod statistics;
mod status;
mod usage;

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use scrubjay_core::{Result, embedder::Embedder, index::Index, reranker::Reranker};
use scrubjay_proto::{
    internal::{
        self, likeness_service_server::LikenessServiceServer,
        meaning_service_server::MeaningServiceServer, scrub_service_server::ScrubServiceServer,
    },
    v1::{self, search_service_server::SearchServiceServer},
};
use scrubjay_runtime::{Health, Peers, Relay, Tasks, Worker, admission, rpcs};
use scrubjay_store::Store;
use tonic::service::Routes;

/// What the operator chose for the service.
pub struct Config {
    pub index: Arc<dyn Index>,
    /// Nothing for keywords alone.
    pub embedder: Option<Arc<dyn Embedder>>,
    pub reranker: Option<Arc<dyn Reranker>>,
    /// The time between writes of what recalls have used.
    pub count_uses_every: Duration,
}

#[derive(Clone)]
struct Search {
    store: Store,
    relay: Relay,
    index: Arc<dyn Index>,
    /// Nothing when the operator chose keywords alone.
    embedder: Option<Arc<dyn Embedder>>,
    reranker: Option<Arc<dyn Reranker>>,
    health: Health,
    usage: usage::Usage,
    settled: Arc<Mutex<recall::Settled>>,
    scrubber: Arc<scrub::Scrubber>,
}

/// Starts the service's workers, and returns its routes. An index that is new, damaged or of
/// another database has its rebuild queued first, so that `pending` counts it from the first call.
pub async fn start(
    worker: Worker,
    peers: Peers,
    config: Config,
    health: Health,
    tasks: &Tasks,
) -> Result<Routes> {
    let Config { index, embedder, reranker, count_uses_every } = config;
    let search = Search {
        store: worker.store.clone(),
        relay: worker.relay.clone(),
        index,
        embedder,
        reranker,
        health,
        usage: usage::Usage::start(peers, count_uses_every, tasks),
        settled: Arc::default(),
        scrubber: Arc::default(),
    };
    tasks.spawn(|shutdown| worker.clone().run(scrub::Scrubbing(search.clone()), shutdown));
    indexing::start(&search, worker, tasks).await?;
    let routes = Routes::new(SearchServiceServer::new(search.clone()))
        .add_service(MeaningServiceServer::new(search.clone()))
        .add_service(ScrubServiceServer::new(search.clone()))
        .add_service(LikenessServiceServer::new(search.clone()));
    Ok(admission::serve(routes, search.store))
}

rpcs! {
    impl v1::search_service_server::SearchService for Search {
        recall(RecallRequest) -> RecallResponse = find;
        recall_by_use(RecallByUseRequest) -> RecallByUseResponse = find_by_use;
        get_statistics(GetStatisticsRequest) -> Statistics = statistics;
        get_memory(GetMemoryRequest) -> Memory = get;
        list_memories(ListMemoriesRequest) -> ListMemoriesResponse = list;
        list_memory_versions(ListMemoryVersionsRequest) -> ListMemoryVersionsResponse = versions;
        find_similar(FindSimilarRequest) -> FindSimilarResponse = similar;
        get_brief(GetBriefRequest) -> GetBriefResponse = brief;
        get_briefing(GetBriefingRequest) -> Briefing = briefing;
        get_status(GetStatusRequest) -> GetStatusResponse = status;
        start_reindex(StartReindexRequest) -> Reindex = reindex;
        get_reindex(GetReindexRequest) -> Reindex = reindexed;
    }
}

rpcs! {
    impl internal::likeness_service_server::LikenessService for Search {
        find_alike(FindAlikeRequest) -> FindAlikeResponse = alike;
    }
}

rpcs! {
    impl internal::meaning_service_server::MeaningService for Search {
        pair_texts(PairTextsRequest) -> PairTextsResponse = pair;
    }
}

rpcs! {
    impl internal::scrub_service_server::ScrubService for Search {
        scrub(ScrubRequest) -> ScrubResponse = scrub_now;
    }
}
