//! What ranking notices about a passage, worked out once when it is indexed.

use scrubjay_core::text::{words, year};
use scrubjay_prose::period::is_month;

/// It ends on a question.
pub(crate) const ASKS: u8 = 1;
/// It says when, or for how long.
pub(crate) const TIMED: u8 = 2;

const TIME_WORDS: [&str; 19] = [
    "ago",
    "day",
    "friday",
    "lately",
    "monday",
    "month",
    "recently",
    "saturday",
    "sunday",
    "thursday",
    "today",
    "tomorrow",
    "tonight",
    "tuesday",
    "wednesday",
    "week",
    "weekend",
    "year",
    "yesterday",
];
/// These tell the time only after "last", "next", "this" or "past".
const SPANS: [&str; 7] = ["night", "morning", "spring", "summer", "autumn", "fall", "winter"];

pub(crate) fn of(text: &str) -> u8 {
    (if asks(text) { ASKS } else { 0 }) | (if is_timed(text) { TIMED } else { 0 })
}

fn asks(text: &str) -> bool {
    let text = text.trim_end();
    // A note in brackets, as of an attachment, is not part of what was said.
    let note = text.strip_suffix(']').and_then(|text| text.rsplit_once('['));
    note.map_or(text, |(said, _)| said.trim_end()).ends_with(['?', '？'])
}

fn is_timed(text: &str) -> bool {
    let mut is_anchored = false;
    words(text).any(|word| {
        let word = word.folded();
        let is_span = is_anchored && SPANS.contains(&word.as_str());
        is_anchored = ["last", "next", "this", "past"].contains(&word.as_str());
        is_span
            || TIME_WORDS.contains(&word.strip_suffix('s').unwrap_or(&word))
            || (is_month(&word) && word != "may")
            || year(&word).is_some()
    })
}
