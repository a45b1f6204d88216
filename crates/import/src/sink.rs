//! Where a format puts what it reads.

use std::collections::HashMap;

use jiff::Timestamp;
use scrubjay_core::{Body, Digest, Error, Result};
use scrubjay_proto::v1::{
    ImportedMemory, Kind, Memory, StatedEntity, StatedFact, Visibility, import_row::Item,
};
use serde_json::Value;

use crate::{Besides, Options, Place, Row, dates::Dates, input::Input, record};

pub(crate) struct Sink<'a> {
    pub(crate) warnings: Vec<String>,
    pub(crate) besides: Besides,
    is_damaged: bool,
    pub(crate) options: &'a Options,
    dates: &'a mut Dates,
    take: &'a mut dyn FnMut(Row) -> Result<()>,
    /// How often each message has been said.
    repeats: HashMap<Digest, u32>,
}

impl<'a> Sink<'a> {
    pub(crate) fn new(
        input: &Input,
        options: &'a Options,
        dates: &'a mut Dates,
        take: &'a mut dyn FnMut(Row) -> Result<()>,
    ) -> Self {
        let is_damaged = input.is_damaged;
        Self {
            warnings: Vec::new(),
            besides: Besides::default(),
            is_damaged,
            options,
            dates,
            take,
            repeats: HashMap::new(),
        }
    }

    /// Reads a memory from an object whose names and values are spelled as people spell them.
    pub(crate) fn read_record(&mut self, place: &Place, value: Value) -> Result<Memory> {
        record::read(value, |column, text| self.dates.read(place, column, text))
    }

    pub(crate) fn record(&mut self, place: Place, value: Result<Value>) -> Result<()> {
        let memory = value.and_then(|value| self.read_record(&place, value));
        self.memory(place, memory)
    }

    pub(crate) fn memory(&mut self, place: Place, memory: Result<Memory>) -> Result<()> {
        let imported = |memory| ImportedMemory { memory: Some(memory), versions: Vec::new() };
        self.item(place, memory.map(imported).map(Item::Memory))
    }

    pub(crate) fn item(&mut self, place: Place, mut item: Result<Item>) -> Result<()> {
        if let Ok(Item::Memory(ImportedMemory { memory: Some(memory), versions })) = &mut item {
            self.identify(memory);
            let is_garbled =
                self.is_damaged && memory.content.contains(char::REPLACEMENT_CHARACTER);
            versions.iter_mut().chain([memory]).for_each(|each| self.apply_options(each));
            if is_garbled {
                item = Err(Error::invalid("it is not UTF-8, unlike the rest of the file"));
            }
        }
        (self.take)(Row { place, item })
    }

    /// Gives a memory that has no id one that the next import will give it too.
    fn identify(&mut self, memory: &mut Memory) {
        if memory.source.as_ref().is_some_and(|source| !source.former_id.is_empty()) {
            return;
        }
        let Memory { kind, content, title, project, speaker, thread, metadata, .. } = &*memory;
        let time = memory.occurred_at.or(memory.recorded_at);
        let [kind, time] = [kind.to_string(), time.map(|at| at.to_string()).unwrap_or_default()];
        let parts = [&kind, &time, content, title, project, speaker, thread].into_iter();
        let digest = Digest::of(parts.chain(metadata.iter().flat_map(|(key, value)| [key, value])));
        let mut id = format!("row:{digest}");
        // To say "yes" twice is two messages.
        if memory.kind() == Kind::Message {
            let times = self.repeats.entry(digest).and_modify(|times| *times += 1).or_insert(1);
            id = format!("{id}:{times}");
        }
        memory.source.get_or_insert_default().former_id = id;
    }

    fn apply_options(&self, memory: &mut Memory) {
        let Options { project, shared, tags, .. } = self.options;
        if let Some(project) = project {
            memory.project = project.to_string();
        }
        if *shared {
            memory.set_visibility(Visibility::Shared);
        }
        memory.tags.extend_from_slice(tags);
    }
}

/// A private fact with the importance and confidence that any other write would get.
pub(crate) fn plain_memory(content: String) -> Memory {
    let Body { content, importance, confidence, .. } = Body::new(content, Timestamp::UNIX_EPOCH);
    Memory { content, importance, confidence, ..Memory::default() }
}

/// A memory that says one fact, in words and for the graph.
pub(crate) fn fact_memory(subject: String, relation: &str, object: String) -> Memory {
    let relation = relation.replace('_', " ");
    let memory = plain_memory(format!("{subject} {relation} {object}"));
    let entity = |name: &String| StatedEntity { name: name.clone(), ..StatedEntity::default() };
    Memory {
        entities: vec![entity(&subject), entity(&object)],
        facts: vec![StatedFact { subject, relation, object, ..StatedFact::default() }],
        ..memory
    }
}
