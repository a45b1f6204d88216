//! When a text says that its event happened, and whether a query asks about the past.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp, civil::Date, tz::Offset};
use scrubjay_core::text::{words, year};

use crate::{
    lexicon::is_past_form,
    period::{self, Mention},
};

/// A longer text tells of many things, and no one date is its own.
const LONGEST_BYTES: usize = 500;
const HALF_A_YEAR: SignedDuration = SignedDuration::from_hours(183 * 24);
/// A date after one of these belongs to an aside.
const ASIDES: [&str; 8] = ["which", "who", "that", "because", "when", "after", "before", "until"];

/// When what `text` tells of began, if it says. Relative dates count from `said_at`.
///
/// A date that is only a value, as in "the launch is on 6 May", is no such time.
pub fn event_at(text: &str, said_at: Timestamp) -> Option<Timestamp> {
    if text.len() > LONGEST_BYTES {
        return None;
    }
    let (at, bounds) = match period::find(text, said_at) {
        Some(Mention { period, span }) => (span.start, period.bounds(said_at)?),
        None => bare_year(text)?,
    };
    let before = Vec::from_iter(words(&text[..at]).map(|word| word.folded()));
    let before = Vec::from_iter(before.iter().map(String::as_str).filter(|&word| word != "the"));
    if before.iter().any(|word| ASIDES.contains(word)) || text[..at].contains(['.', ';']) {
        return None;
    }
    let is_written_out = words(&text[at..]).take(3).all(|word| !is_relative(&word.folded()));
    let tells_of_past = || words(text).any(|word| is_past_form(&word.folded()));
    match before[..] {
        // With no year, a start that lies ahead would be read as last year's.
        ["from"] | [.., "starting" | "effective"] | [.., "as", "of"] if !tells_of_past() => {
            let next = period::find(text, said_at)?.period.bounds(said_at + HALF_A_YEAR)?;
            Some(next.start)
        }
        _ if bounds.end > said_at && !is_written_out || bounds.start > said_at => None,
        [.., "since"] | [.., "as", "of"] => Some(bounds.start),
        [.., "on" | "in"] if tells_of_past() => Some(bounds.start),
        [.., "than" | "of" | "to" | "from" | "for" | "by"] => None,
        _ => (!is_written_out).then_some(bounds.start),
    }
}

fn is_relative(word: &str) -> bool {
    ["today", "yesterday", "last", "this", "ago"].contains(&word)
}

fn bare_year(text: &str) -> Option<(usize, Range<Timestamp>)> {
    let (at, year) = words(text).find_map(|word| Some((word.start, year(word.text)?)))?;
    let start = |year| Offset::UTC.to_timestamp(Date::new(year, 1, 1).ok()?.into()).ok();
    Some((at, start(year)?..start(year + 1)?))
}

/// Whether a query wants what no longer holds. The past tense alone does not say so: "what did we
/// decide?" is about the decision that stands.
pub fn asks_about_past(query: &str, now: Timestamp) -> bool {
    let folded = Vec::from_iter(words(query).map(|word| word.folded()));
    let folded = Vec::from_iter(folded.iter().map(String::as_str));
    let in_past_tense = folded.iter().any(|word| ["did", "was", "were", "had"].contains(word));
    let names_past = |at: usize| match folded[at..] {
        ["previously" | "formerly" | "originally" | "former" | "previous", ..]
        | ["history", "of", ..]
        | ["in", "the", "past"]
        | ["back", "then", ..]
        | ["over", "time", ..]
        | ["before"] => true,
        ["used", "to", ..] => !folded[..at].iter().any(|word| ["is", "are", "be"].contains(word)),
        ["use", "to", ..] | ["before" | "earlier" | "until" | "old" | "ever" | "first", ..] => {
            in_past_tense
        }
        ["in" | "during", number, ..] => in_past_tense && year(number).is_some(),
        _ => false,
    };
    let is_over =
        |mention: Mention| mention.period.bounds(now).is_some_and(|bounds| bounds.end <= now);
    (0..folded.len()).any(names_past)
        || (in_past_tense && period::find(query, now).is_some_and(is_over))
}
