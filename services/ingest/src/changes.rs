//! The changes to stored memories that every route shares, each with the work that it causes.

mod edits;
mod erasing;
mod steps;

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    Body, Error, ErrorKind, Memory, MemoryId, Principal, Result, Role, Visibility,
    access::Memberships, bus::Step, lifecycle::Retention, time,
};
use scrubjay_runtime::trace;
use scrubjay_store::{Cause, Durability, Store, Supersession, Writer};

use self::edits::{only_merges, reads_differently, takes_back};
pub(crate) use self::steps::{steps_between, work};

/// One caller's transaction.
pub(crate) struct Changes {
    pub(crate) writer: Writer,
    pub(crate) caller: Principal,
    pub(crate) memberships: Memberships,
    pub(crate) now: Timestamp,
}

impl Changes {
    pub(crate) async fn begin(
        store: &Store,
        caller: Principal,
        durability: Durability,
    ) -> Result<Self> {
        caller.require(Role::Writer)?;
        let mut writer = store.write_as(&caller, durability).await?;
        let memberships = writer.memberships(&caller.user).await?;
        Ok(Self { writer, caller, memberships, now: time::now() })
    }

    pub(crate) fn require_writer(&self, body: &Body) -> Result<()> {
        self.memberships.require(&self.caller, body.audience(), Role::Writer)
    }

    /// Stores new memories of the caller's, if they may and have the room.
    pub(crate) async fn insert(&mut self, memories: &[Memory]) -> Result<()> {
        memories.iter().try_for_each(|memory| self.require_writer(&memory.body))?;
        let (owner, bytes) =
            (&self.caller.user, memories.iter().map(|each| each.body.size()).sum());
        self.writer.room(&[owner]).await?.take(owner, bytes)?;
        self.writer.insert_memories(&memories.iter().collect_vec()).await?;
        let trace = trace::current();
        let steps = |memory| [Step::Index, Step::Embed].map(|step| work(step, memory, &trace));
        self.writer.enqueue(memories.iter().flat_map(steps).collect_vec(), self.now).await
    }

    /// The caller's own memories, expired ones too. Any other id is an error.
    pub(crate) async fn own(&mut self, ids: &[MemoryId]) -> Result<Vec<Memory>> {
        let memories = self.writer.load(ids, self.now).await?;
        // Background work goes on purging what an owner shared in a project that they have left.
        let is_reached = |memory: &&Memory| {
            self.caller.call.is_none() || self.memberships.shows(&self.caller, memory)
        };
        for &id in ids {
            match memories.iter().find(|memory| memory.id == id).filter(is_reached) {
                Some(memory) if memory.owner == self.caller.user => {}
                Some(memory)
                    if self.memberships.shows(&self.caller, memory)
                        && !memory.is_expired(self.now) =>
                {
                    return Err(not_owner(memory));
                }
                _ => return Err(Error::no_such_memory(id)),
            }
        }
        Ok(memories)
    }

    pub(crate) async fn own_one(&mut self, id: MemoryId) -> Result<Memory> {
        self.own(&[id]).await?.pop().ok_or_else(|| Error::no_such_memory(id))
    }

    /// Stores `body` as the memory's next version, unless it changes nothing.
    pub(crate) async fn revise(&mut self, old: Memory, body: Body) -> Result<()> {
        let retention = old.retention;
        self.revise_with(old, body, retention).await
    }

    pub(crate) async fn revise_with(
        &mut self,
        old: Memory,
        body: Body,
        retention: Retention,
    ) -> Result<()> {
        if body == old.body && retention == old.retention {
            return Ok(());
        }
        body.validate()?;
        if self.caller.call.is_some() {
            self.require_writer(&old.body).and(self.require_writer(&body))?;
            // Whoever is out of room can still put a memory away, or take it back.
            if !body.archived && !takes_back(&old.body, &body) {
                self.writer.room(&[&old.owner]).await?.take(&old.owner, body.size())?;
            }
        }
        self.save_version(old, body, retention).await
    }

