//! The local index with enough memories to pass over vectors, and to need more than one segment.

use std::ops::Range;

use itertools::Itertools as _;
use rand::{RngExt as _, SeedableRng as _, rngs::StdRng};
use scrubjay_core::{
    Filter, Vector,
    embedder::Embedding,
    index::{Entry, Index, Label, Match, Probe, Scope},
    text::{bm25, query_terms},
};
use tempfile::tempdir;

use crate::{local::open, support::*};

/// Approximation starts at 4,096 vectors.
const MEMORIES: u32 = 5_000;
/// Not a multiple of any word or register.
const DIMENSIONS: usize = 100;
const QUERIES: usize = 30;

/// Makes vectors like a model's: all lean one way, gather around topics, and have a few dimensions
/// that outweigh the others.
struct Space {
    dice: StdRng,
    topics: Vec<Vec<f32>>,
}

impl Space {
    fn new() -> Self {
        let mut dice = StdRng::seed_from_u64(11);
        let mean = scatter(&mut dice, &[0.0; DIMENSIONS]);
        Self { topics: (0..20).map(|_| scatter(&mut dice, &mean)).collect(), dice }
    }

    fn vector(&mut self) -> Vector {
        let topic = &self.topics[self.dice.random_range(0..self.topics.len())];
        let mut components = scatter(&mut self.dice, topic);
        components.iter_mut().step_by(40).for_each(|value| *value *= 6.0);
        Vector::quantize(&components)
    }

    /// One in 1,000 is tagged "rare", and one in 10 "some".
    fn entries(&mut self, numbers: Range<u32>, home: &str) -> Vec<Entry> {
        let plain = Entry { pool: pool(home), ..entry(0, &["acorn"]) };
        let embedded = |number: u32| {
            let embedding =
                Embedding { model: model("space", DIMENSIONS), vectors: vec![self.vector()] };
            let mut entry = Entry { id: id(number), embedding: Some(embedding), ..plain.clone() };
            let tags = [("rare", 1_000), ("some", 10)].into_iter();
            let tags = tags.filter(|&(_, every)| number.is_multiple_of(every));
            entry.attributes.tags = tags.map(|(tag, _)| Label::of(tag)).collect();
            entry
        };
        numbers.map(embedded).collect()
    }
}

fn scatter(dice: &mut StdRng, centre: &[f32]) -> Vec<f32> {
    centre.iter().map(|value| value + dice.random_range(-1.0..1.0)).collect()
}

async fn top_ten(index: &dyn Index, scope: &Scope, query: &Vector) -> Vec<Match> {
    index.match_vector(scope, &model("space", DIMENSIONS), query, 10).await.unwrap()
}

/// The share of the exact top ten that searches find. Examining a passage is always exact.
async fn share_found(index: &dyn Index, scope: &Scope, limit: usize, space: &mut Space) -> f32 {
    let (mut found, mut wanted) = (0, 0);
    for _ in 0..QUERIES {
        let query = space.vector();
        let matches =
            index.match_vector(scope, &model("space", DIMENSIONS), &query, limit).await.unwrap();
        let everything = Probe {
            passages: (0..MEMORIES).map(|number| (id(number), 0)).collect(),
            vector: Some((model("space", DIMENSIONS), query)),
            ..Probe::default()
        };
        let candidates = index.examine(scope, everything).await.unwrap();
        let scores = candidates.iter().map(|each| (each.cosine.unwrap(), each.id));
        for best in scores.k_largest_by(10, |left, right| left.0.total_cmp(&right.0)) {
            found += usize::from(matches.iter().any(|each| (each.score, each.id) == best));
            wanted += 1;
        }
    }
    found as f32 / wanted as f32
}

#[tokio::test]
async fn approximate_search_finds_the_exact_top_ten_under_any_filter() {
    let (folder, mut space) = (tempdir().unwrap(), Space::new());
    let index = open(&folder).await;
    put(&index, space.entries(0..MEMORIES, "user:ann")).await;
    // Rows that are cleared, written over and used again must not keep their old estimates.
    remove(&index, &Vec::from_iter(500..1_500)).await;
    put(&index, space.entries(1_000..2_500, "user:ann")).await;
    for (tag, limit) in [(None, 10), (None, 50), (Some("some"), 50), (Some("rare"), 10)] {
        let filter = Filter {
            labels: tag.into_iter().map(|tag| vec![tag.into()]).collect(),
            ..Filter::default()
        };
        let share = share_found(&index, &Scope { filter, ..scope() }, limit, &mut space).await;
        assert!(share >= 0.98, "found {share} among {limit} with the tag {tag:?}");
    }
}

#[tokio::test]
async fn other_peoples_vectors_change_no_answer() {
    let ([alone, crowded], mut space) = ([(); 2].map(|()| tempdir().unwrap()), Space::new());
    let (alone, crowded) = (open(&alone).await, open(&crowded).await);
    let own = space.entries(0..MEMORIES, "user:ann");
    let others = space.entries(MEMORIES..2 * MEMORIES, "user:bob");
    put(&alone, own.clone()).await;
    put(&crowded, others.into_iter().interleave(own)).await;
    for _ in 0..QUERIES {
        let query = space.vector();
        assert_eq!(
            top_ten(&crowded, &scope(), &query).await,
            top_ten(&alone, &scope(), &query).await
        );
    }
}

#[tokio::test]
async fn a_pool_of_many_segments_answers_as_one() {
    const PASSAGES: u32 = 200;
    let folder = tempdir().unwrap();
    let index = open(&folder).await;
    let long = angled(entry(0, &["acorn"; PASSAGES as usize]), &[1.0; PASSAGES as usize]);
    put(&index, (1..=200).map(|number| Entry { id: id(number), ..long.clone() })).await;
    // This empties the first segment of 16,384 passages, where the newest memory then goes.
    remove(&index, &Vec::from_iter(1..=100)).await;
    put(&index, [angled(entry(201, &["acorn", "beech"]), &[1.0, 1.0])]).await;
    put(&index, [angled(entry(101, &["acorn acorn"]), &[0.0])]).await;

    // Repeating the term makes the search large enough to be shared between threads.
    let terms = query_terms("acorn").repeat(50);
    let by_terms = index.match_terms(&scope(), &terms, 4).await.unwrap();
    assert_eq!(numbers(&by_terms), [101, 201, 200, 199]);
    assert_eq!(numbers(&by_angle(&index, &scope(), 4).await), [101, 201, 200, 199]);
    assert_eq!(numbers(&by_words(&index, &scope(), "beech", 4).await), [201]);
    let total = 99 * PASSAGES as usize + 3;
    assert_close(rarity(&index, &scope(), "beech").await.unwrap(), bm25::rarity(1, total));
}
