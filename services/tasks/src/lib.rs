//! The tasks service: work items, dependencies and locks that agents share. It calls no other.
//!
//! Each change is one transaction of its tenant's only writer, so a check still holds at the commit.
//! Nothing runs in the background: a lease ends by being compared with the clock.

mod change;
mod claims;
mod dependencies;
mod events;
mod import;
mod input;
mod items;
mod locks;
mod transitions;
mod wire;

use scrubjay_core::limits;
use scrubjay_proto::v1::{self, task_service_server::TaskServiceServer};
use scrubjay_runtime::rpcs;
use scrubjay_store::Store;
use tonic::service::Routes;

struct Board {
    store: Store,
}

/// Returns the service's routes.
pub fn start(store: Store) -> Routes {
    Routes::new(
        TaskServiceServer::new(Board { store }).max_decoding_message_size(limits::REQUEST_BYTES),
    )
}

rpcs! {
    impl v1::task_service_server::TaskService for Board {
        create_task(CreateTaskRequest) -> Task = create;
        get_task(GetTaskRequest) -> Task = get;
        list_tasks(ListTasksRequest) -> ListTasksResponse = list;
        transition_task(TransitionTaskRequest) -> TransitionTaskResponse = transition;
        claim_task(ClaimTaskRequest) -> ClaimTaskResponse = claim;
        renew_lease(RenewLeaseRequest) -> RenewLeaseResponse = renew;
        add_dependencies(AddDependenciesRequest) -> Task = depend;
        remove_dependencies(RemoveDependenciesRequest) -> Task = undepend;
        acquire_locks(AcquireLocksRequest) -> AcquireLocksResponse = acquire;
        release_locks(ReleaseLocksRequest) -> ReleaseLocksResponse = release;
        list_locks(ListLocksRequest) -> ListLocksResponse = locks;
        append_task_event(AppendTaskEventRequest) -> TaskEvent = append;
        list_task_events(ListTaskEventsRequest) -> ListTaskEventsResponse = events;
        import_tasks(ImportTasksRequest) -> ImportTasksResponse = import;
    }
}
