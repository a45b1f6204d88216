//! The graph service: it finds entities, facts, updates and links in new memories, and walks them.

mod communities;
mod conflicts;
mod duplicates;
mod entities;
mod explore;
mod facts;
mod learning;
mod map;
mod search;
mod subjects;
mod view;
mod walk;

use scrubjay_proto::v1::{self, graph_service_server::GraphServiceServer};
use scrubjay_runtime::{Peers, Tasks, Worker, rpcs};
use scrubjay_store::Store;
use tonic::service::Routes;

#[derive(Clone)]
struct Graph {
    store: Store,
    peers: Peers,
}

/// Starts the service's worker, and returns its routes.
pub fn start(worker: Worker, peers: Peers, tasks: &Tasks) -> Routes {
    let graph = Graph { store: worker.store.clone(), peers };
    tasks.spawn(|shutdown| worker.run(learning::Learning(graph.clone()), shutdown));
    Routes::new(GraphServiceServer::new(graph))
}

rpcs! {
    impl v1::graph_service_server::GraphService for Graph {
        explore(ExploreRequest) -> ExploreResponse = surroundings;
        search_graph(SearchGraphRequest) -> SearchGraphResponse = search;
        list_entities(ListEntitiesRequest) -> ListEntitiesResponse = entities;
        list_facts(ListFactsRequest) -> ListFactsResponse = facts;
        list_communities(ListCommunitiesRequest) -> ListCommunitiesResponse = communities;
        list_conflicts(ListConflictsRequest) -> ListConflictsResponse = conflicts;
        list_duplicates(ListDuplicatesRequest) -> ListDuplicatesResponse = duplicates;
        get_map(GetMapRequest) -> MemoryMap = map;
        review_memory(ReviewMemoryRequest) -> Review = review;
        list_related(ListRelatedRequest) -> ListRelatedResponse = related;
        list_links(ListLinksRequest) -> ListLinksResponse = links;
        list_mentions(ListMentionsRequest) -> ListMentionsResponse = mentioning;
        find_sharing(FindSharingRequest) -> FindSharingResponse = sharing;
        list_subject_relations(ListSubjectRelationsRequest) -> ListSubjectRelationsResponse = relations;
    }
}
