//! Bringing text into the one form that is stored.

use itertools::Itertools as _;

/// The text as one line. A break would end a value in the front matter, or a line of the index.
pub fn one_line(text: &str) -> String {
    let breaks = |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}');
    text.split(breaks).map(str::trim).filter(|part| !part.is_empty()).join(" ")
}

/// A file's text without what its editor added.
pub(crate) fn as_typed(file: &str) -> String {
    with_line_feeds(file.trim_start_matches('\u{feff}'))
}

pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
