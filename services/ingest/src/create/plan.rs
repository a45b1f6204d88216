//! Deciding what a group of writes does: which are retries, which are repeats and which are new.
//!
//! Everything that could matter is read first and everything decided is written last, so a group
//! costs a few statements whatever its size, and a refused write leaves nothing to roll back.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    Digest, Error, Kind, Memory, MemoryId, Replacement, Result, Role, UserId, Visibility,
    access::{Memberships, Room},
    bus::Step,
    lifecycle::Settings,
};
use scrubjay_store::{Preferences, Reader, Receipt, Supersession, Work, Writer};

use super::{Draft, Stored, Write, transcript};
use crate::changes::{steps_between, supersession, work};

/// One tenant's part of a group.
#[derive(Default)]
pub(super) struct Plan {
    now: Timestamp,
    /// Every memory that the group touches, as it stands after the writes planned so far.
    memories: HashMap<MemoryId, Memory>,
    twins: HashMap<Digest, Vec<MemoryId>>,
    receipts: HashMap<(UserId, String), Receipt>,
    thread_ends: HashMap<Digest, u32>,
    preferences: Preferences,
    /// Only of the users whose drafts could meet a restriction.
    memberships: HashMap<UserId, Memberships>,
    room: Room,

    created: BTreeSet<MemoryId>,
    earlier_versions: Vec<Memory>,
    new_receipts: Vec<Receipt>,
    supersessions: Vec<Supersession>,
    work: Vec<Work>,
}

impl Plan {
    pub(super) async fn prepare(
        reader: &mut Reader,
        writes: &[Write],
        now: Timestamp,
    ) -> Result<Self> {
        let mut plan = Self { now, ..Self::default() };
        let (mut fingerprints, mut ids) = (Vec::new(), Vec::new());
        for write in writes {
            let user = &write.caller.user;
            let keys = write
                .drafts
                .iter()
                .filter_map(|draft| Some(draft.key.as_ref()?.id.clone()))
                .collect_vec();
            for receipt in reader.receipts(user, &keys).await? {
                ids.push(receipt.memory_id);
                plan.receipts.insert((user.clone(), receipt.request_id.clone()), receipt);
            }
            if write.drafts.iter().any(Draft::could_be_restricted)
                && !plan.memberships.contains_key(user)
            {
                plan.memberships.insert(user.clone(), reader.memberships(user).await?);
            }
            for draft in &write.drafts {
                ids.extend(&draft.replaces);
                if write.is_transcript || draft.body.kind != Kind::Message {
                    fingerprints.push(draft.fingerprint);
                }
                if let Some(key) =
                    draft.body.thread_key(user).filter(|key| !plan.thread_ends.contains_key(key))
                {
                    plan.thread_ends.insert(key, reader.thread_end(key).await?);
                }
            }
        }
        let users = writes.iter().map(|write| &write.caller.user).unique().collect_vec();
        plan.preferences = reader.preferences(&users).await?;
        plan.room = reader.room(&users).await?;
        let twins =
            reader.load_twins(&fingerprints.into_iter().unique().collect_vec(), now).await?;
        plan.twins =
            twins.iter().map(|twin| (twin.body.fingerprint(&twin.owner), twin.id)).into_group_map();
        let memories = reader.load(&ids, now).await?.into_iter().chain(twins);
        plan.memories = memories.map(|memory| (memory.id, memory)).collect();
        Ok(plan)
    }

    /// Plans one write, and returns its memories as they will be stored.
    pub(super) fn add(&mut self, write: &Write) -> Result<Stored> {
        let retried = write
            .drafts
            .iter()
            .map(|draft| self.check(write, draft))
            .collect::<Result<Vec<_>>>()?;
        let resent = if write.is_transcript {
            transcript::already_stored(&write.drafts, |draft| self.twins_of(draft).collect())
        } else {
            HashMap::new()
        };
        let settings = self.preferences.settings_of(&write.caller.user)?;
        let is_new = |&(index, _): &(usize, &Draft)| {
            retried[index].is_none() && !resent.contains_key(&index)
        };
        let bytes =
            write.drafts.iter().enumerate().filter(is_new).map(|(_, draft)| draft.body.size());
        self.room.take(&write.caller.user, bytes.sum())?;
        let created_before = self.created.len();
        let mut ids = Vec::with_capacity(write.drafts.len());
        for (index, (draft, retried)) in write.drafts.iter().zip(retried).enumerate() {
            ids.push(retried.unwrap_or_else(|| {
                self.store(write, draft, &settings, resent.get(&index).copied())
            }));
        }
        let memories = ids.iter().map(|id| self.memories[id].clone()).collect();
        Ok(Stored { memories, added: self.created.len() - created_before, job: None })
    }

    pub(super) async fn execute(self, writer: &mut Writer) -> Result<()> {
        writer
            .insert_memories(&self.created.iter().map(|id| &self.memories[id]).collect_vec())
            .await?;
        let revised: BTreeSet<_> = self.earlier_versions.iter().map(|memory| memory.id).collect();
        for id in revised.difference(&self.created) {
            writer.update_memory(&self.memories[id]).await?;
        }
        writer.keep_versions(&self.earlier_versions).await?;
        writer.supersede(&self.supersessions).await?;
        writer.insert_receipts(&self.new_receipts, self.now).await?;
        writer.enqueue(self.work, self.now).await
    }

