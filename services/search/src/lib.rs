//! The search service: indexing, embedding and every read.

mod brief;
mod browse;
mod cues;
mod indexing;
mod query;
mod ranking;
mod recall;
mod reindex;
mod similar;
mod status;

use std::sync::Arc;

use parking_lot::Mutex;
use scrubjay_core::{Result, embedder::Embedder, index::Index, reranker::Reranker};
use scrubjay_proto::internal::{
    FindAlikeRequest, FindAlikeResponse,
    likeness_service_server::{LikenessService, LikenessServiceServer},
};
use scrubjay_proto::v1::{
    FindSimilarRequest, FindSimilarResponse, GetBriefRequest, GetBriefResponse, GetMemoryRequest,
    GetReindexRequest, GetStatusRequest, GetStatusResponse, ListMemoriesRequest,
    ListMemoriesResponse, ListMemoryVersionsRequest, ListMemoryVersionsResponse, Memory,
    RecallRequest, RecallResponse, Reindex, StartReindexRequest,
    search_service_server::{SearchService, SearchServiceServer},
};
use scrubjay_runtime::{Health, Tasks, Worker, rpcs};
use scrubjay_store::Store;
use tonic::service::Routes;

#[derive(Clone)]
struct Search {
    store: Store,
    index: Arc<dyn Index>,
    /// Nothing when the operator chose keywords alone.
    embedder: Option<Arc<dyn Embedder>>,
    reranker: Option<Arc<dyn Reranker>>,
    health: Health,
    settled: Arc<Mutex<recall::Settled>>,
}

/// Starts the service's workers, and returns its routes. An index that is new, damaged or of
/// another database has its rebuild queued first, so that `pending` counts it from the first call.
pub async fn start(
    worker: Worker,
    index: Arc<dyn Index>,
    embedder: Option<Arc<dyn Embedder>>,
    reranker: Option<Arc<dyn Reranker>>,
    health: Health,
    tasks: &Tasks,
) -> Result<Routes> {
    let search = Search {
        store: worker.store.clone(),
        index,
        embedder,
        reranker,
        health,
        settled: Arc::default(),
    };
    indexing::start(&search, worker, tasks).await?;
    Ok(Routes::new(SearchServiceServer::new(search.clone()))
        .add_service(LikenessServiceServer::new(search)))
}

rpcs! {
    impl SearchService for Search {
        recall(RecallRequest) -> RecallResponse = find;
        get_memory(GetMemoryRequest) -> Memory = get;
        list_memories(ListMemoriesRequest) -> ListMemoriesResponse = list;
        list_memory_versions(ListMemoryVersionsRequest) -> ListMemoryVersionsResponse = versions;
        find_similar(FindSimilarRequest) -> FindSimilarResponse = similar;
        get_brief(GetBriefRequest) -> GetBriefResponse = brief;
        get_status(GetStatusRequest) -> GetStatusResponse = status;
        start_reindex(StartReindexRequest) -> Reindex = reindex;
        get_reindex(GetReindexRequest) -> Reindex = reindexed;
    }
}

rpcs! {
    impl LikenessService for Search {
        find_alike(FindAlikeRequest) -> FindAlikeResponse = alike;
    }
}
