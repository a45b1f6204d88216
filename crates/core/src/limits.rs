//! The stated limits. `docs/api.md` lists them for users.

use std::collections::BTreeMap;

use crate::{Error, Result};

/// A request body on any protocol.
pub const REQUEST_BYTES: usize = 32 << 20;
/// A decoded value takes far more room than its text, so a request's values are counted first.
pub const REQUEST_VALUES: usize = 500_000;
/// Any list in a request, before the list's own limit is looked at.
pub const LIST_ITEMS: usize = 10_000;
pub const BATCH_MEMORIES: usize = 1_000;
pub const CONTENT_CHARS: usize = 200_000;
pub const TITLE_CHARS: usize = 500;
/// A rationale, a suggestion or a description.
pub const NOTE_CHARS: usize = 4_000;
/// A tenant, user or project.
pub const NAME_CHARS: usize = 100;
/// A tag, speaker, thread, facet, request id or other short value.
pub const LABEL_CHARS: usize = 200;
pub const URI_CHARS: usize = 4_000;
pub const TAGS: usize = 64;
pub const METADATA_ENTRIES: usize = 64;
pub const METADATA_CHARS: usize = 32_000;
/// Replaced memories, sources or attendees of one memory.
pub const REFERENCES: usize = 100;
/// Activity events that one memory is drawn from.
pub const SOURCE_EVENTS: usize = 1_000;
/// Files and folders that one memory cites.
pub const SOURCE_PATHS: usize = 32;
pub const CONCEPTS: usize = 16;
/// Entities, or facts, that a writer states with one memory.
pub const STATEMENTS: usize = 64;
pub const ALIASES: usize = 16;
pub const QUERY_CHARS: usize = 10_000;
pub const HITS: usize = 100;
/// Neighbours on each side of a hit.
pub const CONTEXT: usize = 5;
pub const PAGE_SIZE: usize = 1_000;
/// A page stops early at this much text, to stay under gRPC clients' default of 4 MB a message.
pub const PAGE_BYTES: usize = 2 << 20;
/// The least budget that holds a reply with no hits.
pub const MIN_TOKEN_BUDGET: usize = 50;
pub const TOKEN_BYTES: usize = 4_096;

/// Refuses `field` when it has more than `limit` of something.
pub fn check(field: &str, count: usize, limit: usize, unit: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    Err(exceeded(format!("{field} has {count} {unit}, and the limit is {limit}")))
}

/// The refusal, for a limit that has no count to name.
pub fn exceeded(message: String) -> Error {
    Error::invalid(message).because("limit_exceeded")
}

/// How each placeholder of the privacy filter starts.
pub const PLACEHOLDER_OPENING: &str = "[REDACTED_";

/// A text's characters, with each placeholder of the privacy filter counted as the shortest password
/// that it replaces. So a text that was within a limit stays so, now and in each later edit.
pub fn length(text: &str) -> usize {
    const LONGEST_KIND: usize = 12;
    const COUNTED_AS: usize = 4;
    let excess = |rest: &str| {
        let is_name = |&byte: &u8| byte.is_ascii_uppercase() || byte == b'_';
        let kind = rest.bytes().take(LONGEST_KIND).take_while(is_name).count();
        rest[kind..].starts_with(']').then_some(PLACEHOLDER_OPENING.len() + kind + 1 - COUNTED_AS)
    };
    text.chars().count() - text.split(PLACEHOLDER_OPENING).skip(1).filter_map(excess).sum::<usize>()
}

/// Checks free text. NUL is refused everywhere because PostgreSQL cannot store it.
pub fn check_text(field: &str, text: &str, max_chars: usize) -> Result<()> {
    check(field, length(text), max_chars, "characters")?;
    if text.contains('\0') {
        return Err(Error::invalid(format!("{field} holds a NUL character")));
    }
    Ok(())
}

/// Checks a short value that has to stay on one line.
pub fn check_label(field: &str, label: &str) -> Result<()> {
    check(field, length(label), LABEL_CHARS, "characters")?;
    if label.contains(char::is_control) {
        return Err(Error::invalid(format!("{field} holds a control character")));
    }
    Ok(())
}

/// Checks a writer's own map of values.
pub fn check_map(field: &str, map: &BTreeMap<String, String>) -> Result<()> {
    check(field, map.len(), METADATA_ENTRIES, "entries")?;
    let all: String = map.iter().flat_map(|(key, value)| [key.as_str(), value]).collect();
    check_text(field, &all, METADATA_CHARS)
}

/// Reads a count in which zero, Protobuf's "not given", stands for `default`.
pub fn count_or(field: &str, given: i32, default: usize, limit: usize) -> Result<usize> {
    match usize::try_from(given) {
        Ok(0) => Ok(default),
        Ok(count) if count <= limit => Ok(count),
        _ => Err(exceeded(format!("{field} is {given}, and must be from 1 to {limit}"))),
    }
}

pub fn check_fraction(field: &str, value: f64) -> Result<()> {
    if (0.0..=1.0).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{field} is {value}, and must be from 0 to 1")))
}
