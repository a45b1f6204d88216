//! The one record.

use std::{collections::BTreeMap, ops::Range};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Digest, Error, Facet, Facets, MemoryId, Moment, Pool, Principal, ProjectId, Result, TenantId,
    UserId, graph::Statements, limits, text, time,
};

/// Chat logs give these as speakers, and they name nobody.
const ROLES: [&str; 11] = [
    "",
    "agent",
    "ai",
    "assistant",
    "bot",
    "developer",
    "function",
    "human",
    "system",
    "tool",
    "user",
];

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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Replacement {
    pub id: MemoryId,
    pub effective_at: Timestamp,
    pub recorded_at: Timestamp,
}

/// What the owner writes, and what each version keeps.
///
/// The store keeps it as JSON, so a new field needs a default and an old one keeps its name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Body {
    pub visibility: Visibility,
    pub project: Option<ProjectId>,
    pub kind: Kind,
    pub content: String,
    pub title: String,
    pub tags: Vec<String>,
    pub metadata: BTreeMap<String, String>,
    pub facets: Facets,
    pub details: Details,
    pub speaker: String,
    pub thread: String,
    pub occurred_at: Timestamp,
    pub valid_from: Option<Timestamp>,
    pub valid_to: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub archived: bool,
    pub pinned: bool,
    pub importance: f64,
    pub confidence: f64,
    pub source: Source,
    /// The date that the text gives for what it tells of, counted from `occurred_at`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event_at: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Statements::is_empty")]
    pub stated: Statements,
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

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub verdict: String,
    pub due_at: Option<Timestamp>,
    pub attendees: Vec<String>,
    pub page: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub client: String,
    pub uri: String,
    pub derived_from: Vec<MemoryId>,
}

impl Kind {
    /// Whether it says how things stand, and so can go out of date. The rest record what was said.
    pub fn is_claim(self) -> bool {
        matches!(self, Self::Fact | Self::Insight | Self::Decision | Self::Commitment)
    }
}

impl Memory {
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

