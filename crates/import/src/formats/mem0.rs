//! What mem0's `get_all` and `search` return, from the library or the platform, and the platform's
//! structured export.

use scrubjay_core::Result;
use scrubjay_proto::{json::as_text, v1::Memory};
use serde::Deserialize;
use serde_json::Value;

use super::Format;
use crate::{
    Place,
    input::Input,
    json,
    sink::{Sink, fact_memory, plain_memory},
};

pub(super) const FORMAT: Format = Format { name: "mem0", recognises, read };

const LISTS: &[&str] = &["results", "memories", "relations"];
/// These follow from the text, the time or a query.
const DERIVED: [&str; 4] = ["hash", "score", "score_breakdown", "structured_attributes"];

/// An edge of its graph memory.
#[derive(Deserialize)]
struct Relation {
    source: String,
    relationship: String,
    #[serde(alias = "destination")]
    target: String,
}

fn recognises(input: &Input) -> bool {
    let json::Opening { list, record } = json::opening(input, LISTS);
    let has_own_field =
        ["hash", "user_id", "agent_id"].iter().any(|name| record.get(name).is_some());
    match list.as_deref() {
        Some("relations") => record.get("relationship").is_some(),
        list => record["memory"].is_string() && (has_own_field || list == Some("results")),
    }
}

fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    json::records(input, LISTS, &mut |place, list, record| match record {
        Ok(record) if list == "relations" => sink.memory(place, relation(record).map(signed)),
        Ok(Value::Object(mut fields)) if !list.is_empty() || fields.contains_key("memory") => {
            fields.retain(|name, _| !DERIVED.contains(&name.as_str()));
            let memory = sink.read_record(&place, fields.into());
            sink.memory(place, memory.map(signed))
        }
        Ok(profile @ Value::Object(_)) => structured(&place, "", &profile, sink),
        other => sink.record(place, other),
    })
}

fn relation(record: Value) -> Result<Memory> {
    let Relation { source, relationship, target } = json::shaped(record)?;
    // mem0 writes the spaces in names as underscores.
    let [subject, object] = [source, target].map(|name| name.replace('_', " "));
    Ok(fact_memory(subject, &relationship, object))
}

/// A structured export has the shape that its user asked for, so each value becomes a memory.
fn structured(place: &Place, label: &str, value: &Value, sink: &mut Sink) -> Result<()> {
    match value {
        Value::Null => Ok(()),
        Value::Array(items) => items.iter().try_for_each(|item| match item {
            Value::Object(_) => structured(place, label, &item.to_string().into(), sink),
            _ => structured(place, label, item, sink),
        }),
        Value::Object(members) => members.iter().try_for_each(|(name, value)| {
            structured(place, format!("{label} {}", name.replace('_', " ")).trim(), value, sink)
        }),
        _ => {
            let memory = plain_memory(format!("{label}: {}", as_text(value)));
            sink.memory(place.clone(), Ok(signed(memory)))
        }
    }
}

fn signed(mut memory: Memory) -> Memory {
    memory.source.get_or_insert_default().client = FORMAT.name.to_owned();
    memory
}
