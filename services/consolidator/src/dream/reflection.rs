//! A reflection that is yet to be stored, and the marks by which later dreams know it.

use itertools::Itertools as _;
use scrubjay_core::{
    Digest, Kind, Memory, Visibility,
    graph::{Entity, EntityKey, Fact},
    limits,
    text::preview,
};
use scrubjay_proto::{
    convert::Enumeration as _,
    v1::{CreateMemoryRequest, Details, Source},
};
use scrubjay_store::dreams;

use super::Place;

const AUTHOR: &str = "written_by";
const BASIS: &str = "basis";
const ASSOCIATION: &str = "associated_with";
/// Of topics, and of people.
const MOST_NAMES: usize = 25;

#[derive(Clone, Copy)]
pub(super) enum Author {
    Rules,
    Model,
}

#[derive(Default)]
pub(super) struct Reflection {
    pub(super) title: String,
    pub(super) category: String,
    pub(super) synthesis: String,
    pub(super) suggestion: String,
    pub(super) sources: Vec<Memory>,
    pub(super) topics: Vec<String>,
    pub(super) people: Vec<String>,
    /// Each a person and a topic.
    pub(super) associations: Vec<[String; 2]>,
}

impl Author {
    pub(super) fn wrote(self, memory: &Memory) -> bool {
        memory.body.metadata.get(AUTHOR).is_some_and(|author| author == self.name())
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rules => "rules",
            Self::Model => "model",
        }
    }
}

impl Reflection {
    /// An empty one, about all the topics and people of its sources.
    pub(super) fn on(sources: Vec<Memory>) -> Self {
        Self {
            topics: topics_of(&sources),
            people: people_of(&sources),
            sources,
            ..Self::default()
        }
    }

    pub(super) fn request(
        &self,
        place: &Place,
        author: Author,
        basis: Digest,
    ) -> CreateMemoryRequest {
        let topics = self.topics.iter().map(|name| Entity::new(name, Entity::TOPIC));
        let people = self.people.iter().map(|name| Entity::new(name, Entity::PERSON));
        let facts = self.associations.iter().unique().take(limits::STATEMENTS);
        let metadata = [
            ("category", self.category.clone()),
            (AUTHOR, author.name().to_owned()),
            (BASIS, basis.to_string()),
        ];
        CreateMemoryRequest {
            kind: Kind::Reflection.to_wire(),
            visibility: Visibility::Private.to_wire(),
            project: place.as_ref().map(ToString::to_string).unwrap_or_default(),
            title: self.title.clone(),
            content: self.synthesis.clone(),
            metadata: metadata.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
            tags: vec![format!("category:{}", self.category)],
            details: Some(Details { suggestion: self.suggestion.clone(), ..Details::default() }),
            source: Some(Source {
                client: dreams::CLIENT.to_owned(),
                derived_from: self.sources.iter().map(|source| source.id.to_string()).collect(),
                ..Source::default()
            }),
            entities: topics.chain(people).map(Into::into).collect(),
            facts: facts
                .map(|[person, topic]| Fact::new(person, ASSOCIATION, topic).into())
                .collect(),
            ..CreateMemoryRequest::default()
        }
    }
}

/// Stands for a text and the memories that it was drawn from.
pub(super) fn basis(text: &str, sources: &[Memory]) -> Digest {
    Digest::of(sources.iter().map(|source| source.id.to_string()).chain([text.to_owned()]))
}

pub(super) fn has_basis(memory: &Memory, basis: Digest) -> bool {
    memory.body.metadata.get(BASIS) == Some(&basis.to_string())
}

pub(super) fn topics_of(memories: &[Memory]) -> Vec<String> {
    let topics = memories.iter().flat_map(|memory| memory.body.entities_of(Entity::TOPIC));
    distinct(topics.map(|topic| topic.name.as_str()))
}

pub(super) fn people_of(memories: &[Memory]) -> Vec<String> {
    distinct(memories.iter().flat_map(|memory| memory.body.people()))
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names = names.map(str::trim).filter(|name| !name.is_empty());
    names.unique_by(|name| EntityKey::of(name)).take(MOST_NAMES).map(str::to_owned).collect()
}

/// The opening of a text, with no line breaks or other control characters.
pub(super) fn one_line(text: &str, max_chars: usize) -> String {
    let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    preview(&words.filter(|word| !word.is_empty()).take(max_chars).join(" "), max_chars)
}