    /// As [`Self::revise_with`], for a change that is known to be valid and allowed.
    pub(crate) async fn save_version(
        &mut self,
        old: Memory,
        body: Body,
        retention: Retention,
    ) -> Result<()> {
        let editor = Some(self.caller.user.clone()).filter(|user| *user != old.owner);
        let body = Body { editor, ..body };
        let mut new = Memory { retention, ..old.next_version(body, self.now) };
        if let Some(thread_key) = new.thread_key().filter(|&key| Some(key) != old.thread_key()) {
            new.position = self.writer.thread_end(thread_key).await?;
        }
        self.writer.update_memory(&new).await?;
        if only_merges(&old.body, &new.body) {
            // A merge leaves its links, and the rulings on its conflicts, as true as they were.
            self.writer.drop_statements(&[new.id]).await?;
        } else if reads_differently(&old.body, &new.body) {
            self.withdraw_findings(new.id).await?;
        }
        if takes_back(&old.body, &new.body) {
            self.withdraw_from_teammates(&old).await?;
        }
        let trace = trace::current();
        let work = steps_between(&old, &new).map(|step| work(step, &new, &trace)).collect_vec();
        self.writer.enqueue(work, self.now).await?;
        self.writer.keep_versions(&[old]).await?;
        // Whether it retires them for everyone depends on its pool and its expiry.
        let replaced = self.writer.supersessions_by(&[new.id]).await?;
        self.reindex(replaced.iter().map(|each| each.old).collect()).await
    }

    /// Makes `new` supersede memories that the caller can see.
    pub(crate) async fn replace(&mut self, olds: &[MemoryId], new: &Memory) -> Result<()> {
        let visible = self.writer.get_many(&self.caller, olds, self.now).await?;
        if let Some(id) = olds.iter().find(|id| !visible.contains_key(id)) {
            return Err(Error::no_such_memory(id).at("replaces"));
        }
        if new.body.visibility == Visibility::Shared {
            visible.values().try_for_each(|old| self.require_writer(&old.body))?;
        }
        if olds.contains(&new.id) {
            return Err(Error::invalid("a memory cannot replace itself"));
        }
        let supersessions = olds.iter().map(|&old| supersession(old, new, self.now)).collect_vec();
        self.supersede(&supersessions).await
    }

    pub(crate) async fn supersede(&mut self, supersessions: &[Supersession]) -> Result<()> {
        self.writer.supersede(supersessions).await?;
        self.reindex(supersessions.iter().map(|each| each.old).collect()).await
    }

    /// Undoes the replacement of a memory, or only that `by` one other.
    pub(crate) async fn reinstate(&mut self, id: MemoryId, by: Option<MemoryId>) -> Result<()> {
        self.writer.undo_supersessions(&self.caller, id, by, self.now).await?;
        self.reindex(vec![id]).await
    }

    /// Takes back all that the graph made of a memory. Nothing of the old text outlasts the edit.
    async fn withdraw_findings(&mut self, id: MemoryId) -> Result<()> {
        self.writer.unlink(id).await?;
        self.writer.drop_statements(&[id]).await?;
        let freed = self.writer.withdraw_inferred(id).await?;
        self.reindex(freed).await
    }

    async fn reindex(&mut self, ids: Vec<MemoryId>) -> Result<()> {
        let memories = self.writer.load(&ids, self.now).await?;
        self.enqueue_index(&memories).await
    }

    async fn enqueue_index(&mut self, memories: &[Memory]) -> Result<()> {
        let trace = trace::current();
        let work = memories.iter().map(|memory| work(Step::Index, memory, &trace)).collect_vec();
        self.writer.enqueue(work, self.now).await
    }
}

/// A replacement takes effect when the new memory starts to hold, or else when it was said.
pub(crate) fn supersession(old: MemoryId, new: &Memory, now: Timestamp) -> Supersession {
    let effective_at = new.body.valid_from.unwrap_or(new.body.occurred_at.min(now));
    Supersession { old, new: new.id, effective_at, recorded_at: now, cause: Cause::Stated }
}

pub(crate) fn not_owner(Memory { id, owner, .. }: &Memory) -> Error {
    let message = format!("only its owner, {owner}, may change memory {id}");
    Error::new(ErrorKind::PermissionDenied, message).because("not_owner")
}

pub(crate) fn check_version(memory: &Memory, expected: i32) -> Result<()> {
    if memory.version == expected {
        return Ok(());
    }
    let Memory { id, version, .. } = memory;
    let message = format!("memory {id} is at version {version}, not {expected}");
    Err(Error::new(ErrorKind::Conflict, message).because("version_mismatch"))
}
