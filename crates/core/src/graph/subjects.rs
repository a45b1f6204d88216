//! Subjects: entities with a type that says what part they play, and the relations between them.

use itertools::Itertools as _;

use super::{Entity, EntityKey, Fact, Statements};
use crate::limits;

/// The types that say where a lesson holds.
pub const PLACES: [&str; 2] = ["repo", "project"];
/// The types that say on what occasion it was learned.
pub const OCCASIONS: [&str; 3] = ["pr", "person", "task"];

/// The relation that holds between any two subjects of one memory, by their types.
const IMPLIED: [(&str, &str, &str); 13] = [
    ("context", "frames", "problem"),
    ("context", "applies_to", "domain"),
    ("context", "involves", "entity"),
    ("domain", "scopes", "entity"),
    ("entity", "has_problem", "problem"),
    ("problem", "solved_by", "resolution"),
    ("resolution", "applies_to", "entity"),
    ("resolution", "implemented_in", "pr"),
    ("repo", "contains", "project"),
    ("project", "contains", "task"),
    ("task", "produces", "pr"),
    ("person", "authors", "pr"),
    ("person", "works_on", "project"),
];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Subject {
    pub name: String,
    pub r#type: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Connection {
    pub from: Subject,
    pub relation: String,
    pub to: Subject,
}

impl Subject {
    /// On one line, in lower case, and no longer than a name may be.
    pub fn new(name: &str, r#type: &str) -> Self {
        let name = name.replace(char::is_control, " ").split_whitespace().join(" ").to_lowercase();
        Self {
            name: name.chars().take(limits::LABEL_CHARS).collect(),
            r#type: r#type.trim().to_lowercase(),
        }
    }

    /// The empty type stands for any.
    pub fn is(&self, key: &EntityKey, r#type: &str) -> bool {
        EntityKey::of(&self.name) == *key && (r#type.is_empty() || self.r#type == r#type)
    }
}

impl Connection {
    /// A sentence, and the statements, of a memory that says just this.
    pub fn stated(&self) -> (String, Statements) {
        let Self { from, relation, to } = self;
        let verb = relation.replace('_', " ");
        let sentence =
            format!("The {} {} {verb} the {} {}", from.r#type, from.name, to.r#type, to.name);
        let facts = vec![Fact::new(&from.name, relation, &to.name)];
        (sentence, Statements { facts, ..Statements::about([from.clone(), to.clone()]) })
    }
}

impl Statements {
    /// Each subject once, as far as there is room.
    pub fn about(subjects: impl IntoIterator<Item = Subject>) -> Self {
        let subjects = subjects.into_iter().filter(|subject| !subject.name.is_empty()).unique();
        let entities =
            subjects.take(limits::STATEMENTS).map(|each| Entity::new(&each.name, &each.r#type));
        Self { entities: entities.collect(), facts: Vec::new() }
    }

    pub fn subjects(&self) -> Vec<Subject> {
        let typed = self.entities.iter().filter(|entity| !entity.r#type.is_empty());
        typed.map(|entity| Subject::new(&entity.name, &entity.r#type)).collect()
    }

    /// Whether both name a subject of one of these types, and not the same ones.
    pub fn differs_in(&self, other: &Self, types: &[&str]) -> bool {
        let (ours, theirs) = (self.subjects(), other.subjects());
        types.iter().any(|&r#type| {
            let [ours, theirs] = [&ours, &theirs].map(|all| {
                all.iter()
                    .filter(|each| each.r#type == r#type)
                    .map(|each| &each.name)
                    .sorted()
                    .collect_vec()
            });
            !ours.is_empty() && !theirs.is_empty() && ours != theirs
        })
    }

    /// Its facts between subjects or, if it states no fact, what their types imply.
    pub fn connections(&self) -> Vec<Connection> {
        let subjects = self.subjects();
        let connect = |from: &Subject, relation: &str, to: &Subject| Connection {
            from: from.clone(),
            relation: relation.to_owned(),
            to: to.clone(),
        };
        if !self.facts.is_empty() {
            let named = |name: &str| {
                let key = EntityKey::of(name);
                subjects.iter().filter(move |each| each.is(&key, ""))
            };
            let stated = |fact: &Fact| {
                Some(connect(
                    named(&fact.subject).next()?,
                    &fact.relation,
                    named(&fact.object).next_back()?,
                ))
            };
            return self.facts.iter().filter_map(stated).collect();
        }
        let of_type = |r#type| subjects.iter().filter(move |each| each.r#type == r#type);
        let implied = |(from, relation, to)| {
            of_type(from)
                .cartesian_product(of_type(to))
                .map(move |(from, to)| connect(from, relation, to))
        };
        IMPLIED.into_iter().flat_map(implied).collect()
    }
}
