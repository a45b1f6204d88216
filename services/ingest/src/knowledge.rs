//! Knowledge bases: documents and sites, kept as chunks. No language model takes part.

mod bases;
mod crawl;
pub(crate) mod filing;
mod filtered;
mod learn;
mod refresh;
mod worker;

use scrubjay_core::{Result, limits};
use scrubjay_proto::v1::{self, knowledge_service_server::KnowledgeServiceServer};
use scrubjay_runtime::rpcs;
use tonic::service::Routes;

pub(crate) use self::{crawl::Task, worker::start_workers};
use crate::Ingest;

const USUAL_PAGES: usize = 1_000;
const MOST_PAGES: usize = 50_000;
const CHUNKS_AT_ONCE: usize = 250;

pub(crate) fn serve(routes: Routes, ingest: Ingest) -> Routes {
    routes.add_service(
        KnowledgeServiceServer::new(ingest).max_decoding_message_size(limits::REQUEST_BYTES),
    )
}

fn page_limit(given: i32) -> Result<usize> {
    limits::count_or("limit", given, USUAL_PAGES, MOST_PAGES)
}

rpcs! {
    impl v1::knowledge_service_server::KnowledgeService for Ingest {
        learn(LearnRequest) -> LearnResponse = take_in;
        create_knowledge_base(CreateKnowledgeBaseRequest) -> KnowledgeBase = create_base;
        get_knowledge_base(GetKnowledgeBaseRequest) -> KnowledgeBase = base;
        list_knowledge_bases(ListKnowledgeBasesRequest) -> ListKnowledgeBasesResponse = bases;
        refresh_knowledge_base(RefreshKnowledgeBaseRequest) -> RefreshKnowledgeBaseResponse = refresh;
        delete_knowledge_base(DeleteKnowledgeBaseRequest) -> DeleteKnowledgeBaseResponse = delete_base;
    }
}
