//! Conditions on memories that SQL cannot judge.

use jiff::Timestamp;
use scrubjay_core::{
    Body, CommitmentStatus, Memory,
    graph::Entity,
    text::{Term, TermCounts},
};
use serde::Serialize;

/// A list with one of these conditions reads on until it is full.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Sieve {
    /// All of these.
    pub terms: Vec<Term>,
    pub min_importance: Option<f64>,
    pub max_importance: Option<f64>,
    pub below_retrievability: Option<f64>,
    /// Of its title, subject or rationale, or one of its topics.
    pub about: Fragment,
    pub person: Fragment,
    pub debtor: Fragment,
    pub creditor: Fragment,
    /// Any of these; empty for all memories.
    pub statuses: Vec<CommitmentStatus>,
    pub only_overdue: bool,
}

/// Part of a text, in any case. The empty one sets no condition.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Fragment(String);

impl Fragment {
    pub fn new(text: &str) -> Self {
        Self(text.trim().to_lowercase())
    }

    fn is_in<'text>(&self, texts: impl IntoIterator<Item = &'text str>) -> bool {
        self.0.is_empty() || texts.into_iter().any(|text| text.to_lowercase().contains(&self.0))
    }
}

impl Sieve {
    pub(super) fn is_open(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn passes(&self, memory: &Memory, now: Timestamp) -> bool {
        let body @ Body { title, content, importance, details, .. } = &memory.body;
        let has_terms = || {
            let held = TermCounts::of(&format!("{title}\n{content}"));
            self.terms.iter().all(|&term| held.weight(term) > 0.0)
        };
        let topics = body.entities_of(Entity::TOPIC).map(|topic| &topic.name);
        let heading = if title.is_empty() { content } else { title };
        let matters = topics.chain([heading, &details.subject, &details.rationale]);
        let status = body.status();
        self.min_importance.is_none_or(|least| *importance >= least)
            && self.max_importance.is_none_or(|most| *importance <= most)
            && self.below_retrievability.is_none_or(|bound| memory.retrievability(now) < bound)
            && (self.statuses.is_empty() || status.is_some_and(|it| self.statuses.contains(&it)))
            && (!self.only_overdue || body.is_overdue(now))
            && self.about.is_in(matters.map(String::as_str))
            && self.person.is_in(body.people())
            && self.debtor.is_in(status.map(|_| details.debtor()))
            && self.creditor.is_in([details.creditor.as_str()])
            && (self.terms.is_empty() || has_terms())
    }
}
