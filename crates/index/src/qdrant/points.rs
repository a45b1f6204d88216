//! A passage as a point: its id, its vectors, and the payload that says whose it is.

use std::{collections::HashMap, ops::Range};

use qdrant_client::qdrant::{
    Condition, NamedVectors, PointId, PointStruct, ScoredPoint, SparseVector, Value,
    VectorsSelector, vector_output,
};
use scrubjay_core::{
    Digest, Error, MemoryId, Pool, Result, TenantId,
    embedder::{Embedding, Model},
    index::{Candidate, Entry, Features, Label, Match, Passage, Place, Probe},
    text::{Term, bm25},
};

use super::{
    attributes::{self, OCCURRED_AT},
    field::{self, Field, FieldKind},
};

/// The sparse vector. It holds BM25's weights, and the server multiplies in the rarities.
pub(super) const TERMS_VECTOR: &str = "terms";
pub(super) const MODEL_VECTOR_PREFIX: &str = "model-";

const TENANT: Field = Field::new("tenant", FieldKind::Tenant);
const POOL: Field = Field::new("pool", FieldKind::Partition);
const MEMORY: Field = Field::new("memory", FieldKind::Id);
/// A hash of each way in which a probe may name the passage. One list of these is a single lookup,
/// where pairs of fields would be hundreds of nested conditions.
const HANDLES: Field = Field::new("handles", FieldKind::Label);
pub(super) const FIELDS: &[Field] = &[TENANT, POOL, MEMORY, HANDLES];

const START: &str = "start";
const END: &str = "end";
const CUES: &str = "cues";
const LENGTH: &str = "length";
const THREAD: &str = "thread";
const POSITION: &str = "position";
const SPEAKER: &str = "speaker";
/// The payload that [`to_match`] reads.
pub(super) const MATCH_PAYLOAD: &[&str] = &[MEMORY.name, START, END, THREAD, POSITION];
/// The payload that [`to_candidate`] reads.
pub(super) const CANDIDATE_PAYLOAD: &[&str] =
    &[MEMORY.name, START, END, THREAD, POSITION, SPEAKER, CUES, LENGTH, OCCURRED_AT.name];
/// The payload that [`memory_id`] reads.
pub(super) const ID_PAYLOAD: &[&str] = &[MEMORY.name];

/// A model's dense vector. Its name is hashed, since it may hold what a vector's name may not.
pub(super) fn model_vector(model: &Model) -> String {
    format!("{MODEL_VECTOR_PREFIX}{}-{}", Digest::of([&model.name]), model.dimensions)
}

/// A passage's id depends on its place alone, so a new version overwrites the old.
pub(super) fn point_id(tenant: &TenantId, memory: MemoryId, passage: usize) -> PointId {
    let parts = [tenant.as_str().as_bytes(), memory.0.as_bytes(), &(passage as u64).to_le_bytes()];
    Digest::of(parts).to_uuid().to_string().into()
}

pub(super) fn of_entry(tenant: &TenantId, entry: &Entry) -> impl Iterator<Item = PointStruct> {
    let home = [
        (TENANT, tenant.as_str().into()),
        (POOL, pool_keyword(tenant, &entry.pool).into()),
        (MEMORY, entry.id.to_string().into()),
    ];
    let fields = home.into_iter().chain(attributes::payload(&entry.attributes));
    let fields = fields.map(|(field, value)| (field.name, value)).chain(features(entry.features));
    let shared: HashMap<_, _> = fields.map(|(name, value)| (name.into(), value)).collect();
    entry.passages.iter().enumerate().map(move |(number, passage)| {
        let dense = entry.embedding.as_ref().and_then(|embedding| dense(embedding, number));
        let mut handles = vec![passage_handle(entry.id, passage.span.start)];
        handles.extend(entry.features.place.filter(|_| number == 0).map(place_handle));
        let mut payload = shared.clone();
        payload.extend([
            (START.to_owned(), i64::from(passage.span.start).into()),
            (END.to_owned(), i64::from(passage.span.end).into()),
            (CUES.to_owned(), i64::from(passage.cues).into()),
            (LENGTH.to_owned(), i64::from(passage.terms.length).into()),
            (HANDLES.name.to_owned(), handles.into()),
        ]);
        let mut vectors = NamedVectors::default().add_vector(TERMS_VECTOR, sparse(passage));
        if let Some((name, vector)) = dense {
            vectors = vectors.add_vector(name, vector);
        }
        let id = point_id(tenant, entry.id, number);
        PointStruct { id: Some(id), payload, vectors: Some(vectors.into()) }
    })
}

