//! Seeded random changes and questions, put to an index and to a naive one.

use itertools::Itertools as _;
use rand::{RngExt as _, SeedableRng as _, rngs::StdRng};
use scrubjay_core::{
    Filter, Kind, Moment, ProjectFilter, TenantId, Vector, Visibility,
    embedder::{Embedding, Model},
    index::{Attributes, Change, Entry, Features, Index, Label, Match, Place, Probe, Scope},
    text::query_terms,
};

use super::naive::Naive;
use crate::support::*;

const ROUNDS: usize = 60;
const MEMORIES_PER_TENANT: u32 = 60;
const WORDS: &[&str] = &["acorn", "beech", "cedar", "elm", "fir", "hazel", "larch", "oak", "yew"];
const POOLS: &[&str] = &["user:ann", "user:bob", "project:apollo", "tenant"];
const TAGS: &[&str] = &["red", "ripe"];
const KINDS: &[Kind] = &[Kind::Fact, Kind::Message];

pub(crate) async fn random_changes_agree_with_a_naive_index(index: &dyn Index) {
    let (mut dice, mut naive) = (Dice(StdRng::seed_from_u64(7)), Naive::default());
    let (mut matches_seen, mut candidates_seen) = (0, 0);
    for _ in 0..ROUNDS {
        let (tenant, first_id) = dice.pick(&[("north", 0), ("south", MEMORIES_PER_TENANT)]);
        let tenant: TenantId = tenant.parse().unwrap();
        let changes: Vec<_> = (0..12).map(|_| dice.change(first_id)).collect();
        naive.write(&tenant, changes.clone());
        index.write(&tenant, changes).await.unwrap();
        let ids = index.ids(&tenant).await.unwrap().into_iter().sorted().collect_vec();
        assert_eq!(ids, naive.entries(&tenant).map(|entry| entry.id).collect_vec());

        for limit in [1, 4, 50] {
            let (scope, terms) = (dice.scope(&tenant), query_terms(&dice.text()));
            let found = index.match_terms(&scope, &terms, limit).await.unwrap();
            matches_seen += found.len();
            assert_top(&found, &naive.match_terms(&scope, &terms), limit);

            let (model, query) = (dice.model(), dice.vector());
            let found = index.match_vector(&scope, &model, &query, limit).await.unwrap();
            assert_top(&found, &naive.match_vector(&scope, &model, &query), limit);

            let probe = Probe {
                terms: terms.clone(),
                vector: Some((model, query)),
                ..dice.probe(first_id)
            };
            let found = examine(index, &scope, &probe).await;
            candidates_seen += found.len();
            assert_same_candidates(&found, &naive.examine(&scope, &probe));

            let rarities = index.rarities(&scope, &terms).await.unwrap();
            for (&term, found) in terms.iter().zip_eq(rarities) {
                assert_close(found.unwrap_or(-1.0), naive.rarity(&scope, term).unwrap_or(-1.0));
            }
        }
    }
    assert!(matches_seen > 5 * ROUNDS, "the filters left too little to compare: {matches_seen}");
    assert!(candidates_seen > 3 * ROUNDS, "the probes found too little: {candidates_seen}");
}

/// Scores that differ only by rounding may come in either order.
#[track_caller]
fn assert_top(found: &[Match], passages: &[Match], limit: usize) {
    let expected = passages.iter().unique_by(|each| each.id).take(limit).collect_vec();
    let is_real = |found: &Match| {
        let same = |each: &Match| Match { score: found.score, ..each.clone() } == *found;
        passages.iter().any(|each| same(each) && is_close(each.score, found.score))
    };
    let agrees = found.len() == expected.len()
        && found.iter().map(|each| each.id).all_unique()
        && found.iter().all(is_real)
        && found.iter().zip(&expected).all(|(left, right)| is_close(left.score, right.score));
    assert!(agrees, "found {found:#?}, expected {expected:#?}");
}

struct Dice(StdRng);

