//! Memories, worded for a person at a terminal.

pub(crate) mod graph;

use itertools::Itertools as _;
use jiff::tz::TimeZone;
use scrubjay_core::text::{cite, preview};
use scrubjay_proto::{
    json,
    v1::{Kind, Memory, State, Visibility},
};
use serde_json::Value;

/// How much of a memory a listing shows.
pub(crate) const OPENING_CHARS: usize = 300;
pub(crate) const WHOLE: usize = usize::MAX;

/// A line that identifies a memory, then up to `max_chars` of its text.
pub(crate) fn entry(memory: &Memory, remark: &str, max_chars: usize) -> String {
    let heading = [
        Some(memory.id.clone()),
        day(memory.occurred_at),
        Some(memory.owner.clone()),
        (memory.kind() != Kind::Fact).then(|| word(memory.kind())),
        (memory.visibility() == Visibility::Shared).then(|| word(memory.visibility())),
        (memory.state() != State::Active).then(|| word(memory.state())),
        standing(memory),
        memory.pinned.then(|| "pinned".to_owned()),
        (!memory.project.is_empty()).then(|| format!("project {}", memory.project)),
        Some(memory.tags.iter().map(|tag| format!("#{tag}")).join(" ")),
        Some(remark.to_owned()),
    ];
    let heading = heading.into_iter().flatten().filter(|part| !part.is_empty()).join("  ");
    let content = preview(&memory.content, max_chars);
    // The indent keeps a memory's text from passing for another memory's heading.
    let citation = citation(memory).unwrap_or_default();
    let title = Some(&memory.title).filter(|title| !content.starts_with(*title));
    let text = title.into_iter().chain([&content, &citation]).flat_map(|part| part.lines());
    let text = text.map(|line| format!("    {line}"));
    format!("{heading}\n{}", text.format("\n"))
}

/// How a commitment stands, who owes it to whom, and when it is due.
fn standing(memory: &Memory) -> Option<String> {
    let details = memory.details.as_ref().filter(|_| memory.kind() == Kind::Commitment)?;
    let party = |label, name: &str| (!name.is_empty()).then(|| format!("{label} {name}"));
    let parts = [
        Some(if memory.overdue { "overdue".to_owned() } else { word(details.status()) }),
        party("by", &details.debtor),
        party("to", &details.creditor),
        details
            .due_at
            .and_then(|due_at| jiff::Timestamp::from_second(due_at.seconds).ok())
            .map(|due_at| format!("due {}", TimeZone::system().to_datetime(due_at).date())),
    ];
    Some(parts.into_iter().flatten().join("  "))
}

/// The page and section that a chunk was taken from.
fn citation(memory: &Memory) -> Option<String> {
    let details = memory.details.as_ref().filter(|_| memory.kind() == Kind::Chunk)?;
    let page = cite(memory.source.as_ref().map_or("", |source| &source.uri), &details.page);
    let place = [&page, &details.section].into_iter().filter(|part| !part.is_empty()).join(": ");
    (!place.is_empty()).then(|| format!("(from {place})"))
}

pub(crate) fn day(time: Option<prost_types::Timestamp>) -> Option<String> {
    Some(jiff::Timestamp::new(time?.seconds, 0).ok()?.strftime("%F").to_string())
}

/// One line for each item, or `otherwise` if there are none.
pub(crate) fn lines<Item>(items: &[Item], line: fn(&Item) -> String, otherwise: &str) -> String {
    if items.is_empty() { otherwise.to_owned() } else { items.iter().map(line).join("\n") }
}

/// Entries with a blank line between them, or `otherwise` if there are none.
pub(crate) fn entries(entries: impl IntoIterator<Item = String>, otherwise: &str) -> String {
    let joined = entries.into_iter().join("\n\n");
    if joined.is_empty() { otherwise.to_owned() } else { joined }
}

pub(crate) fn openings(memories: &[Memory], otherwise: &str) -> String {
    entries(memories.iter().map(|memory| entry(memory, "", OPENING_CHARS)), otherwise)
}

/// Every field that has a value, under its name in the API, and then the text.
pub(crate) fn in_full(memory: &Memory) -> String {
    let mut rows = Vec::new();
    add_rows("", &json::to_value(memory), &mut rows);
    rows.retain(|(name, _)| name != "content");
    format!("{}\n\n{}", table(&rows), memory.content.lines().format("\n"))
}

fn add_rows(name: &str, value: &Value, rows: &mut Vec<(String, String)>) {
    let text = match value {
        Value::Null | Value::Bool(false) => return,
        Value::Object(fields) => {
            let dot = if name.is_empty() { "" } else { "." };
            for (field, value) in fields {
                add_rows(&format!("{name}{dot}{field}"), value, rows);
            }
            return;
        }
        Value::Array(items) => items.iter().map(json::as_text).join(", "),
        _ => json::as_text(value),
    };
    if !text.is_empty() {
        rows.push((name.to_owned(), text));
    }
}

/// Names and values in two columns, one line each.
pub(crate) fn table(rows: &[(impl AsRef<str>, String)]) -> String {
    let width = rows.iter().map(|(name, _)| name.as_ref().chars().count()).max().unwrap_or(0);
    let lines = rows.iter().map(|(name, value)| format!("{:width$}  {value}", name.as_ref()));
    lines.map(|line| line.replace('\n', "\\n")).join("\n")
}

pub(crate) fn memory_count(count: i32) -> String {
    format!("{count} {}", if count == 1 { "memory" } else { "memories" })
}

/// An enumeration's value as REST spells it.
pub(crate) fn word(value: impl std::fmt::Debug) -> String {
    let name = format!("{value:?}");
    let with_break = |(at, letter): (usize, char)| {
        (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_lowercase())
    };
    name.char_indices().flat_map(with_break).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_pass_for_a_heading() {
        let memory = Memory {
            id: "m1".into(),
            owner: "ilse".into(),
            kind: Kind::Decision.into(),
            state: State::Active.into(),
            tags: vec!["kiln".into()],
            content: "Fire on Monday\r\nm2  bram".into(),
            ..Memory::default()
        };
        let expected = "m1  ilse  decision  #kiln\n    Fire on Monday\n    m2  bram";
        assert_eq!(entry(&memory, "", WHOLE), expected);
    }
}
