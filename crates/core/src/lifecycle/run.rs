//! A run of the consolidator's passes, and what it does to memories.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::MemoryType;
use crate::{MemoryId, RunId, UserId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    pub id: RunId,
    /// Nothing for a run that covers the tenant.
    pub owner: Option<UserId>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    /// Whether it does more than purge.
    pub reshapes: bool,
    pub purged: i32,
}

/// How many actions of each kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub promoted: i32,
    pub archived: i32,
    pub merged: i32,
    pub flagged: i32,
    pub undone: i32,
}

/// Stored as JSON in the log.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Deed {
    pub memory: MemoryId,
    pub act: Act,
    /// It quotes no memory.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Act {
    Promote {
        from: MemoryType,
        to: MemoryType,
    },
    Archive,
    /// The memory takes in the other.
    Merge {
        other: MemoryId,
    },
    Flag {
        other: MemoryId,
        strength: f64,
    },
}

impl Act {
    pub fn other(self) -> Option<MemoryId> {
        match self {
            Self::Merge { other } | Self::Flag { other, .. } => Some(other),
            Self::Promote { .. } | Self::Archive => None,
        }
    }
}
