//! Searching memories straight from the store, when the index lacks them or is down.

use foldhash::HashMap;
use scrubjay_core::{
    Memory, MemoryId, Principal, Result,
    index::{Candidate, Features, Passage, Scope},
    limits,
    text::{Term, bm25},
};

use super::selection;
use crate::{
    Search,
    indexing::{features, passages},
};

/// How many memories one recall reads this way: one whole batch.
pub(super) const UNINDEXED: usize = limits::BATCH_MEMORIES;
/// It reads no further once it has this much text, since every recall pays for it again.
const UNINDEXED_BYTES: usize = 4 << 20;
const MEMORIES_PER_READ: usize = 50;

impl Search {
    /// Also says whether these are all of them.
    pub(super) async fn load_stale(
        &self,
        caller: &Principal,
        scope: &Scope,
        ids: &[MemoryId],
    ) -> Result<(Vec<Memory>, bool)> {
        let (mut reader, mut memories) = (self.store.read(&scope.tenant).await?, Vec::new());
        for ids in ids.chunks(MEMORIES_PER_READ) {
            if is_enough(&memories) {
                return Ok((memories, false));
            }
            memories.extend(reader.get_many_at(caller, ids, &scope.moment).await?.into_values());
        }
        Ok((memories, true))
    }

    pub(super) async fn load_newest(
        &self,
        caller: &Principal,
        scope: &Scope,
    ) -> Result<Vec<Memory>> {
        let selection = selection(caller, scope);
        let (mut reader, mut memories) =
            (self.store.read(&scope.tenant).await?, Vec::<Memory>::new());
        loop {
            let before = memories.last().map(|memory| memory.id);
            let page = reader.list(&selection, before, MEMORIES_PER_READ).await?;
            let is_last = page.len() < MEMORIES_PER_READ;
            memories.extend(page);
            if is_last || is_enough(&memories) {
                return Ok(memories);
            }
        }
    }
}

fn is_enough(memories: &[Memory]) -> bool {
    let bytes: usize = memories.iter().map(|memory| memory.body.size()).sum();
    memories.len() >= UNINDEXED || bytes >= UNINDEXED_BYTES
}

/// Memories that the index lacks, read as it would read them.
#[derive(Default)]
pub(super) struct Unindexed {
    passages: Vec<(MemoryId, Features, i64, Passage)>,
    holding: HashMap<Term, usize>,
}

impl Unindexed {
    pub(super) fn of(memories: &[Memory]) -> Self {
        let mut unindexed = Self::default();
        for memory in memories {
            let (features, occurred_at) =
                (features(memory), memory.body.occurred_at.as_microsecond());
            for passage in passages(&memory.body) {
                for &(term, _) in &passage.terms.counts {
                    *unindexed.holding.entry(term).or_default() += 1;
                }
                unindexed.passages.push((memory.id, features, occurred_at, passage));
            }
        }
        unindexed
    }

    pub(super) fn rarity(&self, term: Term) -> Option<f32> {
        self.holding.get(&term).map(|&holding| bm25::rarity(holding, self.passages.len()))
    }

    /// The passages that hold any of `terms`.
    pub(super) fn candidates(&self, terms: &[Term]) -> impl Iterator<Item = Candidate> {
        let examine = |&(id, features, occurred_at, ref passage): &(_, _, _, Passage)| Candidate {
            id,
            features,
            occurred_at,
            span: passage.span.clone(),
            cues: passage.cues,
            length: passage.terms.length,
            cosine: None,
            weights: terms.iter().map(|&term| passage.terms.weight(term)).collect(),
        };
        let candidates = self.passages.iter().map(examine);
        candidates.filter(|each| each.weights.iter().any(|&weight| weight > 0.0))
    }
}