    /// Finds every reason to refuse a draft. For a retry it returns the first result.
    fn check(&self, write: &Write, draft: &Draft) -> Result<Option<MemoryId>> {
        let (caller, open) = (&write.caller, Memberships::default());
        let memberships = self.memberships.get(&caller.user).unwrap_or(&open);
        memberships.require(caller, draft.body.audience(), Role::Writer)?;
        if let Some(key) = &draft.key
            && let Some(earlier) = self.receipts.get(&(write.caller.user.clone(), key.id.clone()))
        {
            key.check(earlier)?;
            // The reply shows the memory as it is now, and it may have moved to another project.
            let first = self.memories.get(&earlier.memory_id);
            let first = first.ok_or_else(|| Error::no_such_memory(earlier.memory_id))?;
            caller.require_reach(first.body.project.as_ref())?;
            return Ok(Some(first.id));
        }
        for id in &draft.replaces {
            let is_visible =
                |old: &&Memory| memberships.shows(caller, old) && !old.is_expired(self.now);
            let old = self.memories.get(id).filter(is_visible);
            let old = old.ok_or_else(|| Error::no_such_memory(id).at("replaces"))?;
            // A private correction binds only its writer, so any reader may make one.
            if draft.body.visibility == Visibility::Shared {
                memberships.require(caller, old.body.audience(), Role::Writer)?;
            }
        }
        Ok(None)
    }

    fn store(
        &mut self,
        write: &Write,
        draft: &Draft,
        settings: &Settings,
        resent: Option<MemoryId>,
    ) -> MemoryId {
        let id = resent
            .or_else(|| self.merge(write, draft, settings))
            .unwrap_or_else(|| self.create(write, draft, settings));
        for &old in draft.replaces.iter().filter(|&&old| old != id) {
            let supersession = supersession(old, &self.memories[&id], self.now);
            self.supersessions.push(supersession);
            self.memories.entry(old).and_modify(|old| {
                self.work.push(work(Step::Index, old, &write.trace));
                if old.owner == write.caller.user {
                    let Supersession { effective_at, recorded_at, .. } = supersession;
                    old.superseded_by.get_or_insert(Replacement { id, effective_at, recorded_at });
                }
            });
        }
        if let Some(key) = &draft.key {
            let receipt = key.receipt(&write.caller.user, id);
            self.receipts.insert((receipt.owner.clone(), key.id.clone()), receipt.clone());
            self.new_receipts.push(receipt);
        }
        id
    }

    /// Folds a repeat into the memory that already says it, if there is one that can take it.
    fn merge(&mut self, write: &Write, draft: &Draft, settings: &Settings) -> Option<MemoryId> {
        // Each meeting and message is an event, and a repeat of one at another time is another.
        let is_same = |twin: &&Memory| match draft.body.kind {
            Kind::Message => false,
            Kind::Meeting if draft.is_timed && twin.body.occurred_at != draft.body.occurred_at => {
                false
            }
            _ => {
                twin.is_current(self.now)
                    || (twin.body == draft.body && twin.superseded_by.is_none())
            }
        };
        let (old, mut body) = self
            .twins_of(draft)
            .filter(is_same)
            .find_map(|twin| Some((twin.clone(), twin.body.with_repeat(&draft.body)?)))?;
        let id = old.id;
        body.importance = draft.fading_importance(settings).unwrap_or(body.importance);
        // Saying it again is a use of it.
        let mut used = old.clone();
        used.renew(&body, settings, self.now);
        if body != old.body || used.retention != old.retention {
            let new = used.next_version(body, self.now);
            self.work.extend(steps_between(&old, &new).map(|step| work(step, &new, &write.trace)));
            self.memories.insert(id, new);
            self.earlier_versions.push(old);
        }
        Some(id)
    }

    fn create(&mut self, write: &Write, draft: &Draft, settings: &Settings) -> MemoryId {
        let owner = &write.caller.user;
        let thread_end =
            draft.body.thread_key(owner).and_then(|key| self.thread_ends.get_mut(&key));
        let (body, retention) = draft.begin_life(settings, self.preferences.fade_facts);
        let memory = Memory {
            position: thread_end.map_or(0, |end| std::mem::replace(end, *end + 1)),
            retention,
            ..Memory::new(
                MemoryId::generate(),
                write.caller.tenant.clone(),
                owner.clone(),
                body,
                self.now,
            )
        };
        let id = memory.id;
        self.work.extend([Step::Index, Step::Embed].map(|step| work(step, &memory, &write.trace)));
        self.twins.entry(draft.fingerprint).or_default().push(id);
        self.memories.insert(id, memory);
        self.created.insert(id);
        id
    }

    fn twins_of(&self, draft: &Draft) -> impl Iterator<Item = &Memory> {
        let ids = self.twins.get(&draft.fingerprint).into_iter().flatten();
        ids.map(|id| &self.memories[id]).filter(|twin| !twin.is_expired(self.now))
    }
}
