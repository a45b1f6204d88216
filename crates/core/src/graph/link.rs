//! Links between memories.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::MemoryId;

/// How one memory stands to another.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Relation {
    RelatesTo,
    Contradicts,
    Causes,
    Follows,
    Supports,
    Supersedes,
    PartOf,
    Describes,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub from: MemoryId,
    pub to: MemoryId,
    pub relation: Relation,
    pub strength: f64,
}

/// A link with its history. A standing supersession counts as one, from the new memory to the old.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tie {
    pub link: Link,
    /// It follows from the two texts, for as long as neither changes.
    pub inferred: bool,
    pub created_at: Timestamp,
}

impl Link {
    /// With the default model, texts this close say nearly the same.
    pub const NEAR_DUPLICATE: f64 = 0.85;

    pub fn key(&self) -> (MemoryId, MemoryId, Relation) {
        (self.from, self.to, self.relation)
    }

    /// Whether a conflict is more than a possibility.
    pub fn is_likely(&self) -> bool {
        self.strength >= 0.75
    }

    /// The end that is not `id`.
    pub fn other_than(&self, id: MemoryId) -> MemoryId {
        if self.from == id { self.to } else { self.from }
    }
}
