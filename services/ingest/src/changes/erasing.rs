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
            let absorbed = self.absorbed_by(&all[frontier..], &all).await?;
            frontier = all.len();
            all.extend(absorbed);
        }
        let reflections = self.writer.dreamt_from(&all, self.now).await?;
        Ok(all.into_iter().chain(reflections).unique_by(|each| each.id).collect())
    }

    /// What was merged into `survivors` and still stands beside them, other than the `known`.
    async fn absorbed_by(&mut self, survivors: &[Memory], known: &[Memory]) -> Result<Vec<Memory>> {
        let ids = survivors.iter().map(|memory| memory.id).collect_vec();
        let mut merges = self.writer.supersessions_by(&ids).await?;
        merges
            .retain(|each| each.cause == Cause::Merge && known.iter().all(|it| it.id != each.old));
        let olds = merges.iter().map(|each| each.old).collect_vec();
        let mut absorbed = self.writer.load(&olds, self.now).await?;

        let by_id: HashMap<MemoryId, &Memory> = ids.into_iter().zip(survivors).collect();
        absorbed.retain(|old| {
            let into = merges.iter().filter(|each| each.old == old.id);
            // An archived copy's text was appended, and may have been edited out since.
            into.map(|each| by_id[&each.new]).any(|holder| {
                holder.pool() == old.pool() && (!old.body.archived || holder.body.quotes(old.id))
            })
        });
        Ok(absorbed)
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
