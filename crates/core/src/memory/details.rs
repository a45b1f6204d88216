//! The fields that belong to one kind of memory.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Body, Kind, Result, graph::Entity, limits};

/// Most are empty in any one memory, and take no room in the store then.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    pub verdict: String,
    pub due_at: Option<Timestamp>,
    pub attendees: Vec<String>,
    pub page: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<CommitmentStatus>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ends_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub section: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub original: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub debtor: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub creditor: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub rationale: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subject: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub counterparty: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub artifact: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub artifact_type: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub suggestion: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub file_name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub front_matter: String,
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
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum CommitmentStatus {
    #[default]
    Open,
    InProgress,
    Completed,
    Cancelled,
}

impl CommitmentStatus {
    pub const UNCLOSED: [Self; 2] = [Self::Open, Self::InProgress];
}

impl Details {
    /// The debtor of a commitment that its owner made.
    pub const OWNER: &str = "user";

    pub fn debtor(&self) -> &str {
        if self.debtor.is_empty() { Self::OWNER } else { &self.debtor }
    }

    pub(super) fn size(&self) -> usize {
        let labels = self.labels().map(|(_, label)| label);
        labels.chain(self.texts().map(|(_, text, _)| text)).map(String::len).sum()
    }

    pub(super) fn validate(&self) -> Result<()> {
        limits::check("details.attendees", self.attendees.len(), limits::REFERENCES, "entries")?;
        self.labels().try_for_each(|(field, label)| limits::check_label(field, label))?;
        self.texts()
            .into_iter()
            .try_for_each(|(field, text, limit)| limits::check_text(field, text, limit))
    }

    fn labels(&self) -> impl Iterator<Item = (&'static str, &String)> {
        [
            ("details.verdict", &self.verdict),
            ("details.debtor", &self.debtor),
            ("details.creditor", &self.creditor),
            ("details.counterparty", &self.counterparty),
            ("details.artifact_type", &self.artifact_type),
            ("details.file_name", &self.file_name),
        ]
        .into_iter()
        .chain(self.attendees.iter().map(|name| ("an attendee", name)))
    }

    fn texts(&self) -> [(&'static str, &String, usize); 9] {
        [
            ("details.page", &self.page, limits::URI_CHARS),
            ("details.section", &self.section, limits::URI_CHARS),
            ("details.original", &self.original, limits::CONTENT_CHARS),
            ("details.rationale", &self.rationale, limits::NOTE_CHARS),
            ("details.subject", &self.subject, limits::TITLE_CHARS),
            ("details.artifact", &self.artifact, limits::TITLE_CHARS),
            ("details.suggestion", &self.suggestion, limits::NOTE_CHARS),
            ("details.description", &self.description, limits::NOTE_CHARS),
            ("details.front_matter", &self.front_matter, limits::METADATA_CHARS),
        ]
    }
}

impl Body {
    /// Nothing unless it is a commitment.
    pub fn status(&self) -> Option<CommitmentStatus> {
        (self.kind == Kind::Commitment).then(|| self.details.status.unwrap_or_default())
    }

    pub fn is_open_commitment(&self) -> bool {
        self.status().is_some_and(|status| CommitmentStatus::UNCLOSED.contains(&status))
    }

    pub fn is_overdue(&self, now: Timestamp) -> bool {
        self.is_open_commitment() && self.details.due_at.is_some_and(|due_at| due_at < now)
    }

    /// Everybody whom its details or its stated entities name. One may come twice.
    pub fn people(&self) -> impl Iterator<Item = &str> {
        let Details { attendees, debtor, creditor, counterparty, .. } = &self.details;
        let named = attendees.iter().chain([debtor, creditor, counterparty]).map(String::as_str);
        let stated = self.entities_of(Entity::PERSON).map(|person| person.name.as_str());
        named.filter(|name| !["", Details::OWNER].contains(name)).chain(stated)
    }

    /// Its stated entities of one type.
    pub fn entities_of(&self, r#type: &'static str) -> impl Iterator<Item = &Entity> {
        self.stated.entities.iter().filter(move |entity| entity.r#type == r#type)
    }
}
