//! Entities, facts and links.

mod link;
pub mod subjects;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::link::{Link, Relation, Tie};
use crate::{Error, Result, limits, text};

/// The entities that one memory names, and the facts that it states.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Statements {
    pub entities: Vec<Entity>,
    pub facts: Vec<Fact>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entity {
    pub name: String,
    pub r#type: String,
    pub aliases: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    pub subject: String,
    pub relation: String,
    pub object: String,
    /// Nothing where its memory's own times apply.
    pub valid_from: Option<Timestamp>,
    pub valid_to: Option<Timestamp>,
}

/// A name, less what varies between its spellings. Equal keys are one entity.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityKey(pub String);

impl EntityKey {
    pub fn of(name: &str) -> Self {
        let folded = text::fold(name);
        let words = Vec::from_iter(folded.split_whitespace());
        let words = words.strip_prefix(&["the"]).filter(|rest| !rest.is_empty()).unwrap_or(&words);
        // Folding can make a name many times longer.
        Self(words.join(" ").chars().take(limits::LABEL_CHARS).collect())
    }
}

impl Entity {
    /// The type of an entity about which nothing more is known.
    pub const THING: &str = "thing";
    pub const PERSON: &str = "person";
    pub const PROJECT: &str = "project";
    pub const TOPIC: &str = "topic";
    pub const DATE: &str = "date";

    pub fn new(name: &str, r#type: &str) -> Self {
        Self { name: name.to_owned(), r#type: r#type.to_owned(), aliases: Vec::new() }
    }

    pub fn key(&self) -> EntityKey {
        EntityKey::of(&self.name)
    }

    fn validate(&self) -> Result<()> {
        limits::check("aliases", self.aliases.len(), limits::ALIASES, "entries")?;
        limits::check_label("type", &self.r#type)?;
        self.aliases.iter().try_for_each(|alias| required("an alias", alias))?;
        required("name", &self.name)
    }
}

impl Fact {
    pub fn new(subject: &str, relation: &str, object: &str) -> Self {
        let [subject, relation, object] = [subject, relation, object].map(str::to_owned);
        Self { subject, relation, object, valid_from: None, valid_to: None }
    }

    /// Equal for two facts that say the same.
    pub fn key(&self) -> [EntityKey; 3] {
        [&self.subject, &self.relation.replace('_', " "), &self.object]
            .map(|part| EntityKey::of(part))
    }

    fn validate(&self) -> Result<()> {
        required("subject", &self.subject)?;
        required("relation", &self.relation)?;
        required("object", &self.object)?;
        crate::time::check_order(self.valid_from, self.valid_to)
    }
}

impl Statements {
    pub fn is_empty(&self) -> bool {
        self.entities.is_empty() && self.facts.is_empty()
    }

    /// Adds what is not there yet. An entity that is gains the other's aliases, and a type if it had none.
    pub fn absorb(&mut self, other: &Self) {
        let mut keys = Vec::from_iter(self.entities.iter().map(Entity::key));
        for entity in &other.entities {
            let key = entity.key();
            let Some(index) = keys.iter().position(|known| *known == key) else {
                keys.push(key);
                self.entities.push(entity.clone());
                continue;
            };
            let known = &mut self.entities[index];
            if known.r#type.is_empty() || known.r#type == Entity::THING {
                known.r#type.clone_from(&entity.r#type);
            }
            let new = entity.aliases.iter().filter(|alias| !known.aliases.contains(alias));
            known.aliases.extend(Vec::from_iter(new.cloned()));
        }
        for fact in &other.facts {
            if self.facts.iter().all(|known| known.key() != fact.key()) {
                self.facts.push(fact.clone());
            }
        }
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &String> {
        let names = self.entities.iter().flat_map(|each| each.aliases.iter().chain([&each.name]));
        names
            .chain(self.facts.iter().flat_map(|each| [&each.subject, &each.relation, &each.object]))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        limits::check("entities", self.entities.len(), limits::STATEMENTS, "entries")?;
        limits::check("facts", self.facts.len(), limits::STATEMENTS, "entries")?;
        for (index, entity) in self.entities.iter().enumerate() {
            entity.validate().map_err(|error| error.at(format_args!("entities[{index}]")))?;
        }
        for (index, fact) in self.facts.iter().enumerate() {
            fact.validate().map_err(|error| error.at(format_args!("facts[{index}]")))?;
        }
        Ok(())
    }
}

fn required(field: &str, label: &str) -> Result<()> {
    if label.trim().is_empty() {
        return Err(Error::invalid(format!("{field} is empty")));
    }
    limits::check_label(field, label)
}
