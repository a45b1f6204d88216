//! Erasing memories, with all that would bring their words back.

use std::collections::{HashMap, HashSet};

use itertools::Itertools as _;
use scrubjay_core::{Memory, MemoryId, Result};
use scrubjay_store::{Cause, Supersession};

use super::Changes;

impl Changes {
    pub(crate) async fn erase(&mut self, memories: &[Memory]) -> Result<()> {
        let all = self.with_dependants(memories).await?;
        self.erase_just(&all).await
    }

    /// What a memory has absorbed, and the reflections on it, go with it, or the same words would
    /// come back.
    pub(crate) async fn with_dependants(&mut self, memories: &[Memory]) -> Result<Vec<Memory>> {
        let (mut all, mut frontier) = (memories.to_vec(), 0);
        while frontier < all.len() {
            let survivors = all[frontier..]
                .iter()
                .map(|memory| (memory.id, memory.clone()))
                .collect::<HashMap<_, _>>();
            let mut merges =
                self.writer.supersessions_by(&survivors.keys().copied().collect_vec()).await?;
            merges.retain(|each| {
                each.cause == Cause::Merge && all.iter().all(|known| known.id != each.old)
            });
            let absorbed = self
                .writer
                .load(&merges.iter().map(|each| each.old).collect_vec(), self.now)
                .await?;
            let is_beside = |old: &Memory| {
                let mut holders = merges
                    .iter()
                    .filter(|each| each.old == old.id)
                    .map(|each| &survivors[&each.new]);
                // An archived copy's text was appended, and may have been edited out since.
                holders.any(|holder| {
                    holder.pool() == old.pool()
                        && (!old.body.archived || holder.body.quotes(old.id))
                })
            };
            frontier = all.len();
            all.extend(absorbed.into_iter().filter(is_beside));
        }
        let reflections = self.writer.dreamt_from(&all, self.now).await?;
        Ok(all.into_iter().chain(reflections).unique_by(|each| each.id).collect())
    }

    /// Erases others' reflections on a memory. Its owner can still read its earlier versions.
    pub(super) async fn withdraw_from_teammates(&mut self, source: &Memory) -> Result<()> {
        let mut reflections =
            self.writer.dreamt_from(std::slice::from_ref(source), self.now).await?;
        reflections.retain(|reflection| reflection.owner != source.owner);
        self.erase_just(&reflections).await
    }

    pub(crate) async fn erase_just(&mut self, memories: &[Memory]) -> Result<()> {
        let ids = memories.iter().map(|memory| memory.id).collect_vec();
        let replaced = self.writer.supersessions_by(&ids).await?;
        let replacements = self.writer.supersessions_of(&ids).await?;
        self.writer.delete_memories(&ids).await?;
        self.writer.supersede(&bridges(&ids, &replaced, &replacements)).await?;
        self.enqueue_index(memories).await?;
        self.reindex(replaced.iter().map(|each| each.old).collect()).await
    }
}

/// Joins each chain of replacements across its erased links, so that erasing the middle of
/// "A, then B, then C" does not bring A back beside C.
fn bridges(
    erased: &[MemoryId],
    by_erased: &[Supersession],
    of_erased: &[Supersession],
) -> Vec<Supersession> {
    let mut bridges = Vec::new();
    for first in by_erased.iter().filter(|each| !erased.contains(&each.old)) {
        let (mut frontier, mut seen) = (vec![first.new], HashSet::from([first.old]));
        while let Some(middle) = frontier.pop() {
            for next in of_erased.iter().filter(|each| each.old == middle && seen.insert(each.new))
            {
                if erased.contains(&next.new) {
                    frontier.push(next.new);
                } else {
                    bridges.push(Supersession { new: next.new, ..*first });
                }
            }
        }
    }
    bridges
}
