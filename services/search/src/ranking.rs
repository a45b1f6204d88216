//! The one ranker: a pure function from a query and its candidates to an order and scores.
//!
//! A candidate's rank is a weighted sum of [`signals`]. [`confidence`] then says how likely the first
//! is to be relevant at all, which puts the scores of different queries on one scale.
//! `docs/ranking.md` says how the weights were fitted and what each signal is worth.

mod confidence;
mod field;
mod signals;
#[cfg(test)]
mod tests;

use std::ops::Range;

use itertools::Itertools as _;
use scrubjay_core::{MemoryId, index::Candidate};

use self::field::Field;
use crate::query::Query;

/// Below this, a hit is more likely irrelevant than not.
pub(crate) const CONFIDENT: f32 = 0.5;
/// How fast scores fall behind the first's. Questions often have several answers, so it is under 1.
const SPREAD: f32 = 0.5;
/// Log-odds past this say more about the first hit, but nothing about the others.
const SURE: f32 = 3.0;
/// Strengths this close differ only by rounding.
const TIE: f32 = 1e-5;
/// The signal of a memory that takes the place of an older one which it may contradict.
const CEDED: &str = "updates_a_hit";

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Signal {
    pub(crate) name: &'static str,
    pub(crate) value: f32,
    pub(crate) weight: f32,
}

/// A memory in its place, by its best passage.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ranked {
    pub(crate) id: MemoryId,
    pub(crate) span: Range<u32>,
    pub(crate) signals: Vec<Signal>,
    /// How likely it is to be relevant. Only the first hit's is used, so that scores keep their order.
    pub(crate) confidence: Vec<Signal>,
}

impl Signal {
    pub(crate) const fn new(name: &'static str, weight: f32, value: f32) -> Self {
        Self { name, value, weight }
    }

    pub(crate) fn contribution(&self) -> f32 {
        self.weight * self.value
    }
}

impl Ranked {
    pub(crate) fn strength(&self) -> f32 {
        total(&self.signals)
    }

    /// Whether the query names a code or a date that this has, and the other lacks.
    pub(crate) fn is_singled_out_from(&self, other: Option<&Self>) -> bool {
        let exactness = |ranked: &Self| {
            let exact = ranked
                .signals
                .iter()
                .filter(|signal| ["code", "identifier", "date"].contains(&signal.name));
            exact.map(Signal::contribution).sum::<f32>()
        };
        exactness(self) > other.map_or(0.0, exactness) + TIE
    }

    pub(crate) fn was_ceded(&self) -> bool {
        self.signals.iter().any(|signal| signal.name == CEDED)
    }

    /// This rank for the memory `id`, which keeps the signals that it had and is lent the difference.
    pub(crate) fn ceded_to(&self, id: MemoryId, own: Option<&Self>) -> Self {
        let (span, mut signals) =
            own.map(|own| (own.span.clone(), own.signals.clone())).unwrap_or_default();
        signals.push(Signal::new(CEDED, 1.0, self.strength() - total(&signals)));
        Self { id, span, signals, confidence: self.confidence.clone() }
    }

    /// From 0 to 1, given the first hit of the same reply.
    pub(crate) fn score(&self, first: &Self) -> f32 {
        let (of_first, behind) = (total(&first.confidence), first.strength() - self.strength());
        let log_odds = if behind > TIE { of_first.min(SURE) - SPREAD * behind } else { of_first };
        1.0 / (1.0 + (-log_odds).exp())
    }
}

/// The best `limit` memories, best first. Ties go to the newest.
pub(crate) fn rank(query: &Query, candidates: &[Candidate], limit: usize) -> Vec<Ranked> {
    let field = Field::survey(query, candidates);
    let strengths = field.entrants().iter().map(|each| (total(&signals::of(each, &field)), each));
    let order = strengths.sorted_unstable_by(|(left, one), (right, other)| {
        let (one, other) = (one.candidate, other.candidate);
        right
            .total_cmp(left)
            .then(other.id.cmp(&one.id))
            .then(one.span.start.cmp(&other.span.start))
    });
    let best = order.map(|(_, entrant)| entrant).unique_by(|entrant| entrant.candidate.id);
    best.take(limit)
        .map(|entrant| Ranked {
            id: entrant.candidate.id,
            span: entrant.candidate.span.clone(),
            signals: signals::of(entrant, &field).into(),
            confidence: confidence::of(entrant, &field).into(),
        })
        .collect()
}

fn total(signals: &[Signal]) -> f32 {
    signals.iter().map(Signal::contribution).sum()
}