impl Dice {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.random_range(0..choices.len())].clone()
    }

    fn some<T: Clone>(&mut self, choices: &[T], chance: f64) -> Vec<T> {
        choices.iter().filter(|_| self.0.random_bool(chance)).cloned().collect()
    }

    fn rarely<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.0.random_bool(0.2).then(|| self.pick(choices))
    }

    fn moment(&mut self) -> Option<i64> {
        self.rarely(&[NOW - 1, NOW, NOW + 1])
    }

    fn text(&mut self) -> String {
        (0..self.0.random_range(1..6)).map(|_| self.pick(WORDS)).join(" ")
    }

    fn model(&mut self) -> Model {
        model(self.pick(&["old", "new"]), 8)
    }

    fn vector(&mut self) -> Vector {
        Vector::quantize(&[(); 8].map(|()| self.0.random_range(-1.0..1.0)))
    }

    fn place(&mut self) -> Place {
        place(self.pick(&["walk", "supper"]), self.0.random_range(0..12))
    }

    fn probe(&mut self, first_id: u32) -> Probe {
        let mut passage = || {
            (id(first_id + self.0.random_range(0..MEMORIES_PER_TENANT)), self.pick(&[0, 100, 200]))
        };
        let passages = (0..30).map(|_| passage()).collect();
        Probe { passages, places: (0..8).map(|_| self.place()).collect(), ..Probe::default() }
    }

    fn change(&mut self, first_id: u32) -> Change {
        let number = first_id + self.0.random_range(0..MEMORIES_PER_TENANT);
        if self.0.random_bool(0.25) {
            return Change::Remove(id(number));
        }
        // Often the same text as before, which an index may treat as a smaller change.
        let texts = match self.0.random_range(0..6) {
            0 | 1 => vec![WORDS[number as usize % WORDS.len()].to_owned(); 2],
            count => (1..count).map(|_| self.text()).collect(),
        };
        let embedding = self.0.random_bool(0.7).then(|| Embedding {
            model: self.model(),
            vectors: texts.iter().map(|_| self.vector()).collect(),
        });
        let attributes = Attributes {
            project: Label::of(self.pick(&["", "apollo", "gemini"])),
            kind: self.pick(KINDS),
            tags: self.some(TAGS, 0.6).into_iter().map(Label::of).collect(),
            occurred_at: self.moment().unwrap_or(NOW),
            holds_from: self.moment().unwrap_or(NOW),
            recorded_at: self.moment().unwrap_or(NOW),
            expires_at: self.moment().unwrap_or(i64::MAX),
            retired_at: self.moment().unwrap_or(i64::MAX),
        };
        let features = Features {
            place: self.0.random_bool(0.7).then(|| self.place()),
            speaker: self.rarely(&["ann", "bob"]).map(Label::of),
        };
        let mut plain = entry(number, &texts.iter().map(String::as_str).collect_vec());
        plain.passages.iter_mut().for_each(|passage| passage.cues = self.0.random());
        Change::Put(Box::new(Entry {
            pool: pool(self.pick(POOLS)),
            attributes,
            features,
            embedding,
            ..plain
        }))
    }

    fn scope(&mut self, tenant: &TenantId) -> Scope {
        let apollo = || "apollo".parse().unwrap();
        let projects = [ProjectFilter::Exactly(apollo()), ProjectFilter::OrUnfiled(apollo())];
        let filter = Filter {
            project: self.rarely(&projects).unwrap_or_default(),
            kinds: self.some(KINDS, 0.2),
            labels: self
                .some(TAGS, 0.2)
                .chunks(2)
                .map(|group| group.iter().map(|&tag| tag.into()).collect())
                .collect(),
            visibility: self.rarely(&[Visibility::Private, Visibility::Shared]),
            since: self.moment().map(time),
            until: self.moment().map(time),
        };
        let pools = self.some(POOLS, 0.8).into_iter().map(pool).collect();
        let [as_of, known_at] = [(); 2].map(|()| self.moment().map(time));
        let moment = Moment { as_of, known_at, history: self.0.random(), ..scope().moment };
        Scope { tenant: tenant.clone(), pools, filter, moment }
    }
}
