//! Deleting the rows of a memory, a user or a tenant, and counting those that are left.
//!
//! Each transaction leaves the store whole, so an erasure that is cut short can be asked for again.

mod ledger;
mod target;

use itertools::Itertools as _;
use scrubjay_core::{Memory, MemoryId, Principal, Result, UserId};
use scrubjay_proto::internal::{
    self, EraseRowsRequest, EraseRowsResponse, row_erasure_service_server::RowErasureServiceServer,
};
use scrubjay_runtime::rpcs;
use scrubjay_store::{
    AuditFilter, Durability,
    erasure::{Rule, Subject},
};
use tonic::service::Routes;

use self::{ledger::Ledger, target::Target};
use crate::{Ingest, changes::Changes};

/// Small enough that other writers get their turn.
const MEMORIES_PER_TRANSACTION: usize = 250;
const ROWS_PER_TRANSACTION: usize = 1_000;
/// The receipt's line for others' memories that name the user as an editor.
const EDITORS: &str = "memories.editor";

pub(crate) fn serve(routes: Routes, ingest: Ingest) -> Routes {
    routes.add_service(RowErasureServiceServer::new(ingest))
}

rpcs! {
    impl internal::row_erasure_service_server::RowErasureService for Ingest {
        erase_rows(EraseRowsRequest) -> EraseRowsResponse = erase;
    }
}

impl Ingest {
    async fn erase(
        &self,
        caller: Principal,
        request: EraseRowsRequest,
    ) -> Result<EraseRowsResponse> {
        let target = Target::read(&caller, &request.erasure.unwrap_or_default())?;
        let (kind, name) = target.label(&caller);
        let mut erasure = Erasure { ingest: self, caller, ledger: Ledger::default() };
        match target {
            Target::Memory(id) => erasure.of_memory(id).await?,
            Target::All(subject) => {
                // One entry in the audit log, ahead of the work, stands for all of its transactions.
                let mut changes = erasure.begin().await?;
                changes.writer.touch(kind, [&name]);
                self.relay.commit(changes.writer).await?;
                erasure.caller.call = None;
                erasure.of_all(&subject).await?;
            }
        }
        Ok(EraseRowsResponse { subject: format!("{kind}:{name}"), tables: erasure.ledger.into() })
    }
}

struct Erasure<'a> {
    ingest: &'a Ingest,
    caller: Principal,
    ledger: Ledger,
}

impl Erasure<'_> {
    /// The raw activity that a memory was drawn from goes too, since it holds the same words.
    async fn of_memory(&mut self, id: MemoryId) -> Result<()> {
        let is_repeat = self.was_asked_before(id).await?;
        let mut changes = self.begin().await?;
        let found = changes.writer.load(&[id], changes.now).await?;
        // An owner needs no place in the memory's project. Anybody else gets the usual refusal.
        if !found.first().map_or(is_repeat, |memory| memory.owner == self.caller.user) {
            changes.own(&[id]).await?;
        }
        changes.writer.touch("memory", [id]);
        let events = found.iter().flat_map(|memory| memory.body.source.events.clone());
        let events = Rule::events(&self.caller.user, &events.collect_vec());
        self.ledger.erased([(events.table, changes.writer.apply_rule(&events, usize::MAX).await?)]);
        let memories = changes.with_dependants(&found).await?;
        self.delete(changes, &memories).await?;

        let ids = memories.iter().map(|memory| memory.id).chain([id]).unique().collect_vec();
        let mut reader = self.ingest.store.read(&self.caller.tenant).await?;
        self.ledger.left(reader.count_with(&ids).await?);
        self.ledger.left([(events.table, reader.count_ruled(&events).await?)]);
        Ok(())
    }

    /// Of a memory that is gone, only the audit log knows whose it was.
    async fn was_asked_before(&self, id: MemoryId) -> Result<bool> {
        let mut reader = self.ingest.store.read(&self.caller.tenant).await?;
        if !reader.current_versions(&[id]).await?.is_empty() {
            return Ok(false);
        }
        let filter = AuditFilter {
            user: Some(self.caller.user.clone()),
            call: self.caller.call.as_deref().map(str::to_owned),
            target: Some(format!("memory:{id}")),
        };
        Ok(!reader.audit_entries(&filter, None, 1).await?.is_empty())
    }

    async fn of_all(&mut self, subject: &Subject) -> Result<()> {
        let rules = subject.rules(&self.caller.tenant);
        // First, so that no job, crawl or event goes on to make memories.
        self.apply(&rules).await?;
        self.delete_memories(subject).await?;
        if let Some(user) = subject.user() {
            self.erase_editor(user).await?;
        }
        // Again, for the accounts and projects that had to outlast their memories.
        self.apply(&rules).await?;

        let mut reader = self.ingest.store.read(&self.caller.tenant).await?;
        self.ledger.left(reader.count_left(subject).await?);
        for rule in &rules {
            self.ledger.left([(rule.table, reader.count_ruled(rule).await?)]);
        }
        if let Some(user) = subject.user() {
            self.ledger.left([(EDITORS, reader.edited_by(user).await?.len())]);
        }
        Ok(())
    }

    async fn apply(&mut self, rules: &[Rule]) -> Result<()> {
        for rule in rules {
            loop {
                let mut writer = self.begin().await?.writer;
                let count = writer.apply_rule(rule, ROWS_PER_TRANSACTION).await?;
                self.ingest.relay.commit(writer).await?;
                self.ledger.erased([(rule.table, count)]);
                if count < ROWS_PER_TRANSACTION {
                    break;
                }
            }
        }
        Ok(())
    }

    async fn delete_memories(&mut self, subject: &Subject) -> Result<()> {
        let (owner, mut after) = (subject.user(), None);
        loop {
            // The search for a batch may be long, so it holds up no writer.
            let mut reader = self.ingest.store.read(&self.caller.tenant).await?;
            let ids = reader.memory_ids(owner, after, MEMORIES_PER_TRANSACTION).await?;
            drop(reader);
            let Some(&last) = ids.last() else { return Ok(()) };
            after = Some(last);

            let mut changes = self.begin().await?;
            let mut memories = changes.writer.load(&ids, changes.now).await?;
            if let Some(owner) = owner {
                // One may have been handed over meanwhile.
                memories.retain(|memory| memory.owner == *owner);
                memories = changes.with_dependants(&memories).await?;
            }
            self.delete(changes, &memories).await?;
        }
    }

    async fn delete(&mut self, mut changes: Changes, memories: &[Memory]) -> Result<()> {
        let ids = memories.iter().map(|memory| memory.id).collect_vec();
        self.ledger.erased(changes.writer.count_with(&ids).await?);
        changes.erase_just(memories).await?;
        self.ingest.relay.commit(changes.writer).await
    }

    async fn erase_editor(&mut self, user: &UserId) -> Result<()> {
        let edited = self.ingest.store.read(&self.caller.tenant).await?.edited_by(user).await?;
        for ids in edited.chunks(MEMORIES_PER_TRANSACTION) {
            let mut writer = self.begin().await?.writer;
            writer.erase_editor(user, ids).await?;
            self.ingest.relay.commit(writer).await?;
        }
        self.ledger.erased([(EDITORS, edited.len())]);
        Ok(())
    }

    async fn begin(&self) -> Result<Changes> {
        Changes::begin(&self.ingest.store, self.caller.clone(), Durability::Synced).await
    }
}
