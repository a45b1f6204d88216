//! The ingest service: the only writer of memories. It calls no other service.

mod access;
mod actions;
mod activity;
mod apply;
mod changes;
mod create;
mod erasure;
mod extraction;
mod forget;
mod import;
mod insights;
mod jobs;
mod knowledge;
mod links;
mod model;
mod pairs;
mod preferences;
mod prune;
mod receipts;
mod reinforce;
mod retry;
mod topics;
mod update;

use std::time::Duration;

use scrubjay_core::limits;
use scrubjay_crawl::Crawler;
use scrubjay_proto::{
    internal::{self, change_service_server::ChangeServiceServer},
    v1::{self, ingest_service_server::IngestServiceServer, job_service_server::JobServiceServer},
};
use scrubjay_runtime::{Relay, Tasks, Worker, rpcs};
use scrubjay_store::Store;
use tonic::service::Routes;

use crate::create::Committer;
pub use crate::{activity::ActivityPolicy, extraction::Extractor, preferences::set_defaults};

#[derive(Clone)]
struct Ingest {
    store: Store,
    relay: Relay,
    committer: Committer,
    /// Nothing when there is no language model.
    extractor: Option<Extractor>,
    crawler: Crawler,
}

/// Starts the service's background tasks, and returns its routes.
pub fn start(
    worker: Worker,
    extractor: Option<Extractor>,
    crawler: Crawler,
    policy: ActivityPolicy,
    audit_kept_for: Duration,
    tasks: &Tasks,
) -> Routes {
    let Worker { store, relay, .. } = worker.clone();
    tasks.spawn_abortable(prune::keep_pruning(store.clone(), audit_kept_for));
    let committer = Committer::start(store.clone(), relay.clone());
    let ingest = Ingest { store, relay, committer, extractor, crawler };
    jobs::start_workers(&ingest, worker.clone(), tasks);
    let memories = IngestServiceServer::new(ingest.clone());
    let mut routes = Routes::new(memories.max_decoding_message_size(limits::REQUEST_BYTES))
        .add_service(JobServiceServer::new(ingest.clone()))
        .add_service(ChangeServiceServer::new(ingest.clone()));
    for serve in [access::serve, erasure::serve, knowledge::serve, model::serve, topics::serve] {
        routes = serve(routes, ingest.clone());
    }
    activity::start(routes, ingest, policy, worker, tasks)
}

rpcs! {
    impl v1::ingest_service_server::IngestService for Ingest {
        create_memory(CreateMemoryRequest) -> Memory = create;
        batch_create_memories(BatchCreateMemoriesRequest) -> BatchCreateMemoriesResponse = create_batch;
        update_memory(UpdateMemoryRequest) -> Memory = update;
        delete_memory(DeleteMemoryRequest) -> DeleteMemoryResponse = delete;
        forget_memories(ForgetMemoriesRequest) -> ForgetMemoriesResponse = forget;
        settle_conflict(SettleConflictRequest) -> SettleConflictResponse = settle;
        retry_failed_work(RetryFailedWorkRequest) -> RetryFailedWorkResponse = retry;
        link_memories(LinkMemoriesRequest) -> Link = link;
        unlink_memories(UnlinkMemoriesRequest) -> UnlinkMemoriesResponse = unlink;
        get_lifecycle(GetLifecycleRequest) -> Lifecycle = lifecycle;
        update_lifecycle(UpdateLifecycleRequest) -> Lifecycle = prefer;
        import_memories(ImportMemoriesRequest) -> ImportMemoriesResponse = import;
        create_insights(CreateInsightsRequest) -> CreateInsightsResponse = store_insights;
    }
}

rpcs! {
    impl v1::job_service_server::JobService for Ingest {
        get_job(GetJobRequest) -> Job = job;
        list_jobs(ListJobsRequest) -> ListJobsResponse = jobs;
        retry_job(RetryJobRequest) -> Job = requeue;
        get_usage(GetUsageRequest) -> Usage = usage;
    }
}

rpcs! {
    impl internal::change_service_server::ChangeService for Ingest {
        apply(ApplyRequest) -> ApplyResponse = apply_changes;
        reinforce(ReinforceRequest) -> ReinforceResponse = count_recalls;
    }
}
