//! A user's ruling on two memories.

use scrubjay_core::{Error, ErrorKind, Memory, MemoryId, Principal, Result};
use scrubjay_proto::{
    convert::{self, read_id},
    v1::{Keep, SettleConflictRequest, SettleConflictResponse},
};
use scrubjay_store::Durability;

use crate::{Ingest, changes::Changes};

impl Ingest {
    pub(crate) async fn settle(
        &self,
        caller: Principal,
        request: SettleConflictRequest,
    ) -> Result<SettleConflictResponse> {
        let ids =
            [read_id("older_id", &request.older_id)?, read_id("newer_id", &request.newer_id)?];
        let [older, newer] = ids;
        if older == newer {
            return Err(Error::invalid("older_id and newer_id name the same memory"));
        }
        let ruling = match request.keep() {
            Keep::Unspecified => {
                return Err(Error::invalid("keep is required: newer, older or both"));
            }
            Keep::Newer => Some((newer, older)),
            Keep::Older => Some((older, newer)),
            Keep::Both | Keep::Undecided => None,
        };
        if request.merge && ruling.is_none() {
            return Err(Error::invalid("a merge keeps the newer or the older"));
        }
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let now = changes.now;
        for id in ids {
            changes.writer.get(&changes.caller, id, now).await?;
        }
        if let Some(pair) = changes.visible_pair(ids).await? {
            changes.require_say_in(&pair)?;
        }
        changes.writer.touch("memory", ids);
        changes.reinstate(older, Some(newer)).await?;
        changes.reinstate(newer, Some(older)).await?;
        if let Some((kept, dropped)) = ruling {
            changes.keep(kept, dropped, request.merge).await?;
        }
        match request.keep() {
            Keep::Undecided => changes.writer.reopen_conflict(ids).await?,
            _ => changes.writer.settle_conflict(ids, now).await?,
        }

        let mut settled = changes.writer.get_many(&changes.caller, &ids, now).await?;
        self.relay.commit(changes.writer).await?;
        let [older, newer] =
            ids.map(|id| settled.remove(&id).map(|memory| convert::memory(memory, now)));
        Ok(SettleConflictResponse { older, newer })
    }
}

impl Changes {
    async fn keep(&mut self, kept: MemoryId, dropped: MemoryId, merges: bool) -> Result<()> {
        let kept = self.writer.get(&self.caller, kept, self.now).await?;
        // What replaces another must be current itself, which keeps replacements free of cycles.
        if let Some(by) = kept.superseded_by {
            let message = format!("memory {} is itself superseded, by {}", kept.id, by.id);
            return Err(Error::new(ErrorKind::Conflict, message).because("superseded"));
        }
        match merges {
            true => self.merge_as_told(dropped, kept).await,
            false => self.replace(&[dropped], &kept).await,
        }
    }

    async fn merge_as_told(&mut self, dropped: MemoryId, kept: Memory) -> Result<()> {
        let dropped = self.writer.get(&self.caller, dropped, self.now).await?;
        if self.absorb(dropped, kept).await? {
            return Ok(());
        }
        let message =
            "the two differ in owner, place, kind, dates or details, so they cannot be merged";
        Err(Error::new(ErrorKind::Conflict, message).because("not_mergeable"))
    }
}
