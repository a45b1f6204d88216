//! The consolidator service: timed passes over memories. It changes them only by calling ingest.

mod compare;
mod dream;
mod erasure;
mod log;
mod pass;
mod purge;
mod review;
mod runs;
mod schedule;

use std::sync::Arc;

use foldhash::HashSet;
use parking_lot::Mutex;
use scrubjay_core::{ErrorKind, Result, TenantId, UserId};
use scrubjay_proto::{
    reply,
    v1::{
        self, consolidator_service_server::ConsolidatorServiceServer,
        dream_service_server::DreamServiceServer, erasure_service_server::ErasureServiceServer,
    },
};
use scrubjay_runtime::{Peers, Tasks, rpcs};
use scrubjay_store::Store;
use tonic::service::Routes;

pub use self::{
    erasure::BackupCount,
    schedule::{Safeguard, Schedule},
};

#[derive(Clone)]
struct Consolidator {
    store: Store,
    peers: Peers,
    tasks: Tasks,
    count_backups: BackupCount,
    running: Arc<Mutex<HashSet<Covered>>>,
}

/// A run's tenant, and its owner if it has one.
type Covered = (TenantId, Option<UserId>);

/// Starts the timed passes, and returns the service's routes.
pub fn start(
    store: Store,
    peers: Peers,
    schedule: Schedule,
    count_backups: BackupCount,
    tasks: &Tasks,
) -> Routes {
    let consolidator =
        Consolidator { store, peers, tasks: tasks.clone(), count_backups, running: Arc::default() };
    tasks.spawn_abortable(consolidator.clone().keep(schedule));
    Routes::new(ConsolidatorServiceServer::new(consolidator.clone()))
        .add_service(ErasureServiceServer::new(consolidator.clone()))
        .add_service(DreamServiceServer::new(consolidator))
}

rpcs! {
    impl v1::consolidator_service_server::ConsolidatorService for Consolidator {
        start_run(StartRunRequest) -> Run = run_now;
        get_run(GetRunRequest) -> Run = get;
        list_runs(ListRunsRequest) -> ListRunsResponse = list;
        list_actions(ListActionsRequest) -> ListActionsResponse = actions;
        undo_run(UndoRunRequest) -> Run = undo;
    }
}

rpcs! {
    impl v1::dream_service_server::DreamService for Consolidator {
        start_dream(StartDreamRequest) -> Dream = dream;
    }
}

rpcs! {
    impl v1::erasure_service_server::ErasureService for Consolidator {
        create_erasure(CreateErasureRequest) -> Erasure = erase;
    }
}

/// Whether a change was made. It is no failure if somebody changed or erased the memory first.
fn was_made<Reply>(outcome: tonic::Result<tonic::Response<Reply>>) -> Result<bool> {
    match reply(outcome) {
        Err(error) if matches!(error.kind, ErrorKind::Conflict | ErrorKind::NotFound) => Ok(false),
        outcome => outcome.map(|_| true),
    }
}
