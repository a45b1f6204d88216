//! Storing new memories.
//!
//! A request is validated here, queued for the committer, and planned together with the others
//! that arrived during the last commit.

mod committer;
mod draft;
mod plan;
mod transcript;

use itertools::Itertools as _;
use scrubjay_core::{Body, Error, JobId, Principal, Result, Role, limits, time};
use scrubjay_proto::{
    convert,
    v1::{BatchCreateMemoriesRequest, BatchCreateMemoriesResponse, CreateMemoryRequest, Memory},
};
use scrubjay_runtime::trace;
use scrubjay_store::Writer;

use self::plan::Plan;
pub(crate) use self::{
    committer::Committer,
    draft::{Draft, read_text},
};
use crate::{
    Ingest,
    extraction::Order,
    receipts::{self, RequestKey},
};

/// One caller's new memories, to be stored all or none.
pub(crate) struct Write {
    caller: Principal,
    drafts: Vec<Draft>,
    /// A batch's messages may have been sent before. A lone message is always a new event.
    is_transcript: bool,
    extraction: Option<Order>,
    trace: String,
}

/// What became of a [`Write`].
#[derive(Clone)]
pub(crate) struct Stored {
    pub(crate) memories: Vec<scrubjay_core::Memory>,
    added: usize,
    job: Option<JobId>,
}

impl Ingest {
    pub(crate) async fn create(
        &self,
        caller: Principal,
        request: CreateMemoryRequest,
    ) -> Result<Memory> {
        caller.require(Role::Writer)?;
        let drafts = vec![Draft::read(&caller, request, time::now())?];
        let stored = self.committer.commit(Write::new(caller, drafts)).await?.memories.pop();
        let memory = stored.ok_or_else(|| Error::internal("a write stored nothing"))?;
        Ok(convert::memory(memory, time::now()))
    }

    pub(crate) async fn create_batch(
        &self,
        caller: Principal,
        request: BatchCreateMemoriesRequest,
    ) -> Result<BatchCreateMemoriesResponse> {
        caller.require(Role::Writer)?;
        if request.memories.is_empty() {
            return Err(Error::invalid("memories is empty"));
        }
        limits::check("memories", request.memories.len(), limits::BATCH_MEMORIES, "entries")?;
        let (batch_key, now) = (RequestKey::read(&request.request_id, &request)?, time::now());
        let extraction = Order::read(request.extraction, self.extractor.is_some())?;
        let read = |(index, request)| {
            let draft = Draft::read(&caller, request, now);
            let mut draft = draft.map_err(|error| error.at(format_args!("memories[{index}]")))?;
            draft.key = draft.key.or_else(|| Some(batch_key.as_ref()?.item(index)));
            Ok(draft)
        };
        let drafts =
            request.memories.into_iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
        if !drafts.iter().filter_map(|draft| Some(&draft.key.as_ref()?.id)).all_unique() {
            return Err(receipts::reused());
        }
        let write = Write { is_transcript: true, extraction, ..Write::new(caller.clone(), drafts) };
        let Stored { memories, added, job } = self.committer.commit(write).await?;
        Ok(BatchCreateMemoriesResponse {
            memories: convert::memories(memories, time::now()),
            added: added.try_into().map_err(Error::internal)?,
            job: match job {
                Some(id) => Some(self.describe_job(&caller, id).await?),
                None => None,
            },
            redactions: Vec::new(),
        })
    }
}

/// Carries out one tenant's writes in a transaction. One that is refused fails alone.
pub(crate) async fn store_within(
    writer: &mut Writer,
    writes: &[Write],
) -> Result<Vec<Result<Stored>>> {
    let now = time::now();
    let mut plan = Plan::prepare(writer, writes, now).await?;
    let mut outcomes = writes.iter().map(|write| plan.add(write)).collect_vec();
    plan.execute(writer).await?;
    for (write, outcome) in writes.iter().zip(&mut outcomes) {
        if let (Some(order), Ok(stored)) = (&write.extraction, outcome) {
            stored.job = order.place(writer, &stored.memories, &write.trace, now).await?;
        }
    }
    Ok(outcomes)
}

impl Write {
    /// Stores bodies that are known to be valid.
    pub(crate) fn of_bodies(caller: Principal, bodies: impl IntoIterator<Item = Body>) -> Self {
        let drafts = bodies.into_iter().map(|body| Draft::new(&caller, body)).collect();
        Self::new(caller, drafts)
    }

    fn new(caller: Principal, drafts: Vec<Draft>) -> Self {
        Self { caller, drafts, is_transcript: false, extraction: None, trace: trace::current() }
    }
}
