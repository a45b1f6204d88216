//! Erasing and archiving, by id or by filter.

use scrubjay_core::{Error, Filter, Principal, Result, Role, State, limits, time};
use scrubjay_proto::{
    convert::{self, read_fraction, read_ids},
    v1::{
        DeleteMemoryRequest, DeleteMemoryResponse, ForgetMemoriesRequest, ForgetMemoriesResponse,
    },
};
use scrubjay_store::{Durability, Selection, Sieve};

use crate::{Ingest, changes::Changes};

const PREVIEW_SIZE: usize = 20;
/// A large selection goes in several transactions, so that other writers get their turn.
const MEMORIES_PER_TRANSACTION: usize = 250;

impl Ingest {
    pub(crate) async fn delete(
        &self,
        caller: Principal,
        request: DeleteMemoryRequest,
    ) -> Result<DeleteMemoryResponse> {
        let id = request.id.parse()?;
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let memories = changes.own(&[id]).await?;
        changes.erase(&memories).await?;
        self.relay.commit(changes.writer).await?;
        Ok(DeleteMemoryResponse {})
    }

    pub(crate) async fn forget(
        &self,
        caller: Principal,
        request: ForgetMemoriesRequest,
    ) -> Result<ForgetMemoriesResponse> {
        caller.require(Role::Writer)?;
        let selection = select(&caller, &request)?;
        if !request.confirm {
            let mut reader = self.store.read(&caller.tenant).await?;
            let count = reader.count(&selection).await?;
            let preview = convert::memories(
                reader.list(&selection, None, PREVIEW_SIZE).await?,
                selection.now,
            );
            return Ok(ForgetMemoriesResponse { count, confirmed: false, preview });
        }

        let (mut count, mut before) = (0, None);
        loop {
            let mut changes =
                Changes::begin(&self.store, caller.clone(), Durability::Synced).await?;
            let memories =
                changes.writer.list(&selection, before, MEMORIES_PER_TRANSACTION).await?;
            let Some(last) = memories.last() else { break };
            before = Some(last.id);
            count += memories.len();
            if request.archive {
                for memory in memories {
                    changes.archive(memory).await?;
                }
            } else {
                changes.erase(&memories).await?;
            }
            self.relay.commit(changes.writer).await?;
        }
        let count = convert::count(count);
        Ok(ForgetMemoriesResponse { count, confirmed: true, preview: Vec::new() })
    }
}

fn select(caller: &Principal, request: &ForgetMemoriesRequest) -> Result<Selection> {
    let filter = Filter::try_from(request)?;
    limits::check_label("thread", &request.thread)?;
    if filter == Filter::default()
        && request.ids.is_empty()
        && request.thread.is_empty()
        && request.below_retrievability.is_none()
        && !request.all
    {
        return Err(Error::invalid("give a filter, or `all` to select every memory that you own")
            .because("filter_required"));
    }
    Ok(Selection {
        filter,
        ids: read_ids("ids", &request.ids, limits::BATCH_MEMORIES)?,
        thread: Some(request.thread.clone()).filter(|thread| !thread.is_empty()),
        states: if request.archive { vec![State::Active, State::Superseded] } else { Vec::new() },
        sieve: Sieve {
            below_retrievability: read_fraction(
                "below_retrievability",
                request.below_retrievability,
            )?,
            ..Sieve::default()
        },
        ..Selection::own(caller, time::now())
    })
}
