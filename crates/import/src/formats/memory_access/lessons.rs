//! Insights and chunks, with their subjects and knowledge bases.

use std::collections::{HashMap, HashSet};

use itertools::Itertools as _;
use scrubjay_core::{
    Digest, Error, Result,
    graph::{
        Statements,
        subjects::{Connection, Subject},
    },
    limits,
};
use scrubjay_proto::v1::{
    CreateKnowledgeBaseRequest, Details, Facets, Kind, Link, Memory, Relation, Source, SourceType,
    Visibility, import_row::Item,
};
use serde::Deserialize;

use super::{FORMAT, read_time};
use crate::{
    sink::{Sink, plain_memory},
    sqlite::Database,
};

/// An insight or a chunk. Its lists are JSON.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Lesson {
    id: String,
    kb_id: String,
    text: String,
    normalized_text: String,
    frame: String,
    domains: String,
    entities: String,
    problems: String,
    resolutions: String,
    contexts: String,
    confidence: Option<f64>,
    #[serde(alias = "source_url")]
    source: String,
    created_at: String,
    updated_at: String,
}

/// A subject or a knowledge base.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    id: String,
    name: String,
    #[serde(alias = "source_type")]
    kind: String,
    description: String,
}

#[derive(Deserialize)]
struct Filing {
    #[serde(alias = "insight_id", alias = "kb_chunk_id")]
    lesson: String,
    subject_id: String,
}

#[derive(Deserialize)]
struct Edge {
    #[serde(alias = "from_subject_id", alias = "from_id", alias = "kb_chunk_id")]
    from: String,
    #[serde(alias = "to_subject_id", alias = "to_id", alias = "insight_id")]
    to: String,
    relation_type: String,
    weight: Option<f64>,
    #[serde(default)]
    created_at: String,
}

pub(super) fn read(database: &mut Database, sink: &mut Sink) -> Result<()> {
    let subject = |(_, Named { id, name, kind, .. })| (id, Subject::new(&name, &kind));
    let subjects: HashMap<_, _> = database.all("subjects")?.into_iter().map(subject).collect();
    let bases = read_bases(database, sink)?;
    let (mut implied, mut ids) = (HashSet::new(), HashSet::new());
    for (table, filings, kind) in [
        ("insights", "insight_subjects", Kind::Insight),
        ("kb_chunks", "kb_chunk_subjects", Kind::Chunk),
    ] {
        let filed =
            |(_, each): (_, Filing)| Some((each.lesson, subjects.get(&each.subject_id)?.clone()));
        let mut filed = database.all(filings)?.into_iter().filter_map(filed).into_group_map();
        database.rows(table, |place, lesson: Result<Lesson>| {
            let memory = lesson.and_then(|lesson| {
                let base = bases.get(&lesson.kb_id).cloned();
                let base = base.or((kind == Kind::Insight).then(String::new));
                let base = base.ok_or_else(|| Error::invalid("its knowledge base is gone"))?;
                let stated = Statements::about(
                    filed.remove(&lesson.id).into_iter().flatten().chain(lesson.subjects()?),
                );
                implied.extend(stated.connections());
                ids.insert(lesson.id.clone());
                Ok(stating(lesson.into_memory(kind, base)?, stated))
            });
            sink.memory(place, memory)
        })?;
    }
    // Most relations follow from the subjects of a lesson, and need no memory of their own.
    for (place, edge) in database.all::<Edge>("subject_relations")? {
        let Some((from, to)) =
            subjects.get(&edge.from).cloned().zip(subjects.get(&edge.to).cloned())
        else {
            continue;
        };
        let connection = Connection { from, relation: edge.relation_type, to };
        if !implied.contains(&connection) {
            let (content, stated) = connection.stated();
            let memory = read_time(&edge.created_at)
                .map(|recorded_at| Memory { recorded_at, ..plain_memory(content) });
            sink.memory(place, memory.map(|memory| stating(memory, stated)))?;
        }
    }
    for table in ["insight_relations", "kb_insight_relations"] {
        database.rows(table, |place, edge: Result<Edge>| match edge {
            Ok(edge)
                if edge.relation_type == "shared_subject"
                    || !(ids.contains(&edge.from) && ids.contains(&edge.to)) =>
            {
                Ok(())
            }
            edge => sink.item(place, edge.and_then(Edge::into_link).map(Item::Link)),
        })?;
    }
    Ok(())
}

