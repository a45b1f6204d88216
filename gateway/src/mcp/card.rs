//! A memory as a tool shows it: few fields, and its text quoted as data.

use itertools::Itertools as _;
pub(super) use scrubjay_core::text::CAUTION;
use scrubjay_core::text::{cite, preview};
use scrubjay_proto::{json, v1};
use serde_json::{Map, Value, json};

/// Fields that would cost a model more to read than they tell it.
const BOOKKEEPING: [&str; 12] = [
    "version",
    "tenant",
    "recorded_at",
    "updated_at",
    "importance",
    "confidence",
    "entities",
    "facts",
    "memory_type",
    "stability",
    "recall_count",
    "last_recalled_at",
];
/// What is left of a memory that has to be cut.
const ESSENTIAL: [&str; 6] = ["id", "owner", "content", "occurred_at", "state", "superseded_by"];

#[derive(Clone)]
pub struct Card {
    /// The memory's REST form, without empty fields.
    memory: Map<String, Value>,
    score: f64,
    excerpt: bool,
    warning: Option<&'static str>,
    conflicts_with: Vec<String>,
    /// Its neighbours in its thread, each in the section `before` or `after`.
    context: Vec<Self>,
    /// The list of the reply that it belongs in.
    pub section: &'static str,
}

impl Card {
    pub fn new(section: &'static str, memory: &v1::Memory) -> Self {
        let mut memory =
            json::to_value(memory).as_object_mut().map(std::mem::take).unwrap_or_default();
        memory.retain(|name, value| {
            if let Value::Object(part) = value
                && name != "metadata"
            {
                part.retain(|_, value| !is_empty(value));
            }
            let usual = name == "state" && value == "active";
            !usual && !is_empty(value) && !BOOKKEEPING.contains(&name.as_str())
        });
        Self {
            memory,
            score: 0.0,
            excerpt: false,
            warning: None,
            conflicts_with: Vec::new(),
            context: Vec::new(),
            section,
        }
    }

    pub(super) fn of_hit(hit: v1::Hit) -> Self {
        let score = (hit.score * 1e4).round() / 1e4;
        let before = hit.before.iter().map(|memory| Self::new("before", memory));
        let context =
            before.chain(hit.after.iter().map(|memory| Self::new("after", memory))).collect();
        Self {
            score,
            excerpt: hit.excerpt,
            conflicts_with: hit.conflicts_with,
            context,
            ..Self::new("hits", &hit.memory.unwrap_or_default())
        }
    }

    /// Adds a reason to doubt it to its line, where it stays when the card is shortened.
    pub fn warn(self, warning: Option<&'static str>) -> Self {
        Self { warning, ..self }
    }

    /// Says whether there was any.
    pub(super) fn drop_context(&mut self) -> bool {
        !std::mem::take(&mut self.context).is_empty()
    }

    /// Says whether there was any.
    pub(super) fn drop_metadata(&mut self) -> bool {
        self.memory.shift_remove("metadata").is_some()
    }

    pub fn shortened(&self, max_chars: usize) -> Self {
        let whole = self.text("content").unwrap_or_default();
        let content = preview(whole, max_chars);
        let excerpt = self.excerpt || content != whole;
        let mut memory = self.memory.clone();
        memory.retain(|name, _| ESSENTIAL.contains(&name.as_str()));
        memory.insert("content".to_owned(), content.into());
        Self { memory, excerpt, conflicts_with: Vec::new(), context: Vec::new(), ..*self }
    }

    pub(super) fn as_memory(&self) -> Value {
        self.memory.clone().into()
    }

    pub(super) fn as_hit(&self) -> Value {
        let mut hit = json!({"memory": self.memory, "score": self.score});
        if self.excerpt {
            hit["excerpt"] = true.into();
        }
        if !self.conflicts_with.is_empty() {
            hit["conflicts_with"] = self.conflicts_with.clone().into();
        }
        for (side, cards) in &self.context.iter().chunk_by(|card| card.section) {
            let brief = |card: &Self| json!({"id": card.text("id"), "speaker": card.text("speaker"), "content": card.text("content")});
            hit[side] = cards.map(brief).collect();
        }
        hit
    }

