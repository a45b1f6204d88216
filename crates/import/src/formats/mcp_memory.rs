//! The file of the reference MCP memory server, or what its `read_graph` tool returns.

use scrubjay_core::Result;
use scrubjay_proto::v1::{Memory, Source, StatedEntity};
use serde::Deserialize;
use serde_json::Value;

use super::Format;
use crate::{
    input::Input,
    json,
    sink::{Sink, fact_memory, plain_memory},
};

pub(super) const FORMAT: Format = Format { name: "mcp-memory", recognises, read };

const LISTS: &[&str] = &["entities", "relations"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entity {
    name: String,
    entity_type: String,
    #[serde(default)]
    observations: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Relation {
    from: String,
    to: String,
    relation_type: String,
}

fn recognises(input: &Input) -> bool {
    let record = json::opening(input, LISTS).record;
    ["entityType", "relationType"].iter().any(|name| record.get(name).is_some())
}

fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    json::records(input, LISTS, &mut |place, _, record| match record.and_then(memories) {
        Ok(memories) => memories.into_iter().try_for_each(|memory| {
            let source = Source { client: FORMAT.name.to_owned(), ..Source::default() };
            sink.memory(place.clone(), Ok(Memory { source: Some(source), ..memory }))
        }),
        Err(error) => sink.item(place, Err(error)),
    })
}

fn memories(record: Value) -> Result<Vec<Memory>> {
    if record["type"] == "relation" || record.get("relationType").is_some() {
        let Relation { from, to, relation_type } = json::shaped(record)?;
        return Ok(vec![fact_memory(from, &relation_type, to)]);
    }
    let Entity { name, entity_type, mut observations } = json::shaped(record)?;
    observations.retain(|observation| !observation.trim().is_empty());
    if observations.is_empty() {
        observations.push(entity_type.clone());
    }
    let entity = StatedEntity { name, r#type: entity_type, aliases: Vec::new() };
    // An observation such as "Speaks Spanish" does not say whom it is about.
    let memory = |observation: String| Memory {
        entities: vec![entity.clone()],
        ..plain_memory(format!("{}: {}", entity.name, observation.trim()))
    };
    Ok(observations.into_iter().map(memory).collect())
}
