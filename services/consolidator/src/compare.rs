//! The passes that follow from likeness: merge and flag.

use itertools::Itertools as _;
use scrubjay_core::{
    Memory, MemoryId, Principal, Result, UserId,
    lifecycle::{Act, Deed, MemoryType, Settings},
    time,
};
use scrubjay_prose::{differ_in_negation, differ_in_substance};
use scrubjay_proto::{
    internal::{FindAlikeRequest, change::Action},
    reply,
};
use scrubjay_store::{Reach, dreams::is_dreamt};

use crate::pass::{Batch, Pass};

const BATCH: usize = 100;

impl Pass<'_> {
    pub(crate) async fn compare(&mut self) -> Result<()> {
        let mut after = None;
        loop {
            let mut reader = self.read().await?;
            let ids = reader.uncompared(&self.reach, after, BATCH).await?;
            let Some(&last) = ids.last() else { return Ok(()) };
            let memories = reader.load(&ids, time::now()).await?;
            drop(reader);
            for (owner, memories) in
                memories.into_iter().into_group_map_by(|each| each.owner.clone())
            {
                let batch = self.judge_likeness(&owner, &memories).await?;
                self.submit(&owner, batch).await?;
            }
            if self.moves_on() {
                after = Some(last);
            }
        }
    }

    async fn judge_likeness(&mut self, owner: &UserId, subjects: &[Memory]) -> Result<Batch> {
        let (settings, mut batch) = (self.read().await?.settings(owner).await?, Batch::default());
        for subject in subjects {
            batch.rest_on(subject);
            batch.add(Action::Compared(subject.id.to_string()));
        }
        let alike = self.find_alike(owner, subjects, &settings).await?;
        let ends = alike.iter().flat_map(|&(pair, _)| pair).filter_map(|id| self.survivor_of(id));
        let ends = ends.unique().collect_vec();
        let caller = Principal::on_behalf_of(self.tenant, owner);
        let memories = self.read().await?.get_many(&caller, &ends, time::now()).await?;
        for (pair, cosine) in alike {
            let [Some(one), Some(other)] = pair.map(|id| memories.get(&self.survivor_of(id)?))
            else {
                continue;
            };
            let Some(deed) = self.verdict([one, other], cosine, &settings) else { continue };
            if self.is_wanted(&deed).await? {
                batch.rest_on(one);
                batch.rest_on(other);
                batch.deeds.push(deed);
            }
        }
        batch.deeds.sort_by_key(|deed| matches!(deed.act, Act::Flag { .. }));
        Ok(batch)
    }

    /// The pairs that are close enough for either pass, closest first.
    async fn find_alike(
        &self,
        owner: &UserId,
        subjects: &[Memory],
        settings: &Settings,
    ) -> Result<Vec<([MemoryId; 2], f64)>> {
        let least =
            settings.consolidation.merge_threshold.min(settings.contradiction.similarity_threshold);
        let ids = subjects.iter().map(|subject| subject.id.to_string()).collect();
        let request = FindAlikeRequest { ids, thorough: Vec::new(), among_peers: true };
        let found = reply(self.clients(owner).likeness().find_alike(request).await)?;
        let mut alike = Vec::new();
        for each in found.likenesses {
            if let Some(cosine) = each.cosine.filter(|&cosine| cosine >= least) {
                alike.push(([each.id.parse()?, each.other.parse()?], cosine));
            }
        }
        alike.sort_by(|left, right| right.1.total_cmp(&left.1).then(left.0.cmp(&right.0)));
        Ok(alike)
    }

    /// The memory that stands for `id` after the run's merges, unless it was archived.
    fn survivor_of(&self, mut id: MemoryId) -> Option<MemoryId> {
        while let Some(&taken_in_by) = self.gone.get(&id) {
            id = taken_in_by?;
        }
        Some(id)
    }

    fn verdict(&self, mut pair: [&Memory; 2], cosine: f64, settings: &Settings) -> Option<Deed> {
        let [one, other] = pair;
        // A reflection has to stay apart, so that it can go when its sources do.
        let is_in_reach = |memory: &Memory| {
            memory.is_current(time::now())
                && !is_dreamt(memory)
                && (self.reach != Reach::Fading || memory.fades())
        };
        let are_peers = one.owner == other.owner
            && one.pool() == other.pool()
            && one.body.project == other.body.project;
        if one.id == other.id || !are_peers || !pair.into_iter().all(is_in_reach) {
            return None;
        }
        let texts = pair.map(|memory| memory.body.own_text());
        if differ_in_negation(texts, &settings.contradiction.negation_signals) {
            pair.sort_by_key(|memory| memory.seniority());
            return (cosine >= settings.contradiction.similarity_threshold).then(|| Deed {
                memory: pair[1].id,
                act: Act::Flag { other: pair[0].id, strength: cosine },
                reason: format!("their similarity is {cosine:.3}, and one of them negates"),
            });
        }
        let is_kept_whole = |memory: &Memory| {
            memory.body.pinned || memory.body.memory_type() == MemoryType::Identity
        };
        if cosine < settings.consolidation.merge_threshold
            || pair.into_iter().any(is_kept_whole)
            || differ_in_substance(texts)
        {
            return None;
        }
        // What is never to fade must not end up inside what does.
        let worth = |memory: &Memory| {
            let importance = memory.body.importance;
            (!memory.fades(), importance * f64::from(memory.retention.recall_count), importance)
        };
        pair.sort_by_key(|memory| memory.id);
        if worth(pair[1]) > worth(pair[0]) {
            pair.reverse();
        }
        let [survivor, other] = pair;
        survivor.joined_with(other).map(|_| Deed {
            memory: survivor.id,
            act: Act::Merge { other: other.id },
            reason: format!("their similarity is {cosine:.3}"),
        })
    }

    /// False for what a user has overruled, or the run has done. Otherwise it is noted as done.
    async fn is_wanted(&mut self, &Deed { memory, act, .. }: &Deed) -> Result<bool> {
        let Some(other) = act.other() else { return Ok(true) };
        let mut reader = self.read().await?;
        if reader.is_ruled_on([memory, other]).await? {
            return Ok(false);
        }
        if matches!(act, Act::Flag { .. }) {
            return Ok(self.flagged.insert([memory, other]));
        }
        if reader.conflicts(&[memory]).await?.iter().any(|link| link.other_than(memory) == other) {
            return Ok(false);
        }
        self.gone.insert(other, Some(memory));
        Ok(true)
    }
}
