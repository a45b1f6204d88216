//! What becomes of two memories that are found to repeat or contradict each other.

mod settle;

use std::collections::HashSet;

use jiff::SignedDuration;
use scrubjay_core::{
    Digest, Memory, MemoryId, Result, Visibility,
    graph::{Link, Relation},
};
use scrubjay_store::{Cause, Supersession};

use crate::changes::{Changes, supersession};

/// An update that dates itself further back than this, from when the older was said, may be older news.
const LOOSE_DATING: SignedDuration = SignedDuration::from_hours(45 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Finding {
    Replaces,
    Conflicts,
    Repeats,
}

impl Changes {
    /// Acts on a finding, as far as that is safe. One that a user has overruled is ignored.
    pub(crate) async fn note(
        &mut self,
        finding: Finding,
        pair: [MemoryId; 2],
        texts: Digest,
        strength: f64,
    ) -> Result<()> {
        let Some([older, newer]) = self.visible_pair(pair).await? else { return Ok(()) };
        if Memory::texts_of([&older, &newer]) != texts || self.writer.is_ruled_on(pair).await? {
            return Ok(());
        }
        let are_current = older.is_current(self.now) && newer.is_current(self.now);
        match finding {
            Finding::Replaces if may_retire(&older, &newer) => self.retire(&older, &newer).await,
            Finding::Replaces | Finding::Conflicts if are_current => {
                let link = Link {
                    from: newer.id,
                    to: older.id,
                    relation: Relation::Contradicts,
                    strength,
                };
                self.writer.link(&[link], self.now).await
            }
            Finding::Repeats if are_current => self.absorb(older, newer).await.map(drop),
            _ => Ok(()),
        }
    }

    /// The two, the one that was said first before the other. The caller must own at least one.
    pub(crate) async fn visible_pair(&mut self, ids: [MemoryId; 2]) -> Result<Option<[Memory; 2]>> {
        let mut found = self.writer.get_many(&self.caller, &ids, self.now).await?;
        let [Some(one), Some(other)] = ids.map(|id| found.remove(&id)) else { return Ok(None) };
        if other.owner != self.caller.user {
            self.own(&[one.id]).await?;
        }
        let mut pair = [one, other];
        pair.sort_by_key(Memory::seniority);
        Ok(Some(pair))
    }

    /// What stands between two shared memories is for their projects' writers to change.
    pub(crate) fn require_say_in(&self, pair: &[Memory; 2]) -> Result<()> {
        if pair.iter().any(|memory| memory.body.visibility == Visibility::Private) {
            return Ok(());
        }
        pair.iter().try_for_each(|memory| self.require_writer(&memory.body))
    }

    async fn retire(&mut self, older: &Memory, newer: &Memory) -> Result<()> {
        let effective_at = match newer.body.valid_from.or(newer.body.event_at) {
            Some(start) => start.max(older.body.holds_from()),
            None => newer.body.occurred_at.min(self.now),
        };
        // What ended a shared memory for this reader may be hidden from the others.
        let ended_at = match older.body.visibility {
            Visibility::Private => older.valid_to(),
            Visibility::Shared => older.body.valid_to,
        };
        if ended_at.is_some_and(|end| end <= effective_at)
            || self.leads_to(newer.id, older.id).await?
        {
            return Ok(());
        }
        // It followed from the two texts from the moment that both were there.
        let recorded_at = older.updated_at.max(newer.updated_at);
        let (old, new) = (older.id, newer.id);
        self.supersede(&[Supersession {
            old,
            new,
            effective_at,
            recorded_at,
            cause: Cause::Inferred,
        }])
        .await
    }

    /// Whether `end` has replaced `start`, perhaps at some removes. The reverse would then hide them all.
    pub(crate) async fn leads_to(&mut self, start: MemoryId, end: MemoryId) -> Result<bool> {
        let (mut frontier, mut seen) = (vec![start], HashSet::new());
        while !frontier.is_empty() {
            let rows = self.writer.supersessions_of(&frontier).await?;
            frontier = rows.iter().map(|row| row.new).filter(|&id| seen.insert(id)).collect();
        }
        Ok(seen.contains(&end))
    }

    /// Leaves one result with two sources. False if they cannot be one.
    async fn absorb(&mut self, dropped: Memory, kept: Memory) -> Result<bool> {
        let Some(body) = kept.absorbing(&dropped) else { return Ok(false) };
        self.supersede(&[Supersession {
            cause: Cause::Merge,
            ..supersession(dropped.id, &kept, self.now)
        }])
        .await?;
        self.revise(kept, body).await.map(|()| true)
    }
}

/// Where this does not hold, an update is only flagged.
fn may_retire(older: &Memory, newer: &Memory) -> bool {
    let (old, new) = (&older.body, &newer.body);
    let is_older_news = new.holds_from() < old.holds_from()
        && old.holds_from().duration_since(new.holds_from()) > LOOSE_DATING;
    let is_titled_apart = !old.title.is_empty() && !new.title.is_empty() && old.title != new.title;
    // A conversation's text can sway a model, so what was drawn from one never retires a teammate's word.
    let is_hearsay = older.owner != newer.owner && !new.source.derived_from.is_empty();
    // One project's exception does not end what holds for the rest.
    old.project == new.project && !(old.pinned || is_older_news || is_titled_apart || is_hearsay)
}
