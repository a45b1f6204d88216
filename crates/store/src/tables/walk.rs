//! Walking links, through only what one user may see.

use std::collections::HashSet;

use scrubjay_core::{
    Memory, MemoryId, Moment, Principal, Result,
    graph::{Relation, Tie},
};

use crate::Reader;

const MOST_REACHED: usize = 1_000;

pub struct Walk<'a> {
    pub caller: &'a Principal,
    /// It passes only through memories that held then.
    pub moment: Moment,
    /// Any of these; empty for all.
    pub relations: &'a [Relation],
    pub depth: i32,
}

pub struct Reached {
    pub depth: i32,
    /// The strongest link that leads here from the step before, in either direction.
    pub tie: Tie,
    pub memory: Memory,
}

impl Reader {
    /// Up to 1,000 memories besides `starts`, nearest and then strongest first.
    pub async fn walk(&mut self, walk: &Walk<'_>, starts: Vec<MemoryId>) -> Result<Vec<Reached>> {
        let mut seen: HashSet<_> = starts.iter().copied().collect();
        let (mut reached, mut frontier) = (Vec::new(), starts);
        for depth in 1..=walk.depth {
            let mut steps = Vec::new();
            for tie in self.ties(&std::mem::take(&mut frontier)).await? {
                if walk.relations.is_empty() || walk.relations.contains(&tie.link.relation) {
                    let far = [tie.link.from, tie.link.to].into_iter().find(|&id| seen.insert(id));
                    steps.extend(far.map(|id| (id, tie)));
                }
            }
            for steps in steps.chunks(MOST_REACHED) {
                let ids = Vec::from_iter(steps.iter().map(|&(id, _)| id));
                let mut memories = self.get_many(walk.caller, &ids, walk.moment.now).await?;
                memories.retain(|_, memory| memory.held_at(&walk.moment));
                for &(id, tie) in steps {
                    let Some(memory) = memories.remove(&id) else { continue };
                    frontier.push(id);
                    reached.push(Reached { depth, tie, memory });
                    if reached.len() == MOST_REACHED {
                        return Ok(reached);
                    }
                }
            }
        }
        Ok(reached)
    }
}
