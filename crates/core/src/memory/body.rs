//! What a memory's owner writes.

use std::{collections::BTreeMap, ops::Range};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Details, Digest, Error, Facet, Facets, Kind, Pool, ProjectId, Result, Source, UserId,
    Visibility, graph::Statements, lifecycle::MemoryType, limits, text, time,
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

/// What each version keeps. The store holds it as JSON, so a new field needs a default and an old one keeps its name.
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
    /// The type that its text suggests, which holds where the facet names none.
    #[serde(default)]
    pub reads_as: MemoryType,
    /// Who made this version, if that was not the owner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub editor: Option<UserId>,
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
            reads_as: MemoryType::default(),
            editor: None,
        }
    }

    pub fn audience(&self) -> (Visibility, Option<&ProjectId>) {
        (self.visibility, self.project.as_ref())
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

    pub fn memory_type(&self) -> MemoryType {
        match self.facets.memory_type.as_str() {
            "" => self.reads_as,
            given => given.parse().unwrap_or(self.reads_as),
        }
    }

    /// Its tags and facets, as filters ask for them.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        let scope = if self.project.is_some() { Facet::PROJECT } else { Facet::GLOBAL };
        let is_untyped = self.kind.is_record() && self.facets.memory_type.is_empty();
        let derived = is_untyped.then(|| (Facet::MemoryType, self.reads_as.into()));
        let facets = self.facets.values().chain([(Facet::Scope, scope)]).chain(derived);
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
            // Two files may hold the same words.
            if self.kind == Kind::Topic { &self.details.file_name } else { &self.speaker },
            self.content.trim(),
        ])
    }

    /// The text to embed for each passage.
    pub fn passage_texts(&self) -> Vec<String> {
        let heading = self.heading();
        let text = |(index, span)| match (
            if index == 0 { heading.as_str() } else { self.title.as_str() },
            self.said(span),
        ) {
            ("", said) => said.to_owned(),
            (title, said) => format!("{title}\n{said}"),
        };
        text::passages(&self.content).into_iter().enumerate().map(text).collect()
    }

    /// What speaks for the whole: its title, with a topic's file stem and description.
    pub fn heading(&self) -> String {
        let Details { file_name, description, .. } = &self.details;
        let stem = file_name.rsplit_once('.').map_or(file_name.as_str(), |(stem, _)| stem);
        let parts = [stem, &self.title, description];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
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
        let texts =
            [&self.content, &self.title, &self.source.uri].into_iter().chain(&self.source.paths);
        let texts = texts.chain(metadata).chain(&self.tags).chain(self.stated.texts());
        FIXED_FIELDS + self.details.size() + texts.map(String::len).sum::<usize>()
    }

    /// Checks every field against the stated limits.
    pub fn validate(&self) -> Result<()> {
        let is_named_topic = self.kind == Kind::Topic && !self.title.trim().is_empty();
        if self.content.trim().is_empty() && !is_named_topic {
            return Err(Error::invalid("content is empty").because("empty_content"));
        }
        limits::check_text("content", &self.content, limits::CONTENT_CHARS)?;
        limits::check_text("title", &self.title, limits::TITLE_CHARS)?;
        limits::check("tags", self.tags.len(), limits::TAGS, "entries")?;
        self.short_values().try_for_each(|(field, value)| limits::check_label(field, value))?;
        self.source.validate()?;
        self.details.validate()?;
        self.facets.validate()?;
        self.stated.validate()?;
        limits::check_map("metadata", &self.metadata)?;
        limits::check_fraction("importance", self.importance)?;
        limits::check_fraction("confidence", self.confidence)?;
        time::check_order(self.valid_from, self.valid_to)
    }

    fn short_values(&self) -> impl Iterator<Item = (&'static str, &String)> {
        [("speaker", &self.speaker), ("thread", &self.thread)]
            .into_iter()
            .chain(self.tags.iter().map(|tag| ("a tag", tag)))
    }
}
