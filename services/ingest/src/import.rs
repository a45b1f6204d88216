//! Importing memories with their history.
//!
//! Rows name memories by their former ids, which are looked up among the caller's own and nowhere
//! else. Every check of a row comes before its first write, so a refused row leaves nothing behind.

mod ids;
mod links;
mod log;
mod memories;

use std::collections::{HashMap, HashSet};

use scrubjay_core::{Error, ErrorKind, Memory, MemoryId, Principal, Result, limits};
use scrubjay_proto::v1::{
    ImportMemoriesRequest, ImportMemoriesResponse, ImportOutcome, ImportResult, ImportRow,
    ImportedSetting, import_row::Item,
};
use scrubjay_store::{Durability, Preferences};

use crate::{Ingest, changes::Changes};

/// One call's transaction.
struct Import {
    changes: Changes,
    preferences: Preferences,
    /// The caller's memories that the rows name, by former id.
    known: HashMap<String, MemoryId>,
    /// What a dry run takes to be stored.
    assumed: HashSet<String>,
    /// New memories, each with its earlier versions, that have yet to be written.
    unsaved: Vec<(Memory, Vec<Memory>)>,
}

impl Ingest {
    pub(crate) async fn import(
        &self,
        caller: Principal,
        request: ImportMemoriesRequest,
    ) -> Result<ImportMemoriesResponse> {
        let ImportMemoriesRequest { rows, dry_run, assumed_ids } = request;
        if rows.is_empty() {
            return Err(Error::invalid("rows is empty"));
        }
        limits::check("rows", rows.len(), limits::BATCH_MEMORIES, "entries")?;
        if !dry_run && !assumed_ids.is_empty() {
            return Err(Error::invalid("assumed_ids is only for a dry run"));
        }
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let mut import = Import {
            preferences: changes.writer.preferences(&[&changes.caller.user]).await?,
            known: ids::find_own(&mut changes, &rows).await?,
            assumed: assumed_ids.into_iter().collect(),
            unsaved: Vec::new(),
            changes,
        };
        let mut outcomes = Vec::with_capacity(rows.len());
        for row in rows {
            outcomes.push(outcome(import.take(row).await)?);
        }
        // A dry run does the same work, and its transaction is dropped.
        if !dry_run {
            import.save_memories().await?;
            self.relay.commit(import.changes.writer).await?;
        }
        Ok(ImportMemoriesResponse { outcomes, redactions: Vec::new() })
    }
}

impl Import {
    async fn take(&mut self, row: ImportRow) -> Result<ImportResult> {
        match row.item.ok_or_else(|| Error::invalid("the row is empty"))? {
            Item::Memory(memory) => self.take_memory(memory),
            Item::Link(link) => self.take_link(link).await,
            Item::Action(action) => self.take_action(action).await,
            Item::Setting(setting) => self.take_setting(setting).await,
        }
    }

    async fn take_setting(&mut self, setting: ImportedSetting) -> Result<ImportResult> {
        let ImportedSetting { key, value } = setting;
        if key.is_empty() || value.is_empty() {
            return Err(Error::invalid("a setting needs a key and a value"));
        }
        let (user, group) = (self.changes.caller.user.clone(), format!("{key}."));
        if self.preferences.set_by(&user).any(|(set, _)| *set == key || set.starts_with(&group)) {
            return Ok(ImportResult::Present);
        }
        self.changes.prefer(&key, &value).await?;
        self.preferences = self.changes.writer.preferences(&[&user]).await?;
        Ok(ImportResult::Added)
    }
}

/// A fault of the row is its outcome. Any other fails the call.
fn outcome(taken: Result<ImportResult>) -> Result<ImportOutcome> {
    match taken {
        Ok(result) => Ok(ImportOutcome { result: result.into(), cause: String::new() }),
        Err(error) if error.kind == ErrorKind::InvalidArgument => {
            Ok(ImportOutcome { result: ImportResult::Refused.into(), cause: error.message })
        }
        Err(error) => Err(error),
    }
}