    pub fn is_visible_to(&self, principal: &Principal, now: Timestamp) -> bool {
        let may_read = self.owner == principal.user || self.body.visibility == Visibility::Shared;
        self.tenant == principal.tenant && may_read && !self.is_expired(now)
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

impl Body {
    /// A private fact with every other field at its default.
    pub fn new(content: impl Into<String>, occurred_at: Timestamp) -> Self {
        Self {
            visibility: Visibility::default(),
            project: None,
            kind: Kind::default(),
            content: content.into(),
            title: String::new(),
            tags: Vec::new(),
            metadata: BTreeMap::new(),
            facets: Facets::default(),
            details: Details::default(),
            speaker: String::new(),
            thread: String::new(),
            occurred_at,
            valid_from: None,
            valid_to: None,
            expires_at: None,
            archived: false,
            pinned: false,
            importance: 0.5,
            confidence: 1.0,
            source: Source::default(),
            event_at: None,
            stated: Statements::default(),
        }
    }

    pub fn pool(&self, owner: &UserId) -> Pool {
        match (self.visibility, &self.project) {
            (Visibility::Private, _) => Pool::User(owner.clone()),
            (Visibility::Shared, Some(project)) => Pool::Project(project.clone()),
            (Visibility::Shared, None) => Pool::Tenant,
        }
    }

    pub fn holds_from(&self) -> Timestamp {
        self.valid_from.or(self.event_at).unwrap_or(self.occurred_at)
    }

    /// Its tags and facets, as filters ask for them.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        let scope = if self.project.is_some() { Facet::PROJECT } else { Facet::GLOBAL };
        let facets = self.facets.values().chain([(Facet::Scope, scope)]);
        self.tags.iter().cloned().chain(facets.map(|(facet, value)| facet.label(value)))
    }

    /// Names the thread. It includes the pool, so positions reveal nothing about hidden messages.
    ///
    /// Messages with no thread are ordered too, so that their transcript can be recognised.
    pub fn thread_key(&self, owner: &UserId) -> Option<Digest> {
        (!self.thread.is_empty() || self.kind == Kind::Message)
            .then(|| Digest::of([&self.pool(owner).to_string(), self.project_name(), &self.thread]))
    }

    /// Equal for two writes that say the same thing in the same place.
    pub fn fingerprint(&self, owner: &UserId) -> Digest {
        // The same words in another document, or from another mouth, are another record.
        let placed = matches!(self.kind, Kind::Message | Kind::Chunk);
        Digest::of([
            owner.as_str(),
            self.visibility.into(),
            self.project_name(),
            self.kind.into(),
            if placed { &self.thread } else { "" },
            &self.speaker,
            self.content.trim(),
        ])
    }

    /// The text to embed for each passage.
    pub fn passage_texts(&self) -> Vec<String> {
        let text = |span| match (self.title.as_str(), self.said(span)) {
            ("", said) => said.to_owned(),
            (title, said) => format!("{title}\n{said}"),
        };
        text::passages(&self.content).into_iter().map(text).collect()
    }

    /// Part of the content, without the speaker's name that transcripts put before a message.
    pub fn said(&self, span: Range<usize>) -> &str {
        let text = &self.content[span];
        let unlabelled = text.strip_prefix(&self.speaker).and_then(|rest| rest.strip_prefix(": "));
        unlabelled.filter(|rest| !rest.trim().is_empty()).unwrap_or(text)
    }

    pub fn named_speaker(&self) -> Option<&str> {
        let is_role = ROLES.iter().any(|role| self.speaker.eq_ignore_ascii_case(role));
        (!is_role).then_some(&self.speaker)
    }

    pub fn project_name(&self) -> &str {
        self.project.as_ref().map_or("", ProjectId::as_str)
    }

    /// Roughly how many bytes it takes in a reply.
    pub fn size(&self) -> usize {
        const FIXED_FIELDS: usize = 512;
        let metadata = self.metadata.iter().flat_map(|(key, value)| [key, value]);
        let texts = [&self.content, &self.title, &self.source.uri, &self.details.page];
        let texts = texts.into_iter().chain(metadata).chain(&self.tags).chain(self.stated.texts());
        FIXED_FIELDS + texts.chain(&self.details.attendees).map(String::len).sum::<usize>()
    }

    /// Checks every field against the stated limits.
    pub fn validate(&self) -> Result<()> {
        if self.content.trim().is_empty() {
            return Err(Error::invalid("content is empty").because("empty_content"));
        }
        limits::check_text("content", &self.content, limits::CONTENT_CHARS)?;
        limits::check_text("title", &self.title, limits::TITLE_CHARS)?;
        limits::check_text("source.uri", &self.source.uri, limits::URI_CHARS)?;
        limits::check_text("details.page", &self.details.page, limits::URI_CHARS)?;
        for (field, count, limit) in [
            ("tags", self.tags.len(), limits::TAGS),
            ("metadata", self.metadata.len(), limits::METADATA_ENTRIES),
            ("details.attendees", self.details.attendees.len(), limits::REFERENCES),
            ("source.derived_from", self.source.derived_from.len(), limits::REFERENCES),
        ] {
            limits::check(field, count, limit, "entries")?;
        }
        self.short_values().try_for_each(|(field, value)| limits::check_label(field, value))?;
        self.facets.validate()?;
        self.stated.validate()?;
        let metadata: String =
            self.metadata.iter().flat_map(|(key, value)| [key.as_str(), value]).collect();
        limits::check_text("metadata", &metadata, limits::METADATA_CHARS)?;
        for (field, value) in [("importance", self.importance), ("confidence", self.confidence)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(Error::invalid(format!("{field} is {value}, and must be from 0 to 1")));
            }
        }
        time::check_order(self.valid_from, self.valid_to)
    }

    fn short_values(&self) -> impl Iterator<Item = (&'static str, &String)> {
        [
            ("speaker", &self.speaker),
            ("thread", &self.thread),
            ("details.verdict", &self.details.verdict),
            ("source.client", &self.source.client),
        ]
        .into_iter()
        .chain(self.tags.iter().map(|tag| ("a tag", tag)))
        .chain(self.details.attendees.iter().map(|name| ("an attendee", name)))
    }
}