/// Returns each base's name by its id.
fn read_bases(database: &mut Database, sink: &mut Sink) -> Result<HashMap<String, String>> {
    let mut names = HashMap::new();
    for (place, Named { id, name, kind, description }) in database.all("knowledge_bases")? {
        let name = name.replace('/', "-");
        let source_type =
            SourceType::from_str_name(&format!("SOURCE_TYPE_{}", kind.to_uppercase()));
        let base = CreateKnowledgeBaseRequest {
            name: name.clone(),
            description,
            source_type: source_type.unwrap_or_default().into(),
            visibility: if sink.options.shared { Visibility::Shared } else { Visibility::Private }
                .into(),
            project: sink.options.project.iter().join(""),
        };
        sink.besides.bases.push((place, base));
        names.insert(id, name);
    }
    Ok(names)
}

impl Lesson {
    fn subjects(&self) -> Result<Vec<Subject>> {
        let lists = [
            ("domain", &self.domains),
            ("entity", &self.entities),
            ("problem", &self.problems),
            ("resolution", &self.resolutions),
            ("context", &self.contexts),
        ];
        let typed = |(r#type, json): (&str, &String)| {
            Ok(list(json)?.iter().map(|name| Subject::new(name, r#type)).collect_vec())
        };
        lists.into_iter().map(typed).flatten_ok().collect()
    }

    fn into_memory(self, kind: Kind, knowledge_base: String) -> Result<Memory> {
        let tags = list(&self.domains)?;
        let concepts = tags
            .iter()
            .map(|domain| domain.trim().to_lowercase())
            .unique()
            .take(limits::CONCEPTS)
            .collect();
        let is_rewritten =
            !self.normalized_text.trim().is_empty() && self.normalized_text != self.text;
        let (content, original) = if is_rewritten {
            (self.normalized_text, self.text)
        } else {
            (self.text, String::new())
        };
        let thread =
            (kind == Kind::Chunk).then(|| Digest::of([&knowledge_base, &self.source]).to_string());
        Ok(Memory {
            kind: kind.into(),
            tags,
            thread: thread.unwrap_or_default(),
            facets: Some(Facets {
                frame: self.frame,
                concepts,
                knowledge_base,
                ..Facets::default()
            }),
            details: Some(Details { original, ..Details::default() }),
            // It was never checked there.
            confidence: self.confidence.unwrap_or(1.0).clamp(0.0, 1.0),
            source: Some(Source {
                client: FORMAT.name.to_owned(),
                uri: self.source,
                former_id: self.id,
                ..Source::default()
            }),
            recorded_at: read_time(&self.created_at)?,
            updated_at: read_time(&self.updated_at)?,
            ..plain_memory(content)
        })
    }
}

impl Edge {
    fn into_link(self) -> Result<Link> {
        let relation =
            Relation::from_str_name(&format!("RELATION_{}", self.relation_type.to_uppercase()));
        Ok(Link {
            source_id: self.from,
            target_id: self.to,
            relation: relation.unwrap_or(Relation::RelatesTo).into(),
            strength: self.weight.unwrap_or(1.0).clamp(0.0, 1.0),
            created_at: read_time(&self.created_at)?,
            ..Link::default()
        })
    }
}

fn stating(memory: Memory, Statements { entities, facts }: Statements) -> Memory {
    Memory {
        entities: entities.into_iter().map(Into::into).collect(),
        facts: facts.into_iter().map(Into::into).collect(),
        ..memory
    }
}

fn list(json: &str) -> Result<Vec<String>> {
    if json.trim().is_empty() {
        return Ok(Vec::new());
    }
    serde_json::from_str(json).map_err(|_| Error::invalid("a list of its subjects is not JSON"))
}
