//! The candidates of one query, measured against each other and placed in their threads.

use foldhash::HashMap;
use itertools::Itertools as _;
use scrubjay_core::{
    index::{Candidate, Label, Place},
    text::bm25,
};

use crate::query::{Clue, Query, Role};

/// The cosine at this rank stands for "unrelated", if there are so many candidates.
const BACKGROUND_RANK: usize = crate::recall::CANDIDATES;
/// A passage with no vector is given the cosine that is usual for its share of the query's words.
const COSINE_WITH_NO_WORDS: f32 = 0.1;
const COSINE_WITH_ALL_WORDS: f32 = 0.7;

pub(super) struct Field<'a> {
    pub(super) query: &'a Query,
    entrants: Vec<Entrant<'a>>,
    /// The index of the best passage at each place.
    places: HashMap<Place, usize>,
    /// The best `fused` in each thread.
    threads: HashMap<Label, f32>,
    /// The rarity of all the query's words together, known or not.
    pub(super) asked: f32,
    pub(super) best_cosine: f32,
}

pub(super) struct Entrant<'a> {
    pub(super) candidate: &'a Candidate,
    pub(super) cosine: f32,
    /// Its cosine, from 0 at the background's to 1 at the best.
    pub(super) closeness: f32,
    /// The mean of that and its BM25 as a share of the best.
    pub(super) fused: f32,
}

impl<'a> Field<'a> {
    pub(super) fn survey(query: &'a Query, candidates: &'a [Candidate]) -> Self {
        let known = query.clues.iter().map(|clue| clue.rarity);
        let unknown = known.clone().fold(bm25::rarity(0, candidates.len()), f32::max);
        let asked =
            (known.sum::<f32>() + unknown * query.unknown_words.len() as f32).max(f32::EPSILON);

        let cosine = |candidate: &Candidate| {
            candidate.cosine.unwrap_or_else(|| {
                let share =
                    held(query, candidate).map(|(clue, _)| clue.rarity).sum::<f32>() / asked;
                COSINE_WITH_NO_WORDS + share * (COSINE_WITH_ALL_WORDS - COSINE_WITH_NO_WORDS)
            })
        };
        let bm25 =
            |candidate| held(query, candidate).map(|(clue, weight)| clue.rarity * weight).sum();
        let measured: Vec<(f32, f32)> =
            candidates.iter().map(|each| (cosine(each), bm25(each))).collect();
        let cosines =
            measured.iter().map(|&(cosine, _)| cosine).sorted_unstable_by(|a, b| b.total_cmp(a));
        let cosines = cosines.collect_vec();
        let background_cosine = cosines.get(BACKGROUND_RANK - 1).copied().unwrap_or(0.0);
        let best_cosine = cosines.first().copied().unwrap_or(0.0);
        let cosine_range = (best_cosine - background_cosine).max(f32::EPSILON);
        let best_bm25 = measured.iter().map(|&(_, bm25)| bm25).fold(f32::EPSILON, f32::max);

        let enter = |(candidate, (cosine, bm25)): (_, (f32, f32))| {
            let closeness = ((cosine - background_cosine) / cosine_range).max(0.0);
            Entrant {
                candidate,
                cosine,
                closeness,
                fused: f32::midpoint(closeness, bm25 / best_bm25),
            }
        };
        let entrants = candidates.iter().zip(measured).map(enter).collect_vec();
        let (mut places, mut threads) = (HashMap::default(), HashMap::<_, f32>::default());
        for (index, entrant) in entrants.iter().enumerate() {
            let Some(place) = entrant.candidate.features.place else { continue };
            let best = places.entry(place).or_insert(index);
            if entrant.fused > entrants[*best].fused {
                *best = index;
            }
            let best = threads.entry(place.thread).or_default();
            *best = best.max(entrant.fused);
        }
        Self { query, entrants, places, threads, asked, best_cosine }
    }

    pub(super) fn entrants(&self) -> &[Entrant<'a>] {
        &self.entrants
    }

    /// The candidate `offset` places further on in the same thread.
    pub(super) fn neighbour(&self, entrant: &Entrant<'_>, offset: i32) -> Option<&Entrant<'a>> {
        let place = entrant.candidate.features.place?.shifted(offset)?;
        self.places.get(&place).map(|&index| &self.entrants[index])
    }

    /// A memory in no thread is its own.
    pub(super) fn best_in_thread(&self, entrant: &Entrant<'_>) -> f32 {
        entrant.candidate.features.place.map_or(entrant.fused, |place| self.threads[&place.thread])
    }

    pub(super) fn holds(&self, entrant: &Entrant<'_>, role: Role) -> bool {
        held(self.query, entrant.candidate).any(|(clue, _)| clue.role == role)
    }

    pub(super) fn lacks(&self, entrant: &Entrant<'_>, role: Role) -> bool {
        let mut weighed = self.query.clues.iter().zip(&entrant.candidate.weights);
        weighed.any(|(clue, &weight)| clue.role == role && weight == 0.0)
    }

    /// The share, by rarity, of the query's clues in this role that it holds.
    pub(super) fn share_held(&self, entrant: &Entrant<'_>, role: Role) -> f32 {
        let rarity = |clue: &Clue| if clue.role == role { clue.rarity } else { 0.0 };
        let held: f32 = held(self.query, entrant.candidate).map(|(clue, _)| rarity(clue)).sum();
        held / self.query.clues.iter().map(rarity).sum::<f32>().max(f32::EPSILON)
    }
}

/// The clues that a candidate holds, each with its BM25 weight there.
fn held<'a>(query: &'a Query, candidate: &'a Candidate) -> impl Iterator<Item = (&'a Clue, f32)> {
    query.clues.iter().zip(candidate.weights.iter().copied()).filter(|&(_, weight)| weight > 0.0)
}
