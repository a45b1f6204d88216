//! Refreshing a base: a crawl of all its origins, which changes nothing until it has ended.

use itertools::Itertools as _;
use scrubjay_core::{Error, Memory, Principal, Result};
use scrubjay_proto::v1::{RefreshKnowledgeBaseRequest, RefreshKnowledgeBaseResponse};
use scrubjay_store::{Durability, knowledge::Outcome};

use super::{
    CHUNKS_AT_ONCE,
    crawl::{Crawl, Purpose},
    filing::CRAWLER,
    page_limit,
};
use crate::{Ingest, changes::Changes};

impl Ingest {
    pub(super) async fn refresh(
        &self,
        caller: Principal,
        request: RefreshKnowledgeBaseRequest,
    ) -> Result<RefreshKnowledgeBaseResponse> {
        let limit = (request.limit != 0).then(|| page_limit(request.limit)).transpose()?;
        let mut changes = Changes::begin(&self.store, caller.clone(), Durability::Synced).await?;
        let mut base = changes.own_base(&request.name).await?;
        if base.origins.is_empty() {
            let message = format!(
                "the knowledge base {:?} has no page or site: upload its documents again",
                base.name
            );
            return Err(Error::invalid(message).because("no_source"));
        }
        for known in base.origins.iter_mut().filter_map(|origin| origin.page_limit.as_mut()) {
            *known = limit.unwrap_or(*known);
        }
        let origins = 0..base.origins.len();
        let id = changes.begin_crawl(&mut base, origins, Purpose::Refresh).await?;
        self.relay.commit(changes.writer).await?;
        Ok(RefreshKnowledgeBaseResponse { job: Some(self.describe_job(&caller, id).await?) })
    }
}

impl Crawl {
    /// Files the staged pages, and erases those that the site no longer has.
    pub(super) async fn swap(&self, changes: &mut Changes) -> Result<()> {
        let mut next = 0;
        while let Some((place, staged)) = changes.writer.staged_from(self.base.id, next).await? {
            // The parser's own message could quote the page.
            let bodies = serde_json::from_str(&staged);
            changes
                .file(bodies.map_err(|_| Error::internal("a staged page is malformed"))?)
                .await?;
            next = place + 1;
        }

        let (selection, mut before) = (self.base.chunks(&changes.caller, changes.now), None);
        loop {
            let mut chunks = changes.writer.list(&selection, before, CHUNKS_AT_ONCE).await?;
            let Some(last) = chunks.last() else { return Ok(()) };
            before = Some(last.id);
            let threads =
                chunks.iter().map(|chunk| chunk.body.thread.clone()).unique().collect_vec();
            let outcomes = changes.writer.outcomes(self.base.id, &threads).await?;
            let outcomes = outcomes.into_iter().into_group_map();
            chunks.retain(|chunk| self.is_stale(chunk, outcomes.get(&chunk.body.thread)));
            changes.erase(&chunks).await?;
        }
    }

    fn is_stale(&self, chunk: &Memory, outcomes: Option<&Vec<Outcome>>) -> bool {
        let is_gone = match outcomes {
            Some(outcomes) => outcomes.iter().all(|&outcome| outcome == Outcome::Dropped),
            None => !self.task.has_gaps,
        };
        is_gone && chunk.body.source.client == CRAWLER && chunk.recorded_at < self.job.created_at
    }
}
