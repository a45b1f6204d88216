//! The public API, one line a call. REST, its OpenAPI document and gRPC all come from this table.

use axum::{Router, http::Method};
use scrubjay_core::limits;
use scrubjay_proto::{to_status, v1};
use scrubjay_runtime::Clients;
use tonic::{Request, Response, Status};

use crate::{
    grpc, issuing,
    rest::{Finish, Route},
};

/// The gateway's own part in a reply, which for most calls is none.
macro_rules! finish {
    () => {
        |_, reply| Ok(reply)
    };
    ($finish:path) => {
        $finish
    };
}

macro_rules! api {
    ($($client:ident: $module:ident::{$service:ident, $server:ident} {
        $($verb:ident $path:literal => $call:ident($input:ident) -> $output:ident $(, then $finish:path)?;)+
    })+) => {
        pub(crate) fn routes() -> Vec<Route> {
            vec![$($(
                Route::new(Method::$verb, $path, |clients: Clients, input: v1::$input| async move {
                    clients.$client().$call(input).await
                }, finish!($($finish)?)),
            )+)+]
        }

        pub(crate) fn grpc_router() -> Router {
            Router::new()$(.merge(grpc::mount(
                v1::$module::$server::new(Forwarder)
                    .max_decoding_message_size(limits::REQUEST_BYTES),
            )))+
        }

        /// Passes on the message alone, so that no header of the caller's reaches a service.
        struct Forwarder;

        $(#[tonic::async_trait]
        impl v1::$module::$service for Forwarder {$(
            async fn $call(
                &self,
                request: Request<v1::$input>,
            ) -> Result<Response<v1::$output>, Status> {
                let clients = grpc::caller(&request)?;
                let (_, extensions, input) = request.into_parts();
                let reply = clients.$client().$call(input).await?.into_inner();
                let finish: Finish<v1::$output> = finish!($($finish)?);
                finish(&extensions, reply).map(Response::new).map_err(to_status)
            }
        )+})+
    };
}

