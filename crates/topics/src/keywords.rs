//! Searching files for parts of words, which needs neither an index nor a model.

use itertools::Itertools as _;
use scrubjay_core::{Result, limits};

const SNIPPET_CHARS: usize = 240;
/// How much of a snippet comes before its match.
const LEAD_CHARS: usize = 60;

/// A query's words.
pub struct Keywords(Vec<String>);

impl Keywords {
    pub fn of(query: &str) -> Result<Self> {
        limits::check_text("query", query, limits::QUERY_CHARS)?;
        Ok(Self(query.split_whitespace().map(lowered).unique().collect()))
    }

    /// How many of them a file's name or text holds. Nothing if there are some, and it holds none.
    pub fn count_in(&self, file_name: &str, text: &str) -> Option<usize> {
        let whole = lowered(&format!("{file_name}\n{text}"));
        let count = self.0.iter().filter(|word| whole.contains(*word)).count();
        (count > 0 || self.0.is_empty()).then_some(count)
    }

    /// One line of the body, around the longest word that it holds, or else from its start.
    pub fn snippet(&self, body: &str) -> String {
        let lower = lowered(body);
        let found =
            self.0.iter().filter_map(|word| Some((word.chars().count(), lower.find(word)?)));
        let (length, offset) = found.max_by_key(|&(length, _)| length).unwrap_or_default();
        let place = lower[..offset].chars().count();
        let last_start = body.chars().count().saturating_sub(SNIPPET_CHARS);
        let start = match place + length <= SNIPPET_CHARS {
            true => 0,
            false => place.saturating_sub(LEAD_CHARS).min(last_start),
        };
        let snippet = String::from_iter(body.chars().skip(start).take(SNIPPET_CHARS));
        snippet.replace('\n', " ").trim().to_owned()
    }
}

/// One character for each, so that a place in the result is the same place in the text.
fn lowered(text: &str) -> String {
    text.chars().map(|letter| letter.to_lowercase().next().unwrap_or(letter)).collect()
}
