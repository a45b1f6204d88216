//! Reciprocal rank fusion, weighted by retrievability.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrubjay_core::{Memory, MemoryId, lifecycle::Settings};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Way {
    Graph,
    Keyword,
    Semantic,
    Temporal,
}

pub(super) struct Found {
    pub(super) memory: Memory,
    pub(super) score: f64,
    pub(super) ways: BTreeSet<Way>,
}

pub(super) struct Fusion<'a> {
    /// How many each way brings, and how many of them all are kept.
    pub(super) depth: usize,
    limit: usize,
    settings: &'a Settings,
    found: Vec<Found>,
}

impl<'a> Fusion<'a> {
    pub(super) fn new(settings: &'a Settings, limit: usize) -> Self {
        let rules = &settings.retrieval;
        let depth =
            (limit * rules.phase1_candidate_multiplier).min(rules.phase1_candidate_cap).max(limit);
        Self { depth, limit, settings, found: Vec::new() }
    }

    /// `ranked` has the best first.
    pub(super) fn add(&mut self, way: Way, ranked: Vec<Memory>) {
        let rules = &self.settings.retrieval;
        let weight = match way {
            Way::Graph => rules.weights.graph,
            Way::Keyword => rules.weights.keyword,
            Way::Semantic => rules.weights.semantic,
            Way::Temporal => rules.weights.temporal,
        };
        for (memory, rank) in ranked.into_iter().zip(1..) {
            let score = weight / (rules.rrf_k + rank) as f64;
            match self.found.iter_mut().find(|found| found.memory.id == memory.id) {
                Some(found) => {
                    found.score += score;
                    found.ways.insert(way);
                }
                None => self.found.push(Found { memory, score, ways: [way].into() }),
            }
        }
    }

    /// Keeps the best so far, and gives those whose neighbours are to be added.
    pub(super) fn seeds(&mut self) -> Vec<MemoryId> {
        self.keep(self.depth);
        self.found
            .iter()
            .take(self.settings.retrieval.phase2_seed_count)
            .map(|found| found.memory.id)
            .collect()
    }

    pub(super) fn finish(mut self, now: Timestamp) -> Vec<Found> {
        for Found { memory, score, .. } in &mut self.found {
            *score *= memory.retrievability(now).powf(self.settings.decay.decay_influence);
            if memory.superseded_by.is_some() {
                *score *= self.settings.retrieval.supersede_penalty;
            }
        }
        self.keep(self.limit);
        self.found
    }

    fn keep(&mut self, count: usize) {
        self.found.sort_by(|left, right| right.score.total_cmp(&left.score));
        self.found.truncate(count);
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;
    use scrubjay_core::{Body, TenantId, UserId, lifecycle::Fading};

    use super::*;

    #[test]
    fn first_by_meaning_and_second_by_keyword_after_nine_days_scores_the_worked_figure() {
        let then = Timestamp::UNIX_EPOCH;
        let [mut memory, other] = [(); 2].map(|()| {
            Memory::new(
                MemoryId::generate(),
                TenantId::default(),
                UserId::local(),
                Body::new("x", then),
                then,
            )
        });
        memory.retention.fading = Fading::Asked;
        let settings = Settings::default();
        let mut fusion = Fusion::new(&settings, 10);
        fusion.add(Way::Semantic, vec![memory.clone()]);
        fusion.add(Way::Keyword, vec![other, memory]);
        let found = fusion.finish(then + SignedDuration::from_hours(9 * 24));
        assert_eq!(format!("{:.6}", found[0].score), "0.021560");
        assert_eq!(found[0].ways, [Way::Keyword, Way::Semantic].into());
    }
}
