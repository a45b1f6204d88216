//! A memory's classifications, and the labels that filters find them by.

use serde::{Deserialize, Serialize};

use crate::{Result, limits};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Facets {
    pub category: String,
    pub domain: String,
    pub memory_type: String,
    pub frame: String,
    pub topic_type: String,
    pub observation: String,
    pub concepts: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub knowledge_base: String,
}

/// Something that a filter can ask about, besides tags.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Facet {
    Category,
    Domain,
    MemoryType,
    Frame,
    TopicType,
    Observation,
    Concepts,
    KnowledgeBase,
    /// [`Facet::GLOBAL`] or [`Facet::PROJECT`].
    Scope,
}

impl Facet {
    pub const GLOBAL: &str = "global";
    pub const PROJECT: &str = "project";

    /// Stored and searched like a tag. No tag can hold the tab.
    pub fn label(self, value: &str) -> String {
        format!("{self}\t{value}")
    }
}

impl Facets {
    /// Each value that is set. The category is given even when empty, so that its lack can be found.
    pub fn values(&self) -> impl Iterator<Item = (Facet, &str)> {
        let Self {
            category,
            domain,
            memory_type,
            frame,
            topic_type,
            observation,
            concepts,
            knowledge_base,
        } = self;
        [
            (Facet::Category, category),
            (Facet::Domain, domain),
            (Facet::MemoryType, memory_type),
            (Facet::Frame, frame),
            (Facet::TopicType, topic_type),
            (Facet::Observation, observation),
            (Facet::KnowledgeBase, knowledge_base),
        ]
        .into_iter()
        .chain(concepts.iter().map(|concept| (Facet::Concepts, concept)))
        .filter(|(facet, value)| *facet == Facet::Category || !value.is_empty())
        .map(|(facet, value)| (facet, value.as_str()))
    }

    /// These, with each that `newer` sets in its place.
    #[must_use]
    pub fn overlaid_with(&self, newer: &Self) -> Self {
        fn pick<T: Clone + Default + PartialEq>(older: &T, newer: &T) -> T {
            (if *newer == T::default() { older } else { newer }).clone()
        }
        Self {
            category: pick(&self.category, &newer.category),
            domain: pick(&self.domain, &newer.domain),
            memory_type: pick(&self.memory_type, &newer.memory_type),
            frame: pick(&self.frame, &newer.frame),
            topic_type: pick(&self.topic_type, &newer.topic_type),
            observation: pick(&self.observation, &newer.observation),
            concepts: pick(&self.concepts, &newer.concepts),
            knowledge_base: pick(&self.knowledge_base, &newer.knowledge_base),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        limits::check("facets.concepts", self.concepts.len(), limits::CONCEPTS, "entries")?;
        self.values()
            .try_for_each(|(facet, value)| limits::check_label(&format!("facets.{facet}"), value))
    }
}