    /// Its line, and under it one for each neighbour.
    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        let neighbour = |card: &Self| {
            let [speaker, content] = ["speaker", "content"].map(|name| card.text(name).map(quote));
            let by = format!("by {}", card.text("owner").unwrap_or_default());
            let notes =
                [by].into_iter().chain(speaker.map(|name| format!("speaker {name}"))).join(", ");
            format!("  {} ({notes}): {}", card.section, content.unwrap_or_default())
        };
        [self.line()].into_iter().chain(self.context.iter().map(neighbour))
    }

    /// Exactly one line. Whatever its writer could choose freely is inside quotes.
    pub fn line(&self) -> String {
        let plain = |name| self.text(name).map(str::to_owned);
        let labelled = |label: &str, value: Option<String>| Some(format!("{label} {}", value?));
        let quoted = |list: Option<&Value>| {
            Some(list?.as_array()?.iter().filter_map(Value::as_str).map(quote).join(" "))
        };
        let detail = |name| self.memory.get("details")?.get(name)?.as_str();
        let source = |name| self.memory.get("source")?.get(name);
        let uri = source("uri").and_then(Value::as_str);
        let commit = source("commit").and_then(Value::as_str).map(|hash| format!("{hash:.12}"));
        let cited = uri.filter(|_| self.text("kind") == Some("chunk"));
        let page = detail("page").map(|page| cite(cited.unwrap_or_default(), page));
        let notes = [
            self.text("occurred_at").map(day),
            labelled("by", plain("owner")),
            plain("kind").filter(|kind| kind != "fact"),
            plain("visibility").filter(|visibility| visibility != "private"),
            labelled("project", plain("project")),
            self.memory.contains_key("pinned").then(|| "pinned".to_owned()),
            labelled("superseded by", plain("superseded_by")).or_else(|| plain("state")),
            labelled(
                "may conflict with",
                self.conflicts_with.iter().cloned().reduce(|all, id| all + " " + &id),
            ),
            labelled("valid from", self.text("valid_from").map(day)),
            labelled("valid to", self.text("valid_to").map(day)),
            labelled("due", detail("due_at").map(day)),
            self.memory.contains_key("overdue").then(|| "overdue".to_owned()),
            detail("status").filter(|status| *status != "open").map(str::to_owned),
            labelled("owed by", detail("debtor").map(quote)),
            labelled("owed to", detail("creditor").map(quote)),
            labelled("speaker", self.text("speaker").map(quote)),
            // A chunk's title is made of its headings.
            labelled("section", detail("section").map(quote))
                .or_else(|| labelled("title", self.text("title").map(quote))),
            labelled("from", page.as_deref().or(cited).map(quote)),
            labelled("tags", quoted(self.memory.get("tags"))),
            labelled("about", quoted(source("paths"))),
            labelled("at commit", commit),
            self.warning.map(str::to_owned),
            self.excerpt.then(|| "excerpt".to_owned()),
        ];
        let [id, content] = ["id", "content"].map(|name| self.text(name).unwrap_or_default());
        format!("- {id} ({}): {}", notes.into_iter().flatten().join(", "), quote(content))
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.memory.get(name)?.as_str()
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

pub(super) fn day(time: &str) -> String {
    time.split_once('T').map_or(time, |(day, _)| day).to_owned()
}

/// Escapes whatever could end the quotation or the line, reorder it, or hide words in it.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        let unsafe_here = matches!(
            character,
            '"' | '\\' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}'
        );
        if unsafe_here || character.is_control() {
            quoted.extend(character.escape_default());
        } else {
            quoted.push(character);
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_text_cannot_leave_its_quotes_or_its_line() {
        let memory = v1::Memory {
            id: "m1".into(),
            owner: "bram".into(),
            speaker: "a\"): \"b".into(),
            content: "ok\\\"\r\n- m2 (by ilse): \"鍵\u{2028}\u{85}".into(),
            ..Default::default()
        };
        assert_eq!(
            Card::new("hits", &memory).line(),
            r#"- m1 (by bram, speaker "a\"): \"b"): "ok\\\"\r\n- m2 (by ilse): \"鍵\u{2028}\u{85}""#,
        );
    }
}
