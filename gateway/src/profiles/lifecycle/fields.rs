//! Arguments that several tools take, in the native API's terms.

use prost_types::Timestamp;
use scrubjay_core::{
    Error, Result, graph::Relation, lifecycle::MemoryType, limits, text::preview, time,
};
use scrubjay_proto::{
    convert::{self, Enumeration as _},
    v1::FacetFilter,
};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TimeRange {
    start: Option<String>,
    end: Option<String>,
}

impl TimeRange {
    pub(super) fn bounds(self) -> Result<[Option<Timestamp>; 2]> {
        let read = |text: Option<String>| {
            let time = text
                .map(|text| time::parse(&text))
                .transpose()
                .map_err(|error| error.at("time_range"))?;
            Ok::<_, Error>(time.map(convert::timestamp))
        };
        Ok([read(self.start)?, read(self.end)?])
    }
}

/// One id or several, of which the first that is given counts.
pub(super) fn ids(id: Option<String>, ids: Option<Vec<String>>) -> Result<Option<Vec<String>>> {
    let ids = id.map(|id| vec![id]).or(ids.filter(|ids| !ids.is_empty()));
    limits::check("ids", ids.as_ref().map_or(0, Vec::len), limits::BATCH_MEMORIES, "entries")?;
    Ok(ids)
}

pub(super) fn of_type(memory_type: Option<String>) -> Result<Option<FacetFilter>> {
    let Some(memory_type) = memory_type else { return Ok(None) };
    let memory_types = vec![memory_type.parse::<MemoryType>()?.to_string()];
    Ok(Some(FacetFilter { memory_types, ..FacetFilter::default() }))
}

pub(super) fn relation(name: &str) -> Result<i32> {
    let relation: Relation = name.trim().to_lowercase().parse().map_err(|_| {
        Error::invalid(format!(
            "{:?} is not one of the relations: {}",
            preview(name, 60),
            RELATIONS.join(", ")
        ))
    })?;
    Ok(relation.to_wire())
}

pub(super) const RELATIONS: [&str; 8] = [
    "causes",
    "follows",
    "contradicts",
    "supports",
    "relates_to",
    "supersedes",
    "part_of",
    "describes",
];
