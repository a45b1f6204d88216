//! Making one memory of two that say the same.

use itertools::Itertools as _;
use jiff::SignedDuration;

use crate::{
    Body, Kind, Memory, MemoryId,
    graph::subjects::{OCCASIONS, PLACES},
    limits,
};

/// Words that are typed again within this time are the same act, such as a corrected draft.
const ONE_SITTING: SignedDuration = SignedDuration::from_mins(5);
const MERGE_MARK: &str = "\n\n[Merged from ";

impl Body {
    /// What a repeat adds to it. Nothing, if the two cannot be one without a loss.
    pub fn with_repeat(&self, repeat: &Self) -> Option<Self> {
        if !self.holds_alike(repeat)
            || self.is_other_thing(repeat)
            || self.is_other_occasion(repeat)
        {
            return None;
        }
        let mut body = self.clone();
        if body.title.is_empty() {
            body.title.clone_from(&repeat.title);
        }
        body.tags = union(&self.tags, &repeat.tags);
        for (key, value) in &repeat.metadata {
            body.metadata.entry(key.clone()).or_insert_with(|| value.clone());
        }
        body.facets = self.facets.overlaid_with(&repeat.facets);
        if self.kind == Kind::Insight {
            // These are its domains, which gather as its tags do.
            body.facets.concepts = union(&self.facets.concepts, &repeat.facets.concepts);
        }
        body.stated.absorb(&repeat.stated);
        // Saying it again at a later commit confirms it there.
        body.source.cite_as(&repeat.source);
        body.pinned |= repeat.pinned;
        // It lasts as long as either write asked.
        body.expires_at =
            self.expires_at.zip(repeat.expires_at).map(|(left, right)| left.max(right));
        body.validate().is_ok().then_some(body)
    }

    fn holds_alike(&self, repeat: &Self) -> bool {
        repeat.valid_to == self.valid_to
            && repeat.valid_from.is_none_or(|from| Some(from) == self.valid_from)
            // "I sold a van yesterday", said on two days, tells of two vans.
            && repeat.event_at == self.event_at
    }

    fn is_other_thing(&self, repeat: &Self) -> bool {
        let named_alike =
            repeat.title.is_empty() || self.title.is_empty() || repeat.title == self.title;
        // Joined, the subjects of two occasions would imply relations that never held.
        let is_other_lesson = self.kind == Kind::Insight
            && self.stated.differs_in(&repeat.stated, &[&PLACES[..], &OCCASIONS].concat());
        let is_other_topic = self.kind == Kind::Topic && self.details != repeat.details;
        !named_alike || is_other_lesson || is_other_topic
    }

    /// "I'll send the report" may be promised every week, and to several people.
    fn is_other_occasion(&self, repeat: &Self) -> bool {
        let (kept, new) = (&self.details, &repeat.details);
        let is_other_promise = self.kind == Kind::Commitment
            && (self.status() != repeat.status()
                || (&kept.debtor, &kept.creditor) != (&new.debtor, &new.creditor)
                || new.due_at.is_some_and(|due_at| Some(due_at) != kept.due_at));
        let is_seen_again = !repeat.source.events.is_empty()
            && (repeat.occurred_at.duration_since(self.occurred_at).abs() > ONE_SITTING
                || kept.artifact != new.artifact);
        is_other_promise || is_seen_again
    }

    /// Whether it holds the text of a memory that was merged into it.
    pub fn quotes(&self, other: MemoryId) -> bool {
        self.content.contains(&format!("{MERGE_MARK}{other}]"))
    }

    /// Its text without what merges have added.
    pub fn own_text(&self) -> &str {
        self.content.split(MERGE_MARK).next().unwrap_or_default()
    }
}

impl Memory {
    /// Its body once it has taken in the other's labels and sources. Nothing merges across owner,
    /// pool, project or cited code.
    pub fn absorbing(&self, other: &Self) -> Option<Body> {
        fn place(Memory { owner, body, .. }: &Memory) -> impl PartialEq {
            let Body { visibility, project, kind, speaker, details, valid_from, .. } = body;
            (owner, visibility, project, kind, speaker, details, valid_from)
        }
        if self.body.source.cites_other_code_than(&other.body.source) {
            return None;
        }
        let mut body =
            self.body.with_repeat(&other.body).filter(|_| place(self) == place(other))?;
        body.facets = other.body.facets.overlaid_with(&self.body.facets);
        let inherited = [&other.id].into_iter().chain(&other.body.source.derived_from);
        let sources = self.body.source.derived_from.iter().chain(inherited);
        body.source.derived_from = sources.unique().take(limits::REFERENCES).copied().collect();
        Some(body)
    }

    /// The same with the other's text as well, for two that are only alike.
    pub fn joined_with(&self, other: &Self) -> Option<Body> {
        let content =
            format!("{}{MERGE_MARK}{}]: {}", self.body.content, other.id, other.body.content);
        Some(Body { content, ..self.absorbing(other)? }).filter(|body| body.validate().is_ok())
    }
}

fn union(first: &[String], second: &[String]) -> Vec<String> {
    first.iter().chain(second).unique().cloned().collect()
}
