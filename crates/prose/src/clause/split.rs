//! Splitting a sentence into what leads in, and the parts that each make a claim.

use super::verb;
use crate::{
    lexicon::{COPULAS, LINKS, NEGATIONS, NOW, PREPOSITIONS, PRONOUNS, REASONS, RELATIVES, UNSURE},
    token::{Sort, Token},
};

/// The words before the subject: "In staging, …", "After the audit, …" or "Update: …".
#[derive(Default)]
pub(super) struct Lead<'a, 'text> {
    pub(super) words: &'a [Token<'text>],
    /// The same words, if they say where or when the claim holds.
    pub(super) qualifier: &'a [Token<'text>],
    pub(super) is_past: bool,
}

pub(super) struct Part<'a, 'text> {
    pub(super) main: &'a [Token<'text>],
    pub(super) aside: &'a [Token<'text>],
}

pub(super) fn sentence<'a, 'text>(
    tokens: &'a [Token<'text>],
) -> (Lead<'a, 'text>, Vec<Part<'a, 'text>>) {
    let lead = lead(tokens);
    let (mut left, mut parts) = (&tokens[lead.words.len()..], Vec::new());
    while !left.is_empty() {
        let end = (1..left.len()).find(|&at| begins_claim(left, at)).unwrap_or(left.len());
        let (whole, next) = left.split_at(end);
        left = next;
        let whole = if LINKS.has(&whole[0]) { &whole[1..] } else { whole };
        // In "expires after 24 hours" and "no longer deploys after lunch", what follows is no reason.
        let is_denied = whole.iter().any(|token| NEGATIONS.has(token));
        let gives_reason = |&at: &usize| {
            REASONS.has(&whole[at])
                && !(is_denied && whole[at].is("after"))
                && whole.get(at + 1).is_none_or(|next| next.sort != Some(Sort::Number))
        };
        let whole = &whole[..(1..whole.len()).find(gives_reason).unwrap_or(whole.len())];
        let verb_end = verb::find(whole).span.end.max(1);
        let comma = (verb_end..whole.len()).find(|&at| whole[at - 1].pause == Some(','));
        let (main, aside) = whole.split_at(comma.unwrap_or(whole.len()));
        parts.extend((!main.is_empty()).then_some(Part { main, aside }));
    }
    (lead, parts)
}

fn lead<'a, 'text>(tokens: &'a [Token<'text>]) -> Lead<'a, 'text> {
    let Some(first) = tokens.first() else { return Lead::default() };
    let pause =
        tokens.iter().position(|token| matches!(token.pause, Some(',' | ':'))).map(|at| at + 1);
    let opens = first.is_in(&[&PREPOSITIONS, &REASONS, &UNSURE, &NOW, &RELATIVES])
        || first.is_any(&["before", "these", "last", "yesterday", "today", "starting"]);
    let is_label = |end: usize| {
        tokens[end - 1].pause == Some(':') && !verb::find(&tokens[end..]).span.is_empty()
    };
    let end = match pause {
        Some(end) if end < tokens.len() && (opens || (end <= 3 && is_label(end))) => end,
        _ if first.is("these") && tokens.get(1).is_some_and(|next| next.is("days")) => 2,
        _ if first.is("on") || first.is("in") => 2.min(tokens.len()),
        _ => usize::from(NOW.has(first) || first.is("yesterday")),
    };
    let words = &tokens[..end];
    let is_date = words.iter().any(|token| matches!(token.sort, Some(Sort::Month | Sort::Number)));
    let qualifies = first.is_any(&["in", "on", "for", "at", "during", "when"]) && !is_date;
    Lead { words, qualifier: if qualifies { words } else { &[] }, is_past: first.is("before") }
}

/// Whether a new claim starts at `at`: after a semicolon, or at "and now…" or "but she…".
fn begins_claim(tokens: &[Token<'_>], at: usize) -> bool {
    let continues = |next: &Token<'_>| {
        next.is_in(&[&NOW, &PRONOUNS, &COPULAS]) || next.is("no") || verb::is_inflected(next)
    };
    let follows_verb = || !verb::find(&tokens[..at]).span.is_empty();
    let is_linked = LINKS.has(&tokens[at]) && tokens.get(at + 1).is_some_and(continues);
    match tokens[at - 1].pause {
        Some(';') => true,
        Some(',') if PRONOUNS.has(&tokens[at]) => follows_verb(),
        _ => is_linked && follows_verb(),
    }
}
