//! The passes that follow from use: promote and archive.

use std::time::Duration;

use itertools::Itertools as _;
use scrubjay_core::{
    Memory, Result, UserId,
    lifecycle::{Act, Deed, Promotion},
};
use scrubjay_proto::{
    convert::timestamp,
    internal::{Reviewed, change::Action},
};

use crate::pass::{Batch, Pass};

const BATCH: usize = 50;
/// Keeps a memory that is just on its threshold from coming up again in the same run.
const A_MOMENT: Duration = Duration::from_millis(1);

impl Pass<'_> {
    pub(crate) async fn review(&mut self) -> Result<()> {
        let mut after = None;
        loop {
            let mut reader = self.read().await?;
            let due = reader.due_for_review(&self.reach, self.started_at, after, BATCH).await?;
            let Some(&last) = due.last() else { return Ok(()) };
            let memories =
                reader.load(&due.iter().map(|&(_, id)| id).collect_vec(), self.started_at).await?;
            drop(reader);
            for (owner, memories) in
                memories.into_iter().into_group_map_by(|each| each.owner.clone())
            {
                let batch = self.judge_use(&owner, memories).await?;
                self.submit(&owner, batch).await?;
            }
            if self.moves_on() {
                after = Some(last);
            }
        }
    }

    async fn judge_use(&mut self, owner: &UserId, mut memories: Vec<Memory>) -> Result<Batch> {
        memories.sort_by_key(|memory| memory.id);
        let (ids, now) = (memories.iter().map(|memory| memory.id).collect_vec(), self.started_at);
        let mut reader = self.read().await?;
        let settings = reader.settings(owner).await?;
        let links =
            reader.ties(&ids).await?.iter().flat_map(|tie| [tie.link.from, tie.link.to]).counts();
        let undone = reader.undone_actions(&ids).await?;
        let mut batch = Batch::default();
        for mut memory in memories {
            batch.rest_on(&memory);
            let (id, from) = (memory.id, memory.body.memory_type());
            let is_live = memory.fades() && !memory.body.archived;
            let was_undone = |to| {
                undone.iter().any(|each| {
                    (each.deed.memory, each.deed.act) == (id, Act::Promote { from, to })
                })
            };
            let promotion = memory.promotion(links.get(&id).copied().unwrap_or(0), &settings, now);
            if let Some(Promotion { to, reason }) =
                promotion.filter(|each| is_live && !was_undone(each.to))
            {
                batch.deeds.push(Deed { memory: id, act: Act::Promote { from, to }, reason });
                memory.body.facets.memory_type = to.to_string();
                memory.retention.stability = settings.initial_stability(to);
            }
            let retrievability = memory.retrievability(now);
            if let Some(threshold) =
                memory.threshold(&settings).filter(|&least| is_live && retrievability < least)
            {
                let reason =
                    format!("its retrievability is {retrievability:.4}, under {threshold}");
                batch.deeds.push(Deed { memory: id, act: Act::Archive, reason });
                self.gone.insert(id, None);
            }
            batch.add(Action::Reviewed(Reviewed {
                id: id.to_string(),
                recall_count: memory.retention.recall_count,
                next_at: memory
                    .forgotten_at(&settings)
                    .filter(|_| is_live)
                    .map(|time| timestamp(time.max(now + A_MOMENT))),
            }));
        }
        Ok(batch)
    }
}
