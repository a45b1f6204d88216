//! Putting placeholders where secrets were.

use std::{borrow::Cow, collections::BTreeMap, ops::Range};

use itertools::Itertools as _;

use crate::{
    Kind,
    find::{self, Secret},
    json,
};

/// A secret that is glued to another shows only once that one is gone. The bound keeps a long chain
/// of them from taking quadratic time.
const PASSES: usize = 4;

/// How many secrets there were of each kind.
pub type Found = BTreeMap<Kind, usize>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redacted<'text> {
    /// Borrowed if nothing was found.
    pub text: Cow<'text, str>,
    pub found: Found,
}

/// Replaces each secret with its placeholder, in linear time. A JSON object or array stays valid.
pub fn redact(text: &str) -> Redacted<'_> {
    redact_value("", text)
}

/// Redacts a value of a map, which is a secret as a whole if its key is such as `password`.
pub fn redact_value<'text>(key: &str, value: &'text str) -> Redacted<'text> {
    let mut found = Found::new();
    let text = match json::is_document(value) {
        true => json::rewrite(value, |key, value| plain(key, value, &mut found)),
        false => plain(key, value, &mut found),
    };
    Redacted { text: text.map_or(Cow::Borrowed(value), Cow::Owned), found }
}

/// Redacts a text that has been cut into pieces, perhaps in the middle of a secret. The placeholder
/// goes where the secret began, so a later piece may be left empty.
pub fn redact_pieces(mut pieces: Vec<&mut String>) -> Found {
    let (whole, mut found) = (pieces.iter().join(" "), Found::new());
    let secrets = find::secrets(&whole);
    let (mut start, mut ahead) = (0, secrets.as_slice());
    for piece in &mut pieces {
        let span = start..start + piece.len();
        start = span.end + 1;
        ahead = &ahead[ahead.partition_point(|secret| secret.span.end <= span.start)..];
        let within = &ahead[..ahead.partition_point(|secret| secret.span.start < span.end)];
        if !within.is_empty() {
            let replaced = replace(&whole, span, within, &mut found);
            **piece = plain("", &replaced, &mut found).unwrap_or(replaced);
        }
    }
    found
}

/// Nothing if the text holds no secret.
fn plain(key: &str, text: &str, found: &mut Found) -> Option<String> {
    if let Some(kind) = find::named_by(key, text) {
        *found.entry(kind).or_default() += 1;
        return Some(kind.placeholder().to_owned());
    }
    let mut redacted = None::<String>;
    for _ in 0..PASSES {
        let text = redacted.as_deref().unwrap_or(text);
        let secrets = find::secrets(text);
        if secrets.is_empty() {
            break;
        }
        redacted = Some(replace(text, 0..text.len(), &secrets, found));
    }
    redacted
}

/// One part of the text, without the secrets that reach into it.
fn replace(text: &str, part: Range<usize>, secrets: &[Secret], found: &mut Found) -> String {
    let (mut replaced, mut done) = (String::with_capacity(part.len()), part.start);
    for Secret { span, kind } in secrets {
        if span.start >= done {
            replaced.extend([&text[done..span.start], kind.placeholder()]);
            *found.entry(*kind).or_default() += 1;
        }
        done = span.end.min(part.end);
    }
    replaced + &text[done..part.end]
}