fn features(Features { place, speaker }: Features) -> impl Iterator<Item = (&'static str, Value)> {
    let integers = [
        (THREAD, place.map(|place| place.thread.0)),
        (POSITION, place.map(|place| place.position.into())),
        (SPEAKER, speaker.map(|speaker| speaker.0)),
    ];
    integers.into_iter().filter_map(|(name, integer)| Some((name, integer?.into())))
}

fn passage_handle(memory: MemoryId, start: u32) -> i64 {
    Label::of(&format!("passage {memory} {start}")).0
}

fn place_handle(Place { thread, position }: Place) -> i64 {
    Label::of(&format!("place {} {position}", thread.0)).0
}

fn sparse(Passage { terms, .. }: &Passage) -> Vec<(u32, f32)> {
    terms.counts.iter().map(|&(term, count)| (term.0, bm25::weight(count, terms.length))).collect()
}

fn dense(embedding: &Embedding, passage: usize) -> Option<(String, Vec<f32>)> {
    Some((model_vector(&embedding.model), embedding.vector(passage)?.to_unit()))
}

pub(super) fn to_match(point: &ScoredPoint) -> Result<Match> {
    let id = memory_id(&point.payload)?;
    Ok(Match { id, score: point.score, span: span(point)?, place: place(point) })
}

pub(super) fn to_candidate(
    point: &ScoredPoint,
    terms: &[Term],
    cosine: Option<f32>,
) -> Result<Candidate> {
    let held: foldhash::HashMap<_, _> = weights(point).collect();
    Ok(Candidate {
        id: memory_id(&point.payload)?,
        features: Features { place: place(point), speaker: integer(point, SPEAKER).map(Label) },
        occurred_at: field::micros(point.get(OCCURRED_AT.name)).ok_or_else(foreign)?,
        span: span(point)?,
        cues: integer(point, CUES).ok_or_else(foreign)?,
        length: integer(point, LENGTH).ok_or_else(foreign)?,
        cosine,
        weights: terms.iter().map(|term| held.get(term).copied().unwrap_or(0.0)).collect(),
    })
}

/// Asks for the vector that [`weights`] reads, and for no dense one.
pub(super) fn terms_only() -> VectorsSelector {
    vec![TERMS_VECTOR.to_owned()].into()
}

/// Each of a passage's terms, with its weight.
pub(super) fn weights(point: &ScoredPoint) -> impl Iterator<Item = (Term, f32)> {
    let vector = point.vectors.as_ref().and_then(|all| all.get_vector_by_name(TERMS_VECTOR));
    let sparse = match vector {
        Some(vector_output::Vector::Sparse(sparse)) => sparse,
        _ => SparseVector::default(),
    };
    sparse.indices.into_iter().map(Term).zip(sparse.values)
}

fn span(point: &ScoredPoint) -> Result<Range<u32>> {
    Ok(integer(point, START).ok_or_else(foreign)?..integer(point, END).ok_or_else(foreign)?)
}

fn place(point: &ScoredPoint) -> Option<Place> {
    Some(Place { thread: Label(integer(point, THREAD)?), position: integer(point, POSITION)? })
}

fn integer<T: TryFrom<i64>>(point: &ScoredPoint, key: &str) -> Option<T> {
    point.get(key).as_integer()?.try_into().ok()
}

pub(super) fn memory_id(payload: &HashMap<String, Value>) -> Result<MemoryId> {
    payload.get(MEMORY.name).and_then(|id| id.as_str()?.parse().ok()).ok_or_else(foreign)
}

fn foreign() -> Error {
    Error::internal("Qdrant's collection holds a point that Scrubjay did not write")
}

pub(super) fn in_tenant(tenant: &TenantId) -> Condition {
    Condition::matches(TENANT.name, tenant.to_string())
}

pub(super) fn in_pools<'pools>(
    tenant: &TenantId,
    pools: impl IntoIterator<Item = &'pools Pool>,
) -> [Condition; 2] {
    let pools: Vec<_> = pools.into_iter().map(|pool| pool_keyword(tenant, pool)).collect();
    [in_tenant(tenant), Condition::matches(POOL.name, pools)]
}

pub(super) fn in_memories(ids: impl IntoIterator<Item = MemoryId>) -> Condition {
    Condition::matches(MEMORY.name, Vec::from_iter(ids.into_iter().map(|id| id.to_string())))
}

pub(super) fn in_probe(probe: &Probe) -> Condition {
    let passages = probe.passages.iter().map(|&(memory, start)| passage_handle(memory, start));
    let places = probe.places.iter().copied().map(place_handle);
    Condition::matches(HANDLES.name, Vec::from_iter(passages.chain(places)))
}

/// With its tenant, or pools of one name would share a posting list and a graph across tenants.
fn pool_keyword(tenant: &TenantId, pool: &Pool) -> String {
    format!("{tenant}/{pool}")
}
