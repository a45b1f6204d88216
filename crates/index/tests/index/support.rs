//! Short ways to make entries and scopes, and to ask an index about them.

use jiff::Timestamp;
use scrubjay_core::{
    Filter, Kind, MemoryId, Moment, Pool, TenantId, Vector,
    embedder::{Embedding, Model},
    index::{
        Attributes, Candidate, Change, Entry, Features, Index, Label, Match, Passage, Place, Probe,
        Scope,
    },
    text::{TermCounts, query_terms},
};

/// The present of every [`scope`], in microseconds.
pub(crate) const NOW: i64 = 1_800_000_000_000_000;

/// Higher numbers are newer.
pub(crate) fn id(number: u32) -> MemoryId {
    format!("{number:032x}").parse().unwrap()
}

pub(crate) fn numbers(matches: &[Match]) -> Vec<u32> {
    matches.iter().map(|each| each.id.0.as_u128() as u32).collect()
}

pub(crate) fn time(micros: i64) -> Timestamp {
    Timestamp::from_microsecond(micros).unwrap()
}

pub(crate) fn pool(name: &str) -> Pool {
    name.parse().unwrap()
}

pub(crate) fn model(name: &str, dimensions: usize) -> Model {
    Model { name: name.into(), dimensions }
}

pub(crate) fn place(thread: &str, position: u32) -> Place {
    Place { thread: Label::of(thread), position }
}

/// A fact of Ann's, whose passages start at bytes 0, 100, 200 and so on.
pub(crate) fn entry(number: u32, passages: &[&str]) -> Entry {
    let passage = |(text, start): (&&str, u32)| Passage {
        span: start..start + text.len() as u32,
        terms: TermCounts::of(text),
        cues: 0,
    };
    Entry {
        id: id(number),
        pool: pool("user:ann"),
        attributes: Attributes {
            project: Label::of(""),
            kind: Kind::Fact,
            tags: Box::default(),
            occurred_at: NOW,
            holds_from: NOW,
            recorded_at: NOW,
            expires_at: i64::MAX,
            retired_at: i64::MAX,
        },
        features: Features::default(),
        passages: passages.iter().zip((0..).step_by(100)).map(passage).collect(),
        embedding: None,
    }
}

/// Gives each passage the direction at an angle, in radians, in the model `plane`.
pub(crate) fn angled(entry: Entry, angles: &[f32]) -> Entry {
    let vectors = angles.iter().map(|angle| Vector::quantize(&[angle.cos(), angle.sin()]));
    let embedding = Embedding { model: model("plane", 2), vectors: vectors.collect() };
    Entry { embedding: Some(embedding), ..entry }
}

/// What Ann may see.
pub(crate) fn scope() -> Scope {
    Scope {
        tenant: TenantId::default(),
        pools: ["user:ann", "project:apollo", "tenant"].map(pool).into(),
        filter: Filter::default(),
        moment: Moment::present(time(NOW)),
    }
}

pub(crate) fn puts(entries: impl IntoIterator<Item = Entry>) -> Vec<Change> {
    entries.into_iter().map(|entry| Change::Put(Box::new(entry))).collect()
}

pub(crate) async fn put(index: &dyn Index, entries: impl IntoIterator<Item = Entry>) {
    index.write(&TenantId::default(), puts(entries)).await.unwrap();
}

pub(crate) async fn remove(index: &dyn Index, numbers: &[u32]) {
    let changes = numbers.iter().map(|&number| Change::Remove(id(number))).collect();
    index.write(&TenantId::default(), changes).await.unwrap();
}

/// The numbers of the default tenant's memories, in order.
pub(crate) async fn held(index: &dyn Index) -> Vec<u32> {
    let ids = index.ids(&TenantId::default()).await.unwrap();
    let mut numbers: Vec<_> = ids.iter().map(|id| id.0.as_u128() as u32).collect();
    numbers.sort_unstable();
    numbers
}

pub(crate) async fn by_words(
    index: &dyn Index,
    scope: &Scope,
    query: &str,
    limit: usize,
) -> Vec<Match> {
    index.match_terms(scope, &query_terms(query), limit).await.unwrap()
}

/// The memories nearest to the angle 0 in the model `plane`.
pub(crate) async fn by_angle(index: &dyn Index, scope: &Scope, limit: usize) -> Vec<Match> {
    let query = Vector::quantize(&[1.0, 0.0]);
    index.match_vector(scope, &model("plane", 2), &query, limit).await.unwrap()
}

/// In the order of ids and spans.
pub(crate) async fn examine(index: &dyn Index, scope: &Scope, probe: &Probe) -> Vec<Candidate> {
    let mut candidates = index.examine(scope, probe.clone()).await.unwrap();
    candidates.sort_by_key(|each| (each.id, each.span.start));
    candidates
}

pub(crate) async fn rarity(index: &dyn Index, scope: &Scope, word: &str) -> Option<f32> {
    index.rarities(scope, &query_terms(word)).await.unwrap()[0]
}

/// Back ends add and round in different orders.
pub(crate) fn is_close(left: f32, right: f32) -> bool {
    (left - right).abs() < 1e-4
}

#[track_caller]
pub(crate) fn assert_close(found: f32, expected: f32) {
    assert!(is_close(found, expected), "found {found}, expected {expected}");
}

#[track_caller]
pub(crate) fn assert_same_candidates(found: &[Candidate], expected: &[Candidate]) {
    let same = |(found, expected): (&Candidate, &Candidate)| {
        is_close(found.cosine.unwrap_or(2.0), expected.cosine.unwrap_or(2.0))
            && Candidate { cosine: expected.cosine, ..found.clone() } == *expected
    };
    let agrees = found.len() == expected.len() && found.iter().zip(expected).all(same);
    assert!(agrees, "found {found:#?}, expected {expected:#?}");
}
