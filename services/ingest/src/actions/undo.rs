//! Taking back what a run of the consolidator did.

use scrubjay_core::{
    Body, Memory, MemoryId, Result, RunId,
    graph::{Link, Tie},
    lifecycle::{Act, Settings},
};
use scrubjay_store::{Action, Before};

use super::LinkChange;
use crate::changes::Changes;

impl Changes {
    /// Undoes up to `limit` of a run's actions. What the owner has changed since stays as it is.
    pub(crate) async fn undo(
        &mut self,
        run: RunId,
        limit: usize,
        settings: &Settings,
    ) -> Result<()> {
        let mut parted = Vec::new();
        for action in self.writer.undoable_actions(&self.caller.user, run, limit).await? {
            self.writer.mark_undone(&action, self.now).await?;
            let Action { deed, before: Some(before), .. } = action else { continue };
            let Some(memory) = self.writer.load(&[deed.memory], self.now).await?.pop() else {
                continue;
            };
            self.restore_links(memory.id, &before.links).await?;
            match deed.act {
                Act::Promote { from, to } if memory.body.memory_type() == to => {
                    self.retype(memory, from, before.stability).await?;
                }
                Act::Promote { .. } => {}
                Act::Archive => self.unarchive(memory, settings).await?,
                Act::Merge { other } => {
                    parted.extend([memory.id, other]);
                    self.unmerge(memory, other, &before, settings).await?;
                }
                Act::Flag { other, .. } => {
                    if !before.links.is_empty()
                        && self.visible_pair([memory.id, other]).await?.is_some()
                    {
                        self.writer.settle_conflict([other, memory.id], self.now).await?;
                    }
                }
            }
        }
        // Two that were taken in by one survivor must not now be merged with each other.
        self.writer.mark_compared(&parted).await
    }

    async fn restore_links(&mut self, id: MemoryId, changed: &[LinkChange]) -> Result<()> {
        for tie in self.writer.ties(&[id]).await? {
            let Link { from, to, relation, .. } = tie.link;
            match changed.iter().find(|(link, _)| *link == tie.link) {
                Some(&(link, Some(strength))) => {
                    self.writer.tie(&Tie { link: Link { strength, ..link }, ..tie }).await?
                }
                Some((_, None)) => self.writer.untie(from, to, relation).await?,
                None => {}
            }
        }
        Ok(())
    }

    /// It counts as a use, or the next run would archive it again.
    async fn unarchive(&mut self, memory: Memory, settings: &Settings) -> Result<()> {
        if !memory.body.archived {
            return Ok(());
        }
        let (body, mut used) = (Body { archived: false, ..memory.body.clone() }, memory.clone());
        used.renew(&body, settings, self.now);
        self.revise_with(memory, body, used.retention).await
    }

    /// Takes out of the survivor just what the merge put in.
    async fn unmerge(
        &mut self,
        survivor: Memory,
        other: MemoryId,
        before: &Before,
        settings: &Settings,
    ) -> Result<()> {
        // The undone supersession stays on record, and keeps the two from being merged again.
        self.reinstate(other, Some(survivor.id)).await?;
        for other in self.writer.load(&[other], self.now).await? {
            self.unarchive(other, settings).await?;
        }
        let versions = self.writer.versions(&survivor, before.version + 2, 2).await?;
        let body_at =
            |version| versions.iter().find(|each| each.version == version).map(|each| &each.body);
        let Some(earlier) = body_at(before.version) else { return Ok(()) };
        let (merged, mut body) =
            (body_at(before.version + 1).unwrap_or(&survivor.body), survivor.body.clone());
        let added = merged.content.strip_prefix(&earlier.content).unwrap_or_default();
        body.content = body.content.replacen(added, "", 1);
        body.tags.retain(|tag| earlier.tags.contains(tag) || !merged.tags.contains(tag));
        body.metadata.retain(|key, _| {
            earlier.metadata.contains_key(key) || !merged.metadata.contains_key(key)
        });
        body.source.derived_from.retain(|&id| id != other);
        if body.stated == merged.stated {
            body.stated = earlier.stated.clone();
        }
        self.revise(survivor, body).await
    }
}
