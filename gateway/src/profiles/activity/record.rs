//! A memory in the other system's terms.

use std::cmp::Reverse;

use itertools::Itertools as _;
use jiff::{Timestamp, tz::TimeZone};
use scrubjay_core::{Details as Native, graph::Entity, text::preview};
use scrubjay_proto::v1::{CommitmentStatus, Details, Kind, Memory, Source};
use serde_json::{Value, json};

use super::{desk::Desk, value::iso};
use crate::profiles::unless_empty;

pub(super) const STATUSES: [(&str, CommitmentStatus); 4] = [
    ("open", CommitmentStatus::Open),
    ("in_progress", CommitmentStatus::InProgress),
    ("completed", CommitmentStatus::Completed),
    ("cancelled", CommitmentStatus::Cancelled),
];
const TITLE_CHARS: usize = 120;

pub(super) struct Record {
    pub(super) memory: Memory,
    pub(super) details: Details,
    pub(super) source: Source,
}

impl From<Memory> for Record {
    fn from(mut memory: Memory) -> Self {
        let details = memory.details.take().unwrap_or_default();
        Self { details, source: memory.source.take().unwrap_or_default(), memory }
    }
}

impl Record {
    pub(super) fn label(&self) -> &'static str {
        match self.memory.kind() {
            Kind::Decision => "Decision",
            Kind::Commitment => "Commitment",
            Kind::Meeting => "Meeting",
            Kind::Reflection => "Reflection",
            Kind::Insight => "Insight",
            Kind::Message if self.details.ends_at.is_some() => "ActivitySlice",
            _ => "Memory",
        }
    }

    pub(super) fn title(&self) -> String {
        let Memory { title, content, .. } = &self.memory;
        unless_empty(title).map_or_else(|| preview(content, TITLE_CHARS), str::to_owned)
    }

    pub(super) fn topics(&self) -> Vec<&str> {
        self.entities(Entity::TOPIC).collect()
    }

    /// Its counterparty and its attendees, and then whomever else it names.
    pub(super) fn people(&self) -> Vec<&str> {
        let Details { counterparty, attendees, .. } = &self.details;
        let named = [counterparty].into_iter().chain(attendees).map(String::as_str);
        let people = named.chain(self.entities(Entity::PERSON)).filter(|name| !name.is_empty());
        people.unique_by(|name| name.to_lowercase()).collect()
    }

    pub(super) fn attendees(&self) -> Vec<&str> {
        match self.details.attendees.as_slice() {
            [] => self.people(),
            named => named.iter().map(String::as_str).collect(),
        }
    }

    /// Nobody if it is the caller. A promise that a teammate has shared is the teammate's.
    pub(super) fn debtor(&self, desk: &Desk) -> Option<&str> {
        match self.details.debtor.as_str() {
            "" | Native::OWNER => Some(&*self.memory.owner).filter(|owner| !desk.actor.is(owner)),
            name => Some(name),
        }
    }

    pub(super) fn category(&self) -> &str {
        self.memory.metadata.get("category").map_or("synthesis", String::as_str)
    }

    /// The document that was at hand, if there was one.
    pub(super) fn artifact(&self) -> Option<Value> {
        let title = unless_empty(&self.details.artifact).or(unless_empty(&self.source.uri))?;
        Some(json!({
            "title": title,
            "url_or_path": unless_empty(&self.source.uri),
            "type": unless_empty(&self.details.artifact_type).unwrap_or("unknown"),
        }))
    }

    /// The fields of its kind, under every name that a client may know them by.
    pub(super) fn fields(&self, desk: &Desk, zone: &TimeZone) -> Value {
        let mut fields = match self.memory.kind() {
            Kind::Decision => self.decision(),
            Kind::Commitment => self.commitment(desk, zone),
            Kind::Meeting => self.meeting(),
            Kind::Reflection => self.reflection(),
            Kind::Insight => self.insight(),
            _ => json!({"text": self.memory.content}),
        };
        fields["id"] = self.memory.id.as_str().into();
        fields["project_id"] = desk.project_id.as_str().into();
        fields["title"] = self.title().into();
        fields["timestamp"] = iso(self.memory.occurred_at).into();
        fields["topics"] = self.topics().into();
        fields
    }

    fn decision(&self) -> Value {
        let Details { verdict, rationale, subject, artifact, .. } = &self.details;
        let person = self.people().first().copied();
        json!({
            "verdict": unless_empty(verdict).map(str::to_uppercase),
            "rationale": rationale,
            "subject": subject,
            "decided_at": iso(self.memory.occurred_at),
            "person": person,
            "towards_person": person,
            "counterparty": person,
            "artifact_title": unless_empty(artifact),
        })
    }

    fn commitment(&self, desk: &Desk, zone: &TimeZone) -> Value {
        let due_at = self.details.due_at.and_then(|due| Timestamp::from_second(due.seconds).ok());
        let status = STATUSES.iter().find(|(_, status)| *status == self.details.status());
        let debtor = self.debtor(desk).unwrap_or(Native::OWNER);
        let creditor = unless_empty(&self.details.creditor);
        json!({
            "task": self.memory.content,
            "due_date": due_at.map(|due_at| zone.to_datetime(due_at).date()),
            "status": status.map_or("open", |&(name, _)| name),
            "overdue": self.memory.overdue,
            "debtor": debtor,
            "debtor_name": debtor,
            "creditor": creditor,
            "creditor_name": creditor,
            "created_at": iso(self.memory.occurred_at),
        })
    }

    fn meeting(&self) -> Value {
        let (start, end) = (self.memory.occurred_at, self.details.ends_at);
        let minutes = start.zip(end).map(|(start, end)| (end.seconds - start.seconds + 30) / 60);
        json!({
            "start_time": iso(start),
            "end_time": iso(end),
            "duration": minutes.map(|minutes| format!("{minutes} min")),
            "attendees": self.attendees(),
            "participants": self.attendees(),
            "summary": self.memory.content,
        })
    }

    fn reflection(&self) -> Value {
        json!({
            "category": self.category(),
            "synthesis": self.memory.content,
            "suggestion": self.details.suggestion,
            "created_at": iso(self.memory.occurred_at),
            "people": self.people(),
            "related_people": self.people(),
            "related_topics": self.topics(),
        })
    }

    fn insight(&self) -> Value {
        let source = unless_empty(&self.source.uri).or(unless_empty(&self.details.artifact));
        json!({
            "topic": self.title(),
            "takeaway": self.memory.content,
            "source": source,
            "source_url_or_doc": source,
        })
    }

    fn entities(&self, r#type: &'static str) -> impl Iterator<Item = &str> {
        let of_type = self.memory.entities.iter().filter(move |entity| entity.r#type == r#type);
        of_type.map(|entity| entity.name.as_str())
    }
}

pub(super) fn rows(desk: &Desk, zone: &TimeZone, memories: Vec<Memory>) -> Vec<Value> {
    memories.into_iter().map(|memory| Record::from(memory).fields(desk, zone)).collect()
}

/// The topics of these records, the most frequent first.
pub(super) fn concepts<'record>(
    records: impl IntoIterator<Item = &'record Record>,
) -> Vec<&'record str> {
    let topics = records.into_iter().flat_map(Record::topics).collect_vec();
    let counts = topics.iter().counts_by(|topic| topic.to_lowercase());
    let distinct = topics.into_iter().unique_by(|topic| topic.to_lowercase());
    distinct.sorted_by_cached_key(|topic| Reverse(counts[&topic.to_lowercase()])).collect()
}
