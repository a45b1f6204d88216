//! A memory, or a fact of the graph, as a record.

use prost_types::Timestamp;
use scrubjay_proto::v1::{Fact, Memory, Visibility};
use serde_json::{Value, json};

use crate::caller::Actor;

/// The key of `metadata` that holds the field of this name.
pub(super) const SOURCE_TYPE: &str = "source_type";
/// Kept as the client of a conversation's messages, since a shared fact takes none of their metadata.
pub(super) const CONVERSATION: &str = "conversation";

pub(super) fn of(actor: &Actor, memory: &Memory, score: Option<f64>) -> Value {
    let facets = memory.facets.clone().unwrap_or_default();
    let related = memory.source.as_ref().and_then(|source| unless_empty(&source.derived_from));
    let client = memory.source.as_ref().map(|source| &source.client);
    json!({
        "id": memory.id,
        "memory": memory.content,
        "category": unless_empty(&facets.category),
        "scope": if memory.project.is_empty() { "global" } else { "project" },
        "project_id": unless_empty(&memory.project),
        "visibility": if memory.visibility() == Visibility::Shared { "shared" } else { "private" },
        "owner_user_id": actor.name_of(&memory.owner),
        "tags": unless_empty(&memory.tags),
        "domain": unless_empty(&facets.domain),
        "observation_type": unless_empty(&facets.observation),
        "concepts": unless_empty(&facets.concepts),
        SOURCE_TYPE: memory.metadata.get(SOURCE_TYPE).or(client.filter(|&client| client == CONVERSATION)),
        "related_memory_ids": related,
        "confidence": memory.confidence,
        "expires_at": time(memory.expires_at),
        "created_at": time(memory.recorded_at),
        "updated_at": time(memory.updated_at),
        "score": score,
        "source": "vector",
    })
}

/// A fact has the place and the labels of the memory that states it.
pub(super) fn of_fact(actor: &Actor, fact: &Fact, source: &Memory) -> Value {
    let mut record = of(actor, source, None);
    record["id"] = fact.id.as_str().into();
    record["memory"] = sentence(fact).into();
    record["related_memory_ids"] = json!([source.id]);
    record["source"] = "graph".into();
    record
}

pub(super) fn sentence(Fact { subject, relation, object, .. }: &Fact) -> String {
    format!("{subject} {relation} {object}")
}

pub(super) fn time(time: Option<Timestamp>) -> Option<String> {
    time.as_ref().map(Timestamp::to_string)
}

/// Leaves out null fields at any depth, as tools and tasks do.
pub(super) fn without_nulls(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        Value::Object(fields) => {
            let given = fields.into_iter().filter(|(_, value)| !value.is_null());
            given.map(|(name, value)| (name, without_nulls(value))).collect()
        }
        scalar => scalar,
    }
}

fn unless_empty<Field: Default + PartialEq>(field: &Field) -> Option<&Field> {
    (*field != Field::default()).then_some(field)
}

/// One object with the fields of several.
pub(super) fn joined(objects: impl IntoIterator<Item = Value>) -> Value {
    let fields = |object| if let Value::Object(fields) = object { Some(fields) } else { None };
    objects.into_iter().filter_map(fields).flatten().collect()
}
