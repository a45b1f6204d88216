//! What search needs from an index. An index holds no text, and can be rebuilt from the store.

mod scope;

use std::{cmp::Ordering, ops::Range};

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::scope::{Admission, Scope};
use crate::{
    Kind, Memory, MemoryId, Pool, Result, TenantId, Vector,
    embedder::{Embedding, Model},
    text::{Term, TermCounts},
};

#[async_trait]
pub trait Index: Send + Sync {
    /// What [`Self::set_stamp`] last left, or nothing for a new or damaged index.
    async fn stamp(&self) -> Result<Option<String>>;

    /// Records which store, and which way of reading text, the index was filled from.
    async fn set_stamp(&self, stamp: &str) -> Result<()>;

    /// Replaces and removes whole memories. Once it returns, the change is durable and searchable.
    async fn write(&self, tenant: &TenantId, changes: Vec<Change>) -> Result<()>;

    /// The best memories by BM25, each scored by its best passage.
    async fn match_terms(&self, scope: &Scope, terms: &[Term], limit: usize) -> Result<Vec<Match>>;

    /// The best memories by cosine, each scored by its best passage. In a large pool a few may be
    /// missed, but every score is exact.
    async fn match_vector(
        &self,
        scope: &Scope,
        model: &Model,
        vector: &Vector,
        limit: usize,
    ) -> Result<Vec<Match>>;

    /// Each asked-for passage that the scope admits, once, in any order.
    async fn examine(&self, scope: &Scope, probe: Probe) -> Result<Vec<Candidate>>;

    /// Each term's inverse document frequency in the scope's pools; nothing for a term not in them.
    /// Absent terms are cheap, so thousands of spellings may be tried at once.
    async fn rarities(&self, scope: &Scope, terms: &[Term]) -> Result<Vec<Option<f32>>>;

    /// The ids of every memory that the index holds for a tenant.
    async fn ids(&self, tenant: &TenantId) -> Result<Vec<MemoryId>>;

    /// Rewrites its files without what was removed or replaced. False if they are another server's.
    async fn scrub(&self) -> Result<bool>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Put(Box<Entry>),
    Remove(MemoryId),
}

/// One memory, as an index sees it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: MemoryId,
    pub pool: Pool,
    pub attributes: Attributes,
    pub features: Features,
    pub passages: Vec<Passage>,
    pub embedding: Option<Embedding>,
}

/// What filters ask about. Times are in microseconds, and one that never comes is `i64::MAX`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attributes {
    pub project: Label,
    pub kind: Kind,
    /// Its tags and facets.
    pub tags: Box<[Label]>,
    pub occurred_at: i64,
    pub holds_from: i64,
    pub recorded_at: i64,
    pub expires_at: i64,
    /// When it stops holding for everyone who can see it.
    pub retired_at: i64,
}

impl Attributes {
    pub fn of(memory: &Memory, replaced_at: Option<Timestamp>) -> Self {
        let body = &memory.body;
        let micros = |time: Option<Timestamp>| time.map_or(i64::MAX, Timestamp::as_microsecond);
        Self {
            project: Label::of(body.project_name()),
            kind: body.kind,
            tags: body.labels().map(|label| Label::of(&label)).collect(),
            occurred_at: body.occurred_at.as_microsecond(),
            holds_from: body.holds_from().as_microsecond(),
            recorded_at: memory.recorded_at.as_microsecond(),
            expires_at: micros(body.expires_at),
            retired_at: micros(body.valid_to).min(micros(replaced_at)),
        }
    }
}

/// What ranking asks about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Features {
    pub place: Option<Place>,
    pub speaker: Option<Label>,
}

/// Where a memory stands in a thread. Unique within a tenant, but for the moment after an edit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    pub thread: Label,
    pub position: u32,
}

impl Place {
    /// The place `offset` further on in the same thread.
    #[inline]
    pub fn shifted(self, offset: i32) -> Option<Self> {
        Some(Self { position: self.position.checked_add_signed(offset)?, ..self })
    }
}

#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
pub struct Passage {
    /// Bytes of the memory's content.
    pub span: Range<u32>,
    pub terms: TermCounts,
    /// Bit flags for ranking, which an index stores and returns but never reads.
    pub cues: u8,
}

/// The hash of a tag or a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Label(pub i64);

impl Label {
    pub fn of(text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(text.as_bytes()).cast_signed())
    }
}

/// A memory that an index found.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    pub id: MemoryId,
    pub score: f32,
    /// The passage that scored.
    pub span: Range<u32>,
    pub place: Option<Place>,
}

impl Match {
    /// Higher scores first, then newer memories, then earlier passages.
    #[inline]
    pub fn best_first(&self, other: &Self) -> Ordering {
        let by_score = other.score.total_cmp(&self.score);
        by_score.then_with(|| (other.id, self.span.start).cmp(&(self.id, other.span.start)))
    }
}

/// Passages to look at closely, and the query to hold them against.
#[derive(Debug, Clone, Default)]
pub struct Probe {
    /// Each by its memory and the start of its span.
    pub passages: Vec<(MemoryId, u32)>,
    /// Each stands for the first passage of the memory that is there.
    pub places: Vec<Place>,
    pub terms: Vec<Term>,
    pub vector: Option<(Model, Vector)>,
}

/// A passage, as a [`Probe`] found it.
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate {
    pub id: MemoryId,
    pub features: Features,
    pub occurred_at: i64,
    pub span: Range<u32>,
    pub cues: u8,
    /// The passage's [`TermCounts::length`].
    pub length: u16,
    /// Nothing if the probe has no vector, or the passage has none of that model.
    pub cosine: Option<f32>,
    /// The BM25 weight of each of the probe's terms, or 0 for one that the passage lacks.
    pub weights: Vec<f32>,
}
