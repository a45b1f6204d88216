//! A backup folder written by Synaptra 2.

mod backup;
mod rows;

use std::collections::BTreeMap;

use scrubjay_core::{Error, Result};
use scrubjay_proto::v1::{Relation, import_row::Item};

use self::{
    backup::{Backup, MANIFEST},
    rows::{Edge, LogEntry, Preference, Record, Version},
};
use super::{Format, scrubjay::settings};
use crate::{Place, input::Input, sink::Sink};

pub(super) const FORMAT: Format = Format {
    name: "synaptra",
    recognises: |input| {
        input.path.ends_with(MANIFEST)
            || [MANIFEST, "memory.ndjson"].iter().any(|name| input.path.join(name).exists())
    },
    read,
};

const RELATIONS: [(&str, Relation); 8] = [
    ("causes", Relation::Causes),
    ("follows", Relation::Follows),
    ("contradicts", Relation::Contradicts),
    ("supports", Relation::Supports),
    ("relates_to", Relation::RelatesTo),
    ("part_of", Relation::PartOf),
    ("describes", Relation::Describes),
    ("supersedes", Relation::Supersedes),
];

fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let mut backup = Backup::open(input)?;
    backup.table("preference", |place, Preference { id, val }| match id.as_str() {
        "consolidation.person_archive_threshold" => {
            settings(&place, "decay.thresholds.person", val, sink)
        }
        key => settings(&place, key, val, sink),
    })?;
    read_memories(&mut backup, sink)?;
    for (name, relation) in RELATIONS {
        backup.table(&format!("edges/{name}"), |place, edge: Edge| {
            sink.item(place, Ok(Item::Link(edge.into_link(relation))))
        })?;
    }
    backup.table("consolidation_log", |place, entry: LogEntry| {
        sink.item(place, entry.into_action().map(Item::Action))
    })?;
    sink.warnings.extend(backup.size_mismatch());
    Ok(())
}

fn read_memories(backup: &mut Backup, sink: &mut Sink) -> Result<()> {
    let mut versions = BTreeMap::<String, Vec<(Place, Version)>>::new();
    backup.table("memory_version", |place, version: Version| {
        versions.entry(version.memory_id.clone()).or_default().push((place, version));
        Ok(())
    })?;
    let mut emit = |place, record: Record| {
        let own = versions.remove(&record.id).into_iter().flatten().map(|(_, version)| version);
        sink.item(place, Ok(Item::Memory(record.into_memory(own.collect()))))
    };
    // The file is in no order, and a thread's order is that of arrival.
    let mut threaded = Vec::new();
    backup.table("memory", |place, record: Record| {
        if record.conversation_id.is_none() {
            return emit(place, record);
        }
        threaded.push((place, record));
        Ok(())
    })?;
    threaded.sort_by_key(|(_, record)| record.created_at);
    threaded.into_iter().try_for_each(|(place, record)| emit(place, record))?;
    let orphan = || Err(Error::invalid("it is a version of a memory that is not in the backup"));
    versions.into_values().flatten().try_for_each(|(place, _)| sink.item(place, orphan()))
}
