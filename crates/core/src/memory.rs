//! The one record.

mod body;
mod details;
mod merging;
mod source;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{
    body::Body,
    details::{CommitmentStatus, Details},
    source::Source,
};
use crate::{
    Digest, MemoryId, Moment, Pool, TenantId, UserId,
    lifecycle::{Fading, Retention, Settings},
};

/// A stored memory, as one reader sees it.
#[derive(Debug, Clone, PartialEq)]
pub struct Memory {
    pub id: MemoryId,
    pub version: i32,
    pub tenant: TenantId,
    pub owner: UserId,
    pub body: Body,
    /// Its place in its thread, from 0. Erasing a neighbour leaves a gap.
    pub position: u32,
    pub recorded_at: Timestamp,
    pub updated_at: Timestamp,
    /// The first replacement that this reader can see.
    pub superseded_by: Option<Replacement>,
    pub retention: Retention,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Replacement {
    pub id: MemoryId,
    pub effective_at: Timestamp,
    pub recorded_at: Timestamp,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    #[default]
    Private,
    Shared,
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    #[default]
    Fact,
    Message,
    Insight,
    Chunk,
    Topic,
    Decision,
    Commitment,
    Meeting,
    Reflection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum State {
    Active,
    Archived,
    Superseded,
}

impl Kind {
    /// Whether it says how things stand, and so can go out of date. The rest record what was said.
    pub fn is_claim(self) -> bool {
        matches!(self, Self::Fact | Self::Insight | Self::Decision | Self::Commitment)
    }
}

impl Memory {
    /// The first version of a memory that does not fade.
    pub fn new(id: MemoryId, tenant: TenantId, owner: UserId, body: Body, now: Timestamp) -> Self {
        let stability = Settings::default().initial_stability(body.memory_type());
        Self {
            id,
            version: 1,
            tenant,
            owner,
            body,
            position: 0,
            recorded_at: now,
            updated_at: now,
            superseded_by: None,
            retention: Retention::new(Fading::Off, stability),
        }
    }

    /// Stands for two memories' texts, in either order.
    pub fn texts_of(mut pair: [&Self; 2]) -> Digest {
        pair.sort_by_key(|memory| memory.id);
        Digest::of(pair.map(|memory| &memory.body.content))
    }

    /// Orders two claims by when they were made. A date in the text is too loose to decide that.
    pub fn seniority(&self) -> (Timestamp, MemoryId) {
        (self.body.valid_from.unwrap_or(self.body.occurred_at), self.id)
    }

    pub fn pool(&self) -> Pool {
        self.body.pool(&self.owner)
    }

    pub fn thread_key(&self) -> Option<Digest> {
        self.body.thread_key(&self.owner)
    }

    /// Nothing unless its writer named the thread. Messages in none are in order, but need not
    /// be one conversation.
    pub fn named_thread_key(&self) -> Option<Digest> {
        self.thread_key().filter(|_| !self.body.thread.is_empty())
    }

    pub fn next_version(&self, body: Body, now: Timestamp) -> Self {
        let (tenant, owner) = (self.tenant.clone(), self.owner.clone());
        Self { version: self.version + 1, tenant, owner, body, updated_at: now, ..*self }
    }

    pub fn state(&self, now: Timestamp) -> State {
        match self.superseded_by {
            _ if self.body.archived => State::Archived,
            Some(replacement) if replacement.effective_at <= now => State::Superseded,
            _ => State::Active,
        }
    }

    /// When it stops holding for this reader: as written, or on being replaced.
    pub fn valid_to(&self) -> Option<Timestamp> {
        let replaced_at = self.superseded_by.map(|replacement| replacement.effective_at);
        self.body.valid_to.into_iter().chain(replaced_at).min()
    }

    /// Whether recall would return it without being asked for history.
    pub fn is_current(&self, now: Timestamp) -> bool {
        self.held_at(&Moment::present(now))
    }

    /// Whether a read about `moment` returns it, given that it was loaded for that moment.
    pub fn held_at(&self, moment: &Moment) -> bool {
        !self.body.archived
            && !self.is_expired(moment.now)
            && moment.as_of.is_none_or(|time| self.body.holds_from() <= time)
            && moment.known_at.is_none_or(|time| self.recorded_at <= time)
            && (moment.history || self.valid_to().is_none_or(|end| end > moment.at()))
    }

    pub fn is_expired(&self, now: Timestamp) -> bool {
        self.body.expires_at.is_some_and(|expires_at| expires_at <= now)
    }
}
