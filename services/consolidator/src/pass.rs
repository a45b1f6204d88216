//! One run's way through its queues.
//!
//! A batch's changes, their log and its leaving the queue are one transaction. So a run that is cut
//! off has done whole batches, and the next finds just the rest.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use scrubjay_core::{
    Memory, MemoryId, Principal, Result, RunId, TenantId, UserId,
    lifecycle::{Act, Deed, Run},
};
use scrubjay_proto::{
    convert,
    internal::{ApplyRequest, Change, change::Action},
};
use scrubjay_runtime::Clients;
use scrubjay_store::{Reach, Reader};

use crate::{Consolidator, was_made};

/// After so many, a batch that is in constant use is left for the next run.
const TRIES: u32 = 4;

pub(crate) struct Pass<'a> {
    consolidator: &'a Consolidator,
    pub(crate) tenant: &'a TenantId,
    run: RunId,
    pub(crate) reach: Reach,
    pub(crate) started_at: Timestamp,
    /// What a dry run would have done.
    rehearsal: Option<Vec<(UserId, Deed)>>,
    /// What the run has archived, each with the memory that took it in if one did. The index hears of
    /// it only later, and in a dry run never.
    pub(crate) gone: HashMap<MemoryId, Option<MemoryId>>,
    pub(crate) flagged: HashSet<[MemoryId; 2]>,
    was_overtaken: bool,
    retries: u32,
}

/// What is to become of some of one owner's memories.
#[derive(Default)]
pub(crate) struct Batch {
    pub(crate) deeds: Vec<Deed>,
    request: ApplyRequest,
}

impl Batch {
    /// Nothing is done if the memory changes meanwhile.
    pub(crate) fn rest_on(&mut self, memory: &Memory) {
        self.request.expected_versions.insert(memory.id.to_string(), memory.version);
    }

    pub(crate) fn add(&mut self, action: Action) {
        self.request.changes.push(Change { action: Some(action) });
    }
}

impl<'a> Pass<'a> {
    pub(crate) fn new(consolidator: &'a Consolidator, tenant: &'a TenantId, run: &Run) -> Self {
        Self {
            consolidator,
            tenant,
            run: run.id,
            reach: run.owner.clone().map_or(Reach::Fading, Reach::Owner),
            started_at: run.started_at,
            rehearsal: None,
            gone: HashMap::default(),
            flagged: HashSet::default(),
            was_overtaken: false,
            retries: 0,
        }
    }

    pub(crate) fn dry(consolidator: &'a Consolidator, tenant: &'a TenantId, run: &Run) -> Self {
        Self { rehearsal: Some(Vec::new()), ..Self::new(consolidator, tenant, run) }
    }

    pub(crate) async fn reshape(&mut self) -> Result<()> {
        self.review().await?;
        self.compare().await
    }

    pub(crate) fn rehearsed(self) -> impl Iterator<Item = (UserId, Deed)> + use<> {
        self.rehearsal.into_iter().flatten()
    }

    pub(crate) async fn read(&self) -> Result<Reader> {
        self.consolidator.store.read(self.tenant).await
    }

    pub(crate) fn clients(&self, owner: &UserId) -> Clients {
        self.consolidator.peers.acting_as(Principal::on_behalf_of(self.tenant, owner))
    }

    /// If somebody else got to one of its memories first, the batch stays in its queue.
    pub(crate) async fn submit(&mut self, owner: &UserId, mut batch: Batch) -> Result<()> {
        let deeds = std::mem::take(&mut batch.deeds);
        if let Some(rehearsal) = &mut self.rehearsal {
            rehearsal.extend(deeds.into_iter().map(|deed| (owner.clone(), deed)));
            return Ok(());
        }
        deeds.iter().for_each(|deed| batch.add(Action::Act(convert::action(deed.clone()))));
        let request = ApplyRequest { run_id: self.run.to_string(), ..batch.request };
        if !was_made(self.clients(owner).changes().apply(request).await)? {
            self.take_back(deeds);
        }
        Ok(())
    }

    /// Whether to move on in the queue. Otherwise what is left of the last batch is read again.
    pub(crate) fn moves_on(&mut self) -> bool {
        self.retries = if std::mem::take(&mut self.was_overtaken) { self.retries + 1 } else { 0 };
        self.retries.is_multiple_of(TRIES)
    }

    fn take_back(&mut self, deeds: Vec<Deed>) {
        self.was_overtaken = true;
        for Deed { memory, act, .. } in deeds {
            match act {
                Act::Promote { .. } => {}
                Act::Archive => _ = self.gone.remove(&memory),
                Act::Merge { other } => _ = self.gone.remove(&other),
                Act::Flag { other, .. } => _ = self.flagged.remove(&[memory, other]),
            }
        }
    }
}
