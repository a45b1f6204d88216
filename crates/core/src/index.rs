//! What search needs from an index. An index holds no text, and can be rebuilt from the store.

use std::{
    cmp::Ordering,
    ops::{Range, RangeInclusive},
};

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Filter, Kind, Memory, MemoryId, Moment, Pool, Principal, ProjectFilter, Result, TenantId,
    Vector, Visibility,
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

/// What one search may touch. An index applies it before taking the top candidates.
#[derive(Debug, Clone)]
pub struct Scope {
    pub tenant: TenantId,
    /// Every pool that the caller may see. Term statistics come from these and no others.
    pub pools: Vec<Pool>,
    pub filter: Filter,
    pub moment: Moment,
}

impl Scope {
    /// A search of the user's pools, narrowed to the project that their token is limited to.
    pub fn new(
        caller: &Principal,
        mut pools: Vec<Pool>,
        mut filter: Filter,
        moment: Moment,
    ) -> Self {
        if let Some(own) = &caller.project {
            pools.retain(|pool| {
                matches!(pool, Pool::User(_)) || *pool == Pool::Project(own.clone())
            });
            if filter.project.admits(Some(own)) {
                filter.project = ProjectFilter::Exactly(own.clone());
            }
        }
        Self { tenant: caller.tenant.clone(), pools, filter, moment }
    }

    /// The pools that can hold a match.
    pub fn searched_pools(&self) -> impl Iterator<Item = &Pool> {
        self.pools.iter().filter(|pool| {
            let (visibility, in_project) = match pool {
                Pool::User(_) => (Visibility::Private, true),
                Pool::Project(id) => (Visibility::Shared, self.filter.project.admits(Some(id))),
                Pool::Tenant => (Visibility::Shared, self.filter.project.admits(None)),
            };
            in_project && self.filter.visibility.is_none_or(|wanted| wanted == visibility)
        })
    }

    pub fn admission(&self) -> Admission<'_> {
        let Filter { project, kinds, labels, since, until, .. } = &self.filter;
        let Moment { now, as_of, known_at, history } = self.moment;
        let by = |time: Option<Timestamp>| time.map_or(i64::MAX, Timestamp::as_microsecond);
        let hashed = |group: &Vec<String>| group.iter().map(|label| Label::of(label)).collect();
        // An entry does not say when its retirement was recorded, so the store decides that.
        let admits_retired = history || known_at.is_some();
        Admission {
            projects: match project {
                ProjectFilter::Any => Vec::new(),
                ProjectFilter::Exactly(id) => vec![Label::of(id.as_str())],
                ProjectFilter::OrUnfiled(id) => vec![Label::of(id.as_str()), Label::of("")],
            },
            kinds,
            tags: labels.iter().map(hashed).collect(),
            occurred: since.map_or(i64::MIN, Timestamp::as_microsecond)..=by(*until),
            holds_by: by(as_of),
            recorded_by: by(known_at),
            expires_after: now.as_microsecond(),
            retires_after: if admits_retired {
                i64::MIN
            } else {
                self.moment.at().as_microsecond()
            },
        }
    }
}

/// A scope's conditions on [`Attributes`]. An empty list admits everything.
#[derive(Debug)]
pub struct Admission<'scope> {
    pub projects: Vec<Label>,
    pub kinds: &'scope [Kind],
    /// One from each group.
    pub tags: Vec<Vec<Label>>,
    pub occurred: RangeInclusive<i64>,
    pub holds_by: i64,
    pub recorded_by: i64,
    pub expires_after: i64,
    pub retires_after: i64,
}

impl Admission<'_> {
    #[inline]
    pub fn admits(&self, attributes: &Attributes) -> bool {
        (self.projects.is_empty() || self.projects.contains(&attributes.project))
            && (self.kinds.is_empty() || self.kinds.contains(&attributes.kind))
            && self.tags.iter().all(|group| group.iter().any(|tag| attributes.tags.contains(tag)))
            && self.occurred.contains(&attributes.occurred_at)
            && attributes.holds_from <= self.holds_by
            && attributes.recorded_at <= self.recorded_by
            && attributes.expires_at > self.expires_after
            && attributes.retired_at > self.retires_after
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
