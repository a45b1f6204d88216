//! Reading a model's reply. Each fact is held to the schema by itself, so one bad fact costs no other.

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Category, Error, Facets, Kind, Memory, Result, Source,
    language_model::{Completion, FAILED, after_thinking},
    limits,
};
use scrubjay_proto::{
    convert::read_statements,
    v1::{StatedEntity, StatedFact},
};
use serde_json::Value;

use super::{
    answer::{AnsweredFact, AnsweredRelation},
    known::Known,
    order::Placement,
    window::Window,
};
use crate::pairs::Finding;

/// Anything shorter is a fragment, and no loss.
const SHORTEST_FACT: usize = 10;
/// Anything longer is a copy of the conversation or of a log.
const LONGEST_FACT: usize = 2_000;
const MOST_FACTS: usize = 200;
/// How many places are tried as the start, or the last whole fact, of a reply that is not plain JSON.
const ATTEMPTS: usize = 64;

pub(super) struct Reply {
    pub(super) facts: Vec<Extracted>,
    /// Why each item was left out. None quotes the reply.
    pub(super) rejections: Vec<String>,
}

pub(super) struct Extracted {
    pub(super) body: Body,
    /// How the model says that it stands to known facts.
    pub(super) findings: Vec<(Finding, Memory)>,
}

impl Reply {
    /// Fails if nothing in the reply can be used, since another try may do better.
    pub(super) fn read(
        completion: &Completion,
        window: &Window,
        known: &Known,
        placement: Placement,
    ) -> Result<Self> {
        let unusable =
            |cause: &str| Error::invalid(format!("the model's reply {cause}")).because(FAILED);
        let cut = "was cut off at the limit of tokens";
        let items = items(completion).ok_or_else(|| {
            unusable(if completion.was_cut { cut } else { "is not JSON with a list of facts" })
        })?;
        let read = |(item, number): (Value, usize)| {
            let fact = if number > MOST_FACTS {
                Err(Error::invalid("it is past the limit"))
            } else {
                answered(item)
            };
            let fact = fact.and_then(|fact| fact.extracted(window, known, placement));
            fact.map_err(|error| format!("fact {number}: {error}"))
        };
        let (facts, mut rejections): (Vec<_>, Vec<_>) =
            items.into_iter().zip(1..).map(read).filter_map(Result::transpose).partition_result();
        rejections.extend(completion.was_cut.then(|| format!("the reply {cut}")));
        match rejections.first().filter(|_| facts.is_empty()) {
            Some(first) => Err(unusable(&format!("has no fact that can be used ({first})"))),
            None => Ok(Self { facts, rejections }),
        }
    }
}

/// The list of facts, also from behind a code fence or a model's thinking, or up to where it was cut.
fn items(Completion { text, was_cut, .. }: &Completion) -> Option<Vec<Value>> {
    let text = after_thinking(text);
    let list =
        |json: &str| match serde_json::Deserializer::from_str(json).into_iter().next()?.ok()? {
            Value::Object(mut answer) => serde_json::from_value(answer.remove("facts")?).ok(),
            // A list within prose, such as "[1]", is no answer.
            Value::Array(items) if json.len() == text.len() => Some(items),
            _ => None,
        };
    let starts = || text.match_indices(['{', '[']).map(|(at, _)| at).take(ATTEMPTS);
    starts().find_map(|start| list(&text[start..])).or_else(|| {
        let start = text.find('{').filter(|_| *was_cut)?;
        let ends = text.rmatch_indices('}').map(|(at, _)| at).take_while(|&end| end > start);
        ends.take(ATTEMPTS).find_map(|end| list(&format!("{}]}}", &text[start..=end])))
    })
}

/// The prompt counts from 1.
fn numbered<Item>(items: &[Item], number: i64) -> Option<&Item> {
    items.get(usize::try_from(number).ok()?.checked_sub(1)?)
}

fn answered(item: Value) -> Result<AnsweredFact> {
    match item {
        Value::String(content) => Ok(AnsweredFact { content, ..AnsweredFact::default() }),
        Value::Object(mut fields) => {
            fields.retain(|_, value| !value.is_null());
            // The parser's own message would quote the reply.
            serde_json::from_value(fields.into())
                .map_err(|_| Error::invalid("a field has the wrong type"))
        }
        _ => Err(Error::invalid("it is not an object")),
    }
}

impl AnsweredFact {
    fn extracted(
        self,
        window: &Window,
        known: &Known,
        placement: Placement,
    ) -> Result<Option<Extracted>> {
        let content = self.content.trim();
        match content.chars().count() {
            0 => return Err(Error::invalid("it has no text")),
            length if length > LONGEST_FACT => {
                return Err(Error::invalid(format!("its text has {length} characters")));
            }
            length if length < SHORTEST_FACT => return Ok(None),
            _ => {}
        }
        let category = Some(self.category.trim().to_lowercase()).filter(|name| !name.is_empty());
        let category: Option<Category> = category
            .map(|name| name.parse())
            .transpose()
            .map_err(|_| Error::invalid("its category is unknown"))?;

        let line = numbered(&window.lines, self.line);
        let source = &line.unwrap_or(window.last()).source;
        let derived_from = match line {
            Some(line) => vec![line.source.id],
            None => window.sources().map(|source| source.id).take(limits::REFERENCES).collect(),
        };
        let is_filled = |texts: &[&String]| texts.iter().all(|text| !text.trim().is_empty());
        let entities =
            self.entities.into_iter().filter(|each| is_filled(&[&each.name])).map(|mut each| {
                each.aliases.retain(|alias| is_filled(&[alias]));
                StatedEntity { name: each.name, r#type: each.r#type, aliases: each.aliases }
            });
        let relations = self
            .relations
            .into_iter()
            .filter(|each| is_filled(&[&each.subject, &each.relation, &each.object]));
        let relations = relations.map(|AnsweredRelation { subject, relation, object }| {
            StatedFact { subject, relation, object, ..StatedFact::default() }
        });
        let mut body = Body {
            kind: if category == Some(Category::Decision) { Kind::Decision } else { Kind::Fact },
            facets: Facets {
                category: category.map(|category| category.to_string()).unwrap_or_default(),
                domain: source.body.facets.domain.clone(),
                ..Facets::default()
            },
            tags: source.body.tags.clone(),
            metadata: source.body.metadata.clone(),
            expires_at: source.body.expires_at,
            source: Source { derived_from, ..source.body.source.clone() },
            stated: read_statements(entities.collect(), relations.collect())?,
            ..Body::new(content, source.body.occurred_at)
        };
        placement.place(&mut body, &source.body, category);
        body.validate()?;

        let cited = [(Finding::Replaces, self.replaces), (Finding::Conflicts, self.contradicts)];
        let numbers = cited.into_iter().flat_map(|(finding, numbers)| {
            numbers.into_iter().map(move |number| (finding, number))
        });
        let offered = |(finding, number): (Finding, i64)| {
            Some((finding, numbered(&known.facts, number)?.clone()))
        };
        Ok(Some(Extracted {
            body,
            findings: numbers.unique_by(|&(_, number)| number).filter_map(offered).collect(),
        }))
    }
}
