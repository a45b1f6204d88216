//! Between Protobuf messages and the domain's types. Reading validates; writing cannot fail.

mod filter;
mod lifecycle;
mod parts;
mod statements;

use std::str::FromStr;

use jiff::Timestamp;
use scrubjay_core::{
    CommitmentStatus, Details, Error, Kind, Memory, MemoryId, Result, Role, State, Visibility,
    graph::Relation, lifecycle::MemoryType, limits, task::TaskStatus, text::preview, time,
};

pub use self::{
    filter::read_moment,
    lifecycle::{action, link, read_deed, retrievability, run},
    statements::read_statements,
};
use crate::v1;

/// How much of a memory is shown where it only illustrates something else.
const OPENING_CHARS: usize = 600;

/// A memory as the API shows it at `now`.
pub fn memory(memory: Memory, now: Timestamp) -> v1::Memory {
    let (state, valid_to) = (memory.state(now), memory.valid_to());
    let (fades, retention, body) = (memory.fades(), memory.retention, memory.body);
    let (overdue, status) = (body.is_overdue(now), body.status());
    let memory_type = body.kind.is_record().then(|| body.memory_type().to_string());
    v1::Memory {
        id: memory.id.to_string(),
        version: memory.version,
        tenant: memory.tenant.to_string(),
        owner: memory.owner.to_string(),
        visibility: body.visibility.to_wire(),
        project: body.project_name().to_owned(),
        kind: body.kind.to_wire(),
        content: body.content,
        title: body.title,
        tags: body.tags,
        metadata: body.metadata,
        facets: unless_empty(body.facets),
        details: unless_empty(Details { status, ..body.details }),
        speaker: body.speaker,
        thread: body.thread,
        occurred_at: Some(timestamp(body.occurred_at)),
        recorded_at: Some(timestamp(memory.recorded_at)),
        updated_at: Some(timestamp(memory.updated_at)),
        valid_from: body.valid_from.or(body.event_at).map(timestamp),
        valid_to: valid_to.map(timestamp),
        expires_at: body.expires_at.map(timestamp),
        state: state.to_wire(),
        superseded_by: memory.superseded_by.map(|by| by.id.to_string()).unwrap_or_default(),
        pinned: body.pinned,
        importance: body.importance,
        confidence: body.confidence,
        source: unless_empty(body.source),
        entities: body.stated.entities.into_iter().map(Into::into).collect(),
        facts: body.stated.facts.into_iter().map(Into::into).collect(),
        memory_type: memory_type.unwrap_or_default(),
        fades,
        overdue,
        editor: body.editor.map(|editor| editor.to_string()).unwrap_or_default(),
        stability: retention.stability,
        recall_count: retention.recall_count,
        last_recalled_at: retention.reinforced_at.map(timestamp),
        redactions: Vec::new(),
    }
}

/// A memory with no more than the opening of its text.
pub fn opening(mut whole: Memory, now: Timestamp) -> v1::Memory {
    whole.body.content = preview(&whole.body.content, OPENING_CHARS);
    memory(whole, now)
}

pub fn memories(memories: Vec<Memory>, now: Timestamp) -> Vec<v1::Memory> {
    memories.into_iter().map(|each| memory(each, now)).collect()
}

fn unless_empty<Part: Default + PartialEq + Into<Message>, Message>(part: Part) -> Option<Message> {
    (part != Part::default()).then(|| part.into())
}

/// Counts are 32 bits wide, which JSON writes as numbers. A larger one stops at the top.
pub fn count(count: impl TryInto<i32>) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}

pub fn timestamp(time: Timestamp) -> prost_types::Timestamp {
    let mut wire =
        prost_types::Timestamp { seconds: time.as_second(), nanos: time.subsec_nanosecond() };
    // Before 1970 jiff's fraction is negative, and Protobuf's never is.
    wire.normalize();
    wire
}

pub fn read_time(field: &str, wire: Option<prost_types::Timestamp>) -> Result<Option<Timestamp>> {
    let read = |prost_types::Timestamp { seconds, nanos }| {
        let time = Timestamp::new(seconds, nanos).ok().filter(|_| nanos >= 0);
        let time = time.ok_or_else(|| time::invalid(format_args!("{seconds} s and {nanos} ns")));
        time.and_then(time::checked).map_err(|error| error.at(field))
    };
    wire.map(read).transpose()
}

/// Parses a field in which the empty string means "not given".
pub fn read_optional<T: FromStr<Err = Error>>(field: &str, text: &str) -> Result<Option<T>> {
    (!text.is_empty()).then(|| text.parse().map_err(|error: Error| error.at(field))).transpose()
}

pub fn read_id(field: &str, id: &str) -> Result<MemoryId> {
    id.parse().map_err(|error: Error| error.at(field))
}

pub fn read_ids(field: &str, ids: &[String], limit: usize) -> Result<Vec<MemoryId>> {
    limits::check(field, ids.len(), limit, "ids")?;
    ids.iter().map(|id| read_id(field, id)).collect()
}

/// A type as it is stored, or the empty string for none.
pub fn read_memory_type(given: &str) -> Result<String> {
    Ok(read_optional::<MemoryType>("memory_type", given)?
        .map(|each| each.to_string())
        .unwrap_or_default())
}

pub fn read_fraction(field: &str, value: Option<f64>) -> Result<Option<f64>> {
    value.map(|value| limits::check_fraction(field, value).map(|()| value)).transpose()
}

/// Trims tags, and drops blank and repeated ones.
pub fn read_tags(given: &[String]) -> Result<Vec<String>> {
    limits::check("tags", given.len(), limits::TAGS, "entries")?;
    let mut tags = Vec::new();
    for tag in given.iter().map(|tag| tag.trim().to_owned()) {
        limits::check_label("a tag", &tag)?;
        if !tag.is_empty() && !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    Ok(tags)
}

/// A domain enumeration with a twin in the API.
pub trait Enumeration: Sized {
    fn to_wire(self) -> i32;

    /// Reads a value, where 0 means "not given".
    fn read(field: &str, wire: i32) -> Result<Option<Self>>;

    fn read_all(field: &str, wire: &[i32]) -> Result<Vec<Self>> {
        limits::check(field, wire.len(), limits::REFERENCES, "entries")?;
        wire.iter().filter_map(|&value| Self::read(field, value).transpose()).collect()
    }
}

macro_rules! enumeration {
    ($name:ident: $($variant:ident),+) => {
        impl Enumeration for $name {
            fn to_wire(self) -> i32 {
                match self {
                    $(Self::$variant => v1::$name::$variant.into(),)+
                }
            }

            fn read(field: &str, wire: i32) -> Result<Option<Self>> {
                match v1::$name::try_from(wire) {
                    Ok(v1::$name::Unspecified) => Ok(None),
                    $(Ok(v1::$name::$variant) => Ok(Some(Self::$variant)),)+
                    Err(_) => Err(Error::invalid(format!("{field} has no value numbered {wire}"))),
                }
            }
        }
    };
}

enumeration!(Role: Reader, Writer, Admin);
enumeration!(Visibility: Private, Shared);
enumeration!(Relation: RelatesTo, Contradicts, Causes, Follows, Supports, Supersedes, PartOf, Describes);
enumeration!(TaskStatus: Todo, InProgress, Blocked, Done, Failed, Canceled);
enumeration!(CommitmentStatus: Open, InProgress, Completed, Cancelled);
enumeration!(State: Active, Archived, Superseded);
enumeration!(Kind: Fact, Message, Insight, Chunk, Topic, Decision, Commitment, Meeting, Reflection);
