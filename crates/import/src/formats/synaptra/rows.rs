//! The rows of a backup, and what each becomes.

use jiff::Timestamp;
use scrubjay_core::{Error, Result, lifecycle::MemoryType, limits, text::preview, time};
use scrubjay_proto::{
    convert::timestamp,
    v1::{
        Action, ActionKind, Facets, ImportedAction, ImportedMemory, Link, Memory, Relation, Source,
        State,
    },
};
use serde::Deserialize;
use serde_json::Value;

use crate::sink::plain_memory;

const DIMENSIONS: usize = 384;

#[derive(Deserialize)]
pub(super) struct Record {
    pub(super) id: String,
    content: String,
    memory_type: MemoryType,
    state: Standing,
    importance: f64,
    stability: f64,
    access_count: i32,
    pub(super) created_at: Time,
    updated_at: Time,
    last_accessed: Time,
    source: Option<String>,
    pub(super) conversation_id: Option<String>,
    tags: Option<Vec<String>>,
    #[serde(rename = "embedding")]
    _embedding: Option<Embedding>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Standing {
    Active,
    Archived,
}

/// The text before an edit, and the time of that edit.
#[derive(Deserialize)]
pub(super) struct Version {
    pub(super) memory_id: String,
    content: String,
    created_at: Time,
    metadata: Option<Changed>,
}

#[derive(Deserialize)]
struct Changed {
    old_type: Option<MemoryType>,
}

#[derive(Deserialize)]
pub(super) struct Edge {
    r#in: String,
    out: String,
    strength: f64,
    created_at: Time,
}

#[derive(Deserialize)]
pub(super) struct LogEntry {
    id: String,
    action: String,
    source_ids: Vec<String>,
    reason: String,
    created_at: Time,
}

#[derive(Deserialize)]
pub(super) struct Preference {
    pub(super) id: String,
    #[serde(default)]
    pub(super) val: Value,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub(super) struct Time(Timestamp);

impl TryFrom<String> for Time {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        time::parse(&text).map(Self)
    }
}

/// Checked and dropped: the server embeds the text with its own model.
#[derive(Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Embedding;

impl TryFrom<Vec<f64>> for Embedding {
    type Error = &'static str;

    fn try_from(values: Vec<f64>) -> Result<Self, Self::Error> {
        matches!(values.len(), 0 | DIMENSIONS).then_some(Self).ok_or("it has the wrong length")
    }
}

impl Record {
    pub(super) fn into_memory(self, mut edits: Vec<Version>) -> ImportedMemory {
        let wire = |time: Time| Some(timestamp(time.0));
        let typed =
            |of: MemoryType| Some(Facets { memory_type: of.to_string(), ..Facets::default() });
        let (former_id, uri) = (self.id, self.source.unwrap_or_default());
        let active = Memory {
            facets: typed(self.memory_type),
            tags: self.tags.unwrap_or_default(),
            thread: self.conversation_id.unwrap_or_default(),
            source: Some(Source { former_id, uri, ..Source::default() }),
            importance: self.importance,
            fades: true,
            stability: self.stability,
            recall_count: self.access_count,
            recorded_at: wire(self.created_at),
            last_recalled_at: wire(self.last_accessed),
            ..plain_memory(self.content)
        };
        let mut memory = Memory { updated_at: wire(self.updated_at), ..active.clone() };

        // Ours are dated by when they began, so each takes the time of the edit before it.
        edits.sort_by_key(|edit| edit.created_at);
        let (mut versions, mut later) = (vec![active.clone()], active);
        for edit in edits.into_iter().rev() {
            if let Some(next) = versions.last_mut() {
                next.updated_at = wire(edit.created_at);
            }
            let old_type = edit.metadata.and_then(|changed| changed.old_type);
            let facets = old_type.map_or(later.facets, typed);
            later = Memory { content: edit.content, facets, ..later };
            versions.push(later.clone());
        }
        versions.reverse();
        // Archiving makes a version here, so only then does the last state count as an earlier one.
        match self.state {
            Standing::Archived => memory.set_state(State::Archived),
            Standing::Active => _ = versions.pop(),
        }
        ImportedMemory { memory: Some(memory), versions }
    }
}

impl Edge {
    pub(super) fn into_link(self, relation: Relation) -> Link {
        Link {
            source_id: self.r#in,
            target_id: self.out,
            relation: relation.into(),
            // Synaptra takes any number, and the cosine of two equal texts can round to over 1.
            strength: self.strength.clamp(0.0, 1.0),
            created_at: Some(timestamp(self.created_at.0)),
            ..Link::default()
        }
    }
}

impl LogEntry {
    pub(super) fn into_action(self) -> Result<ImportedAction> {
        let kind = match self.action.as_str() {
            "promote" => ActionKind::Promote,
            "archive" => ActionKind::Archive,
            "merge" => ActionKind::Merge,
            "flag_contradiction" => ActionKind::Flag,
            other => {
                return Err(Error::invalid(format!("{:?} is not an action", preview(other, 40))));
            }
        };
        // Only the reason has the types or the cosine: "Working→Episodic: …", "Similarity=0.912, …".
        let opening = self.reason.split([':', ',']).next().unwrap_or_default();
        let (from_type, to_type) = opening.split_once('→').unwrap_or_default();
        let cosine = opening.strip_prefix("Similarity=").and_then(|number| number.parse().ok());
        // A log outlives its memories, and so must not quote their tags.
        let reason = self.reason.split(", has person tags").next().unwrap_or_default();
        let mut ids = self.source_ids.into_iter();
        let action = Action {
            kind: kind.into(),
            memory_id: ids.next().unwrap_or_default(),
            other_id: ids.next().unwrap_or_default(),
            reason: preview(reason, limits::LABEL_CHARS - 1),
            from_type: from_type.to_owned(),
            to_type: to_type.to_owned(),
            strength: cosine.map_or(0.0, |cosine: f64| cosine.clamp(0.0, 1.0)),
            undone_at: None,
        };
        let created_at = Some(timestamp(self.created_at.0));
        Ok(ImportedAction { id: self.id, action: Some(action), created_at })
    }
}