api! {
    ingest: ingest_service_server::{IngestService, IngestServiceServer} {
        POST "/v1/memories" => create_memory(CreateMemoryRequest) -> Memory;
        POST "/v1/memories/batch"
            => batch_create_memories(BatchCreateMemoriesRequest) -> BatchCreateMemoriesResponse;
        PATCH "/v1/memories/{id}" => update_memory(UpdateMemoryRequest) -> Memory;
        DELETE "/v1/memories/{id}" => delete_memory(DeleteMemoryRequest) -> DeleteMemoryResponse;
        POST "/v1/memories/forget"
            => forget_memories(ForgetMemoriesRequest) -> ForgetMemoriesResponse;
        POST "/v1/conflicts/settle"
            => settle_conflict(SettleConflictRequest) -> SettleConflictResponse;
        POST "/v1/status/retry"
            => retry_failed_work(RetryFailedWorkRequest) -> RetryFailedWorkResponse;
        POST "/v1/memories/import"
            => import_memories(ImportMemoriesRequest) -> ImportMemoriesResponse;
        POST "/v1/insights" => create_insights(CreateInsightsRequest) -> CreateInsightsResponse;
        POST "/v1/links" => link_memories(LinkMemoriesRequest) -> Link;
        POST "/v1/links/remove" => unlink_memories(UnlinkMemoriesRequest) -> UnlinkMemoriesResponse;
        GET "/v1/lifecycle" => get_lifecycle(GetLifecycleRequest) -> Lifecycle;
        POST "/v1/lifecycle" => update_lifecycle(UpdateLifecycleRequest) -> Lifecycle;
    }
    access: access_service_server::{AccessService, AccessServiceServer} {
        GET "/v1/me" => get_caller(GetCallerRequest) -> Caller;
        GET "/v1/projects" => list_projects(ListProjectsRequest) -> ListProjectsResponse;
        PATCH "/v1/projects/{name}" => update_project(UpdateProjectRequest) -> Project;
        POST "/v1/projects/{name}/members" => set_member(SetMemberRequest) -> Project;
        DELETE "/v1/projects/{name}/members/{user}" => remove_member(RemoveMemberRequest) -> Project;
        GET "/v1/users" => list_users(ListUsersRequest) -> ListUsersResponse;
        PATCH "/v1/users/{name}" => update_user(UpdateUserRequest) -> User;
        POST "/v1/users/{name}/hand-over" => hand_over(HandOverRequest) -> HandOverResponse;
        POST "/v1/tokens" => issue_token(IssueTokenRequest) -> IssuedToken, then issuing::sign;
        GET "/v1/tokens" => list_tokens(ListTokensRequest) -> ListTokensResponse;
        DELETE "/v1/tokens/{id}" => revoke_token(RevokeTokenRequest) -> Token;
        GET "/v1/audit" => list_audit_entries(ListAuditEntriesRequest) -> ListAuditEntriesResponse;
    }
    jobs: job_service_server::{JobService, JobServiceServer} {
        GET "/v1/jobs" => list_jobs(ListJobsRequest) -> ListJobsResponse;
        GET "/v1/jobs/{id}" => get_job(GetJobRequest) -> Job;
        POST "/v1/jobs/{id}/retry" => retry_job(RetryJobRequest) -> Job;
        GET "/v1/usage" => get_usage(GetUsageRequest) -> Usage;
    }
    knowledge: knowledge_service_server::{KnowledgeService, KnowledgeServiceServer} {
        POST "/v1/knowledge/{name}/learn"
            => learn(LearnRequest) -> LearnResponse;
        POST "/v1/knowledge"
            => create_knowledge_base(CreateKnowledgeBaseRequest) -> KnowledgeBase;
        GET "/v1/knowledge/{name}"
            => get_knowledge_base(GetKnowledgeBaseRequest) -> KnowledgeBase;
        GET "/v1/knowledge"
            => list_knowledge_bases(ListKnowledgeBasesRequest) -> ListKnowledgeBasesResponse;
        POST "/v1/knowledge/{name}/refresh"
            => refresh_knowledge_base(RefreshKnowledgeBaseRequest) -> RefreshKnowledgeBaseResponse;
        DELETE "/v1/knowledge/{name}"
            => delete_knowledge_base(DeleteKnowledgeBaseRequest) -> DeleteKnowledgeBaseResponse;
    }
    activity: activity_service_server::{ActivityService, ActivityServiceServer} {
        POST "/v1/activity/events" => record_event(RecordEventRequest) -> RecordEventResponse;
        GET "/v1/activity/events" => list_events(ListEventsRequest) -> ListEventsResponse;
        POST "/v1/activity/prune" => prune_events(PruneEventsRequest) -> PruneEventsResponse;
        GET "/v1/activity/settings"
            => get_activity_settings(GetActivitySettingsRequest) -> ActivitySettings;
        POST "/v1/activity/settings"
            => update_activity_settings(UpdateActivitySettingsRequest) -> ActivitySettings;
    }
    topics: topic_service_server::{TopicService, TopicServiceServer} {
        POST "/v1/topics" => put_topic(PutTopicRequest) -> Topic;
        GET "/v1/topics" => list_topics(ListTopicsRequest) -> ListTopicsResponse;
        GET "/v1/topics/{file_name}" => get_topic(GetTopicRequest) -> Topic;
        POST "/v1/topics/{file_name}/rename" => rename_topic(RenameTopicRequest) -> Topic;
        POST "/v1/topics/{file_name}/archive"
            => archive_topic(ArchiveTopicRequest) -> ArchiveTopicResponse;
    }
    search: search_service_server::{SearchService, SearchServiceServer} {
        POST "/v1/recall" => recall(RecallRequest) -> RecallResponse;
        POST "/v1/recall/by-use" => recall_by_use(RecallByUseRequest) -> RecallByUseResponse;
        GET "/v1/statistics" => get_statistics(GetStatisticsRequest) -> Statistics;
        GET "/v1/memories" => list_memories(ListMemoriesRequest) -> ListMemoriesResponse;
        GET "/v1/memories/{id}" => get_memory(GetMemoryRequest) -> Memory;
        GET "/v1/memories/{id}/versions"
            => list_memory_versions(ListMemoryVersionsRequest) -> ListMemoryVersionsResponse;
        GET "/v1/memories/{id}/similar" => find_similar(FindSimilarRequest) -> FindSimilarResponse;
        GET "/v1/brief" => get_brief(GetBriefRequest) -> GetBriefResponse;
        GET "/v1/briefing" => get_briefing(GetBriefingRequest) -> Briefing;
        GET "/v1/status" => get_status(GetStatusRequest) -> GetStatusResponse;
        POST "/v1/reindex" => start_reindex(StartReindexRequest) -> Reindex;
        GET "/v1/reindex" => get_reindex(GetReindexRequest) -> Reindex;
    }
    graph: graph_service_server::{GraphService, GraphServiceServer} {
        POST "/v1/graph/explore" => explore(ExploreRequest) -> ExploreResponse;
        POST "/v1/graph/search" => search_graph(SearchGraphRequest) -> SearchGraphResponse;
        GET "/v1/graph/entities" => list_entities(ListEntitiesRequest) -> ListEntitiesResponse;
        GET "/v1/graph/facts" => list_facts(ListFactsRequest) -> ListFactsResponse;
        GET "/v1/graph/communities"
            => list_communities(ListCommunitiesRequest) -> ListCommunitiesResponse;
        GET "/v1/conflicts" => list_conflicts(ListConflictsRequest) -> ListConflictsResponse;
        GET "/v1/duplicates" => list_duplicates(ListDuplicatesRequest) -> ListDuplicatesResponse;
        GET "/v1/graph/map" => get_map(GetMapRequest) -> MemoryMap;
        GET "/v1/memories/{id}/review" => review_memory(ReviewMemoryRequest) -> Review;
        GET "/v1/memories/{id}/related" => list_related(ListRelatedRequest) -> ListRelatedResponse;
        GET "/v1/memories/{id}/links" => list_links(ListLinksRequest) -> ListLinksResponse;
        GET "/v1/memories/{id}/sharing" => find_sharing(FindSharingRequest) -> FindSharingResponse;
        GET "/v1/graph/mentions" => list_mentions(ListMentionsRequest) -> ListMentionsResponse;
        GET "/v1/graph/relations"
            => list_subject_relations(ListSubjectRelationsRequest) -> ListSubjectRelationsResponse;
    }
    consolidator: consolidator_service_server::{ConsolidatorService, ConsolidatorServiceServer} {
        POST "/v1/runs" => start_run(StartRunRequest) -> Run;
        GET "/v1/runs" => list_runs(ListRunsRequest) -> ListRunsResponse;
        GET "/v1/runs/{id}" => get_run(GetRunRequest) -> Run;
        GET "/v1/runs/{id}/actions" => list_actions(ListActionsRequest) -> ListActionsResponse;
        POST "/v1/runs/{id}/undo" => undo_run(UndoRunRequest) -> Run;
    }
    dreams: dream_service_server::{DreamService, DreamServiceServer} {
        POST "/v1/dreams" => start_dream(StartDreamRequest) -> Dream;
    }
    erasures: erasure_service_server::{ErasureService, ErasureServiceServer} {
        POST "/v1/erasures" => create_erasure(CreateErasureRequest) -> Erasure;
    }
    tasks: task_service_server::{TaskService, TaskServiceServer} {
        POST "/v1/tasks" => create_task(CreateTaskRequest) -> Task;
        GET "/v1/tasks" => list_tasks(ListTasksRequest) -> ListTasksResponse;
        GET "/v1/tasks/{id}" => get_task(GetTaskRequest) -> Task;
        POST "/v1/tasks/claim" => claim_task(ClaimTaskRequest) -> ClaimTaskResponse;
        POST "/v1/tasks/import" => import_tasks(ImportTasksRequest) -> ImportTasksResponse;
        POST "/v1/tasks/{id}/transition"
            => transition_task(TransitionTaskRequest) -> TransitionTaskResponse;
        POST "/v1/tasks/{id}/renew" => renew_lease(RenewLeaseRequest) -> RenewLeaseResponse;
        POST "/v1/tasks/{id}/dependencies" => add_dependencies(AddDependenciesRequest) -> Task;
        POST "/v1/tasks/{id}/dependencies/remove"
            => remove_dependencies(RemoveDependenciesRequest) -> Task;
        POST "/v1/tasks/{id}/locks" => acquire_locks(AcquireLocksRequest) -> AcquireLocksResponse;
        POST "/v1/tasks/{id}/locks/release"
            => release_locks(ReleaseLocksRequest) -> ReleaseLocksResponse;
        GET "/v1/locks" => list_locks(ListLocksRequest) -> ListLocksResponse;
        POST "/v1/tasks/{id}/events" => append_task_event(AppendTaskEventRequest) -> TaskEvent;
        GET "/v1/tasks/{id}/events"
            => list_task_events(ListTaskEventsRequest) -> ListTaskEventsResponse;
    }
}

#[cfg(test)]
mod tests {
    use scrubjay_proto::json::shape;

    #[test]
    fn every_public_call_has_one_route() {
        let routes = super::routes();
        for service in shape::public_services() {
            for call in service.methods() {
                let found = routes.iter().filter(|route| route.call == call).count();
                assert_eq!(found, 1, "{}", call.full_name());
            }
        }
    }
}
