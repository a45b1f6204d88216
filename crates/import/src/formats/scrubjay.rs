//! The file that `scrubjay export` writes.

use std::collections::HashMap;

use scrubjay_core::{Error, Result, lifecycle::Settings};
use scrubjay_proto::{
    json::{as_text, from_value},
    v1::{ImportedMemory, ImportedSetting, Link, Memory, import_row::Item},
};
use serde::Deserialize;
use serde_json::Value;

use super::Format;
use crate::{Place, input::Input, json, sink::Sink};

pub(super) const FORMAT: Format = Format {
    name: "scrubjay",
    recognises: |input| json::opening(input, &[]).record.get(MARK).is_some(),
    read,
};

const MARK: &str = "scrubjay_export";
const VERSION: f64 = 1.0;

#[derive(Deserialize)]
struct Line {
    memory: Value,
    #[serde(default)]
    versions: Vec<Value>,
    #[serde(default)]
    links: Vec<Value>,
}

/// For each id in the file, the former id that its memory gets. One that it had already stays.
type FormerIds = HashMap<String, String>;

fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let former_ids = survey(input)?;
    json::records(input, &[], &mut |place, _, line| match line {
        Ok(line) if line.get(MARK).is_some() => Ok(()),
        Ok(mut line) if line.get("lifecycle").is_some() => {
            settings(&place, "", line["lifecycle"].take(), sink)
        }
        line => sink.item(place, line.and_then(|line| memory(line, &former_ids))),
    })?;
    // A link may lead to a memory further down.
    json::records(input, &[], &mut |place, _, line| {
        let links = line.and_then(json::shaped).map_or(Vec::new(), |line: Line| line.links);
        let mut links = links.into_iter().filter_map(|each| link(each, &former_ids).transpose());
        links.try_for_each(|link| sink.item(place.clone(), link))
    })
}

fn survey(input: &Input) -> Result<FormerIds> {
    let mut former_ids = FormerIds::new();
    json::records(input, &[], &mut |place, _, line| {
        let line = line.unwrap_or_default();
        if line[MARK].as_f64().is_some_and(|version| version > VERSION) {
            return Err(place.fault("a newer Scrubjay wrote this export"));
        }
        if let Some(id) = line["memory"]["id"].as_str() {
            let former = line["memory"]["source"]["former_id"].as_str().filter(|id| !id.is_empty());
            former_ids.insert(id.to_owned(), former.unwrap_or(id).to_owned());
        }
        Ok(())
    })?;
    Ok(former_ids)
}

fn memory(line: Value, former_ids: &FormerIds) -> Result<Item> {
    let Line { memory, versions, .. } = json::shaped(line)?;
    let mut memory: Memory = from_value(memory)?;
    let mut versions = versions.into_iter().map(from_value).collect::<Result<Vec<Memory>>>()?;
    versions.sort_by_key(|earlier| earlier.version);
    // The link brings this time back, and takes it away again if it is undone.
    if former_ids.contains_key(&memory.superseded_by) {
        memory.valid_to = None;
    }
    let former_id = former_ids.get(&memory.id).ok_or_else(|| Error::invalid("it has no `id`"))?;
    let source = memory.source.get_or_insert_default();
    source.former_id.clone_from(former_id);
    for id in &mut source.derived_from {
        if let Some(former) = former_ids.get(id).filter(|id| uuid::Uuid::try_parse(id).is_ok()) {
            id.clone_from(former);
        }
    }
    Ok(Item::Memory(ImportedMemory { memory: Some(memory), versions }))
}

/// Nothing for an inferred link to somebody else's memory. The graph finds those again.
fn link(value: Value, former_ids: &FormerIds) -> Result<Option<Item>> {
    let mut link: Link = from_value(value)?;
    if link.inferred && !former_ids.contains_key(&link.target_id) {
        return Ok(None);
    }
    for id in [&mut link.source_id, &mut link.target_id] {
        if let Some(former) = former_ids.get(id) {
            id.clone_from(former);
        }
    }
    Ok(Some(Item::Link(link)))
}

/// A row for each leaf of a setting, or of a group of them.
pub(super) fn settings(place: &Place, key: &str, value: Value, sink: &mut Sink) -> Result<()> {
    Settings::leaves(key, value).into_iter().try_for_each(|(key, value)| {
        // No setting is a string, so one holds JSON.
        let setting = ImportedSetting { key, value: as_text(&value) };
        sink.item(place.clone(), Ok(Item::Setting(setting)))
    })
}
