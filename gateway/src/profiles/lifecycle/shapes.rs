//! Memories, links and versions as the tools show them.

use prost_types::Timestamp;
use scrubjay_core::{Digest, graph::Relation, time};
use scrubjay_proto::{
    convert::{self, Enumeration as _},
    v1::{Link, Memory, State},
};
use serde_json::{Value, json};

use crate::profiles::{shown_id, unless_empty};

const OLD_CONTENT_CHARS: usize = 200;

pub(super) fn memory(memory: &Memory) -> Value {
    json!({
        "id": shown_id(memory),
        "content": memory.content,
        "memory_type": memory.memory_type,
        "state": if memory.state() == State::Archived { "archived" } else { "active" },
        "importance": memory.importance,
        "stability": memory.stability,
        "retrievability": retrievability(memory),
        "access_count": memory.recall_count,
        "created_at": time(memory.occurred_at),
        "updated_at": time(memory.updated_at),
        "last_accessed": time(memory.last_recalled_at.or(memory.recorded_at)),
        "source": memory.source.as_ref().and_then(|source| unless_empty(&source.uri)),
        "conversation_id": unless_empty(&memory.thread),
        "tags": memory.tags,
    })
}

/// To six places, so that a memory stored a moment ago reads as 1.
pub(super) fn retrievability(memory: &Memory) -> f64 {
    (convert::retrievability(memory, time::now()) * 1e6).round() / 1e6
}

/// `ends` are the link's two memories, in either order.
pub(super) fn relationship(link: &Link, ends: [&Memory; 2]) -> Value {
    let shown = |end: &str| ends.into_iter().find(|memory| memory.id == end).map(shown_id);
    json!({
        "id": link.id,
        "source_id": shown(&link.source_id),
        "target_id": shown(&link.target_id),
        "rel_type": relation(link),
        "strength": link.strength,
        "created_at": time(link.created_at),
    })
}

pub(super) fn relation(link: &Link) -> &'static str {
    Relation::read("", link.relation).ok().flatten().unwrap_or(Relation::RelatesTo).into()
}

/// Nothing for an archiving or a restoring, which upstream makes no version for.
pub(super) fn version(before: &Memory, after: &Memory) -> Option<Value> {
    let changes = [
        ("content", before.content != after.content),
        ("type", before.memory_type != after.memory_type),
        ("importance", before.importance != after.importance),
        ("tags", before.tags != after.tags),
    ];
    let changed =
        Vec::from_iter(changes.into_iter().filter_map(|(name, differs)| differs.then_some(name)));
    let is_archived = |memory: &Memory| memory.state() == State::Archived;
    if changed.is_empty() && is_archived(before) != is_archived(after) {
        return None;
    }
    let mut metadata = json!({"changed": changed});
    if changed.contains(&"content") {
        metadata["old_content"] = opening(&before.content, OLD_CONTENT_CHARS).into();
    }
    if changed.contains(&"type") {
        metadata["old_type"] = before.memory_type.as_str().into();
    }
    Some(json!({
        "id": Digest::of([&before.id, &before.version.to_string()]).to_uuid().to_string(),
        "memory_id": shown_id(before),
        "content": before.content,
        "created_at": time(after.updated_at),
        "metadata": metadata,
    }))
}

pub(super) fn opening(text: &str, chars: usize) -> String {
    text.chars().take(chars).collect()
}

/// RFC 3339 with a numeric offset, which every version of Python reads.
pub(super) fn time(time: Option<Timestamp>) -> Option<String> {
    Some(convert::read_time("", time).ok()??.strftime("%Y-%m-%dT%H:%M:%S%.6f+00:00").to_string())
}
