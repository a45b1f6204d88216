//! Imported memories and their versions.

use std::{collections::HashMap, mem};

use scrubjay_core::{
    Error, Memory, MemoryId, Result, State,
    lifecycle::{LONGEST_STABILITY, Retention},
    time,
};
use scrubjay_proto::{
    convert::{Enumeration as _, read_time},
    v1::{self, CreateMemoryRequest, ImportResult, ImportedMemory},
};

use super::{Import, ids};
use crate::create::Draft;

impl Import {
    pub(super) fn take_memory(&mut self, imported: ImportedMemory) -> Result<ImportResult> {
        let given = imported.memory.ok_or_else(|| Error::invalid("memory is required"))?;
        let former_id = given.source.as_ref().map(|source| source.former_id.clone());
        let former_id = former_id.filter(|id| !id.is_empty());
        let former_id = former_id.ok_or_else(|| Error::invalid("source.former_id is required"))?;
        if self.known.contains_key(&former_id) || self.assumed.contains(&former_id) {
            return Ok(ImportResult::Present);
        }
        let mut memory = self.read(given, &former_id)?;
        let mut versions = Vec::new();
        for (index, earlier) in imported.versions.into_iter().enumerate() {
            let earlier = self.read(earlier, &former_id);
            let earlier = earlier.map_err(|error| error.at(format_args!("versions[{index}]")))?;
            versions.push(Memory { id: memory.id, version: memory.version, ..earlier });
            memory.version += 1;
        }
        self.known.insert(former_id, memory.id);
        self.unsaved.push((memory, versions));
        Ok(ImportResult::Added)
    }

    /// Writes the new memories together, which takes a few statements however many they are.
    pub(super) async fn save_memories(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let (mut memories, versions): (Vec<_>, Vec<_>) =
            mem::take(&mut self.unsaved).into_iter().unzip();
        let (writer, mut thread_ends) = (&mut self.changes.writer, HashMap::new());
        for memory in &mut memories {
            let Some(key) = memory.thread_key() else { continue };
            memory.position = match thread_ends.get(&key) {
                Some(&end) => end,
                None => writer.thread_end(key).await?,
            };
            thread_ends.insert(key, memory.position + 1);
        }
        self.changes.insert(&memories).await?;
        let (versions, owner): (Vec<Memory>, _) = (versions.concat(), &self.changes.caller.user);
        let bytes = versions.iter().map(|earlier| earlier.body.size()).sum();
        self.changes.writer.room(&[owner]).await?.take(owner, bytes)?;
        self.changes.writer.keep_versions(&versions).await
    }

    fn read(&self, given: v1::Memory, former_id: &str) -> Result<Memory> {
        // Each row reads the clock, so those with no time of their own keep their order.
        let (caller, now) = (&self.changes.caller, time::now());
        let past = |field, wire| Ok::<_, Error>(read_time(field, wire)?.map(|time| time.min(now)));
        let recorded_at = past("recorded_at", given.recorded_at)?.unwrap_or(now);
        let updated_at = past("updated_at", given.updated_at)?.unwrap_or(recorded_at);
        let reinforced_at = past("last_recalled_at", given.last_recalled_at)?;
        let archived = State::read("state", given.state)? == Some(State::Archived);
        let v1::Memory { stability, recall_count, .. } = given;
        if stability.is_nan() || stability < 0.0 || recall_count < 0 {
            return Err(Error::invalid("stability and recall_count must be 0 or more"));
        }

        let draft = Draft::read(caller, self.request(given), recorded_at)?;
        let settings = self.preferences.settings_of(&caller.user)?;
        let (mut body, fresh) = draft.begin_life(&settings, self.preferences.fade_facts);
        body.archived = archived;
        body.importance = draft.body.importance;
        former_id.clone_into(&mut body.source.former_id);
        // The API shows the date in the text as `valid_from`, and that has to follow later edits.
        body.valid_from = body.valid_from.filter(|&time| Some(time) != body.event_at);

        let stability = if stability > 0.0 { stability } else { fresh.stability };
        let stability = stability.min(LONGEST_STABILITY);
        let id = MemoryId(ids::derive(caller, former_id, recorded_at));
        Ok(Memory {
            updated_at: updated_at.max(recorded_at),
            retention: Retention { stability, recall_count, reinforced_at, ..fresh },
            ..Memory::new(id, caller.tenant.clone(), caller.user.clone(), body, recorded_at)
        })
    }

    /// An import passes the same checks as any other write.
    fn request(&self, mut memory: v1::Memory) -> CreateMemoryRequest {
        for id in memory.source.iter_mut().flat_map(|source| &mut source.derived_from) {
            if let Some(ours) = self.known.get(id) {
                *id = ours.to_string();
            }
        }
        CreateMemoryRequest {
            content: memory.content,
            visibility: memory.visibility,
            project: memory.project,
            kind: memory.kind,
            title: memory.title,
            tags: memory.tags,
            metadata: memory.metadata,
            facets: memory.facets,
            details: memory.details,
            speaker: memory.speaker,
            thread: memory.thread,
            occurred_at: memory.occurred_at,
            valid_from: memory.valid_from,
            valid_to: memory.valid_to,
            expires_at: memory.expires_at,
            pinned: memory.pinned,
            importance: Some(memory.importance),
            confidence: Some(memory.confidence),
            source: memory.source,
            entities: memory.entities,
            facts: memory.facts,
            fades: memory.fades,
            replaces: Vec::new(),
            request_id: String::new(),
        }
    }
}
