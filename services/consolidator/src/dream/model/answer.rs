//! Reading the model's reply. It chooses words, and sources among what it was shown, but never a
//! name, an owner or a place.

use foldhash::HashSet;
use itertools::Itertools as _;
use scrubjay_core::{
    Error, Memory, Result,
    graph::EntityKey,
    language_model::read_answer,
    limits,
    text::{preview, words},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::SHOWN_CHARS;
use crate::dream::reflection::{Reflection, one_line};

const MOST_REFLECTIONS: usize = 3;
const TITLE_CHARS: usize = 200;
const CATEGORY_CHARS: usize = 40;
/// So many words in a row are a quotation, whether or not the model cites their memory.
const QUOTATION_WORDS: usize = 6;

#[derive(Deserialize)]
struct Answer {
    /// Read one by one, so that a malformed one does not cost the rest.
    reflections: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answered {
    title: String,
    category: String,
    synthesis: String,
    suggestion: String,
    sources: Vec<i64>,
    topics: Vec<String>,
    people: Vec<String>,
    associations: Vec<Association>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Association {
    person: String,
    topic: String,
}

pub(super) fn read(reply: &str, shown: &[Memory]) -> Result<Vec<Reflection>> {
    let Answer { reflections } = read_answer(reply)
        .ok_or_else(|| Error::invalid("the model's reply is not a list of reflections"))?;
    let read = |value: &Value| Answered::deserialize(value).ok()?.grounded(shown);
    let grounded = reflections.iter().filter_map(read).unique_by(|it| it.synthesis.clone());
    let grounded = grounded.take(MOST_REFLECTIONS).collect_vec();
    if grounded.is_empty() && !reflections.is_empty() {
        return Err(Error::invalid("none of the model's reflections cites a memory"));
    }
    Ok(grounded)
}

impl Answered {
    /// Nothing unless it cites a memory that was shown. Names that its sources lack are left out.
    fn grounded(self, shown: &[Memory]) -> Option<Reflection> {
        let synthesis = preview(self.synthesis.replace('\0', "").trim(), limits::NOTE_CHARS);
        let suggestion = one_line(&self.suggestion, limits::NOTE_CHARS - 1);
        let title = first_of([&self.title, &synthesis], TITLE_CHARS);
        let is_cited = |number: i64| self.sources.contains(&number);
        if synthesis.is_empty() || !(1..).take(shown.len()).any(is_cited) {
            return None;
        }
        let said = phrases(&format!("{title}\n{synthesis}\n{suggestion}"));
        let is_quoted = |Memory { body, .. }: &Memory| {
            let texts = [&body.title, &body.content, &body.details.rationale];
            texts.iter().any(|text| !phrases(&preview(text, SHOWN_CHARS)).is_disjoint(&said))
        };
        let sources = shown.iter().zip(1..).filter(|&(it, at)| is_cited(at) || is_quoted(it));
        let known = Reflection::on(sources.map(|(memory, _)| memory.clone()).collect());
        let associations = self.associations.iter().filter_map(|Association { person, topic }| {
            Some([spelt(&known.people, person)?, spelt(&known.topics, topic)?])
        });
        let associations = associations.collect_vec();
        let among = |known: &[String], given: &[String], end: usize| {
            let given = given.iter().chain(associations.iter().map(|pair| &pair[end]));
            given.filter_map(|name| spelt(known, name)).unique().collect_vec()
        };
        Some(Reflection {
            title,
            category: first_of([&self.category, "synthesis"], CATEGORY_CHARS).to_lowercase(),
            synthesis,
            suggestion,
            people: among(&known.people, &self.people, 0),
            topics: among(&known.topics, &self.topics, 1),
            associations,
            sources: known.sources,
        })
    }
}

/// The first that is not blank, on one line.
fn first_of(texts: [&str; 2], max_chars: usize) -> String {
    let mut lines = texts.into_iter().map(|text| one_line(text, max_chars));
    lines.find(|line| !line.is_empty()).unwrap_or_default()
}

fn spelt(known: &[String], name: &str) -> Option<String> {
    known.iter().find(|each| EntityKey::of(each) == EntityKey::of(name)).cloned()
}

fn phrases(text: &str) -> HashSet<String> {
    let words = words(text).map(|word| word.folded()).collect_vec();
    words.windows(QUOTATION_WORDS).map(|phrase| phrase.join(" ")).collect()
}

/// In the plain form that every provider takes: no references, and every property required.
pub(super) fn schema() -> Value {
    let object = |properties: Value| {
        let required = properties.as_object().map(|all| all.keys().cloned().collect_vec());
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
    };
    let list = |items: &Value| json!({"type": "array", "items": items});
    let text = json!({"type": "string"});
    let reflection = object(json!({
        "title": text,
        "category": text,
        "synthesis": text,
        "suggestion": text,
        "sources": list(&json!({"type": "integer"})),
        "topics": list(&text),
        "people": list(&text),
        "associations": list(&object(json!({"person": text, "topic": text}))),
    }));
    object(json!({"reflections": list(&reflection)}))
}
