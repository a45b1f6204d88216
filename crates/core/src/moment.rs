//! The time that a read is about.

use jiff::Timestamp;
use serde::Serialize;

/// Two clocks: when something held in the world, and when we had recorded it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Moment {
    /// Access and expiry are always judged at the present. It differs between the pages of a list.
    #[serde(skip)]
    pub now: Timestamp,
    pub as_of: Option<Timestamp>,
    pub known_at: Option<Timestamp>,
    /// Whether what had stopped holding by then counts.
    pub history: bool,
}

impl Moment {
    pub fn present(now: Timestamp) -> Self {
        Self { now, as_of: None, known_at: None, history: false }
    }

    #[must_use]
    pub fn with_history(self) -> Self {
        Self { history: true, ..self }
    }

    /// The time at which a memory must still hold.
    pub fn at(&self) -> Timestamp {
        self.as_of.or(self.known_at).unwrap_or(self.now)
    }
}
