//! Finding secrets. Each rule reads the text once, and none goes back over a long stretch of it.

mod cards;
mod ibans;
mod labels;
mod look;
mod private_keys;
mod tokens;
mod urls;

use std::{borrow::Cow, cmp::Reverse, ops::Range, sync::LazyLock};

use itertools::Itertools as _;
use regex::{Regex, bytes};

pub(crate) use self::labels::named_by;
use crate::Kind;

/// No rule matches less, as in `pwd=abcd`.
const SHORTEST_MATCH: usize = 8;

#[derive(Debug)]
pub(crate) struct Secret {
    pub(crate) span: Range<usize>,
    pub(crate) kind: Kind,
}

/// The secrets in order. Those that overlap are joined, and take the kind of the first.
pub(crate) fn secrets(text: &str) -> Vec<Secret> {
    if text.len() < SHORTEST_MATCH {
        return Vec::new();
    }
    let unescaped = blank_escapes(text);
    let mut secrets = private_keys::find(&unescaped);
    secrets.extend(tokens::find(&unescaped));
    secrets.extend(urls::find(text));
    secrets.extend(labels::find(text));
    secrets.extend(ibans::find(&unescaped));
    secrets.extend(cards::find(&unescaped));
    secrets.sort_by_key(|Secret { span, .. }| (span.start, Reverse(span.end)));
    let join = |first: Secret, next: Secret| match next.span.start < first.span.end {
        true => Ok(Secret { span: first.span.start..first.span.end.max(next.span.end), ..first }),
        false => Err((first, next)),
    };
    secrets.into_iter().coalesce(join).collect()
}

/// Puts white space of the same length in place of escapes such as `\n` and `%3D`, whose last
/// character would otherwise hide the start of a word.
fn blank_escapes(text: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"\\[nrt]|%(?:2[027C]|3[AD]|0A)"));
    let mut escapes = ESCAPE.find_iter(text).peekable();
    if escapes.peek().is_none() {
        return text.into();
    }
    let mut blanked = String::with_capacity(text.len());
    for escape in escapes {
        blanked += &text[blanked.len()..escape.start()];
        blanked += if escape.as_str() == r"\n" { " \n" } else { &"   "[..escape.len()] };
    }
    blanked += &text[blanked.len()..];
    blanked.into()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A pattern whose classes, case and word boundaries are ASCII's. That keeps it on the fast engines,
/// and finds a key that follows Chinese text with no space between.
fn ascii(pattern: &str) -> bytes::Regex {
    bytes::RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}
