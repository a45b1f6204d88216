//! A file's bytes as text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use scrubjay_core::{Error, Result};

/// Older encodings are not guessed at, since a wrong guess would be written back to the team.
pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
    text.filter(|text| !text.contains('\0'))
        .ok_or_else(|| Error::invalid("it is neither UTF-8 nor UTF-16: save it as UTF-8"))
}

pub(super) fn with_plain_line_ends(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Markers in a fenced block are taken for an example.
pub(super) fn has_conflict_markers(text: &str) -> bool {
    let mut is_fenced = false;
    let mut prose = text.lines().filter(|line| {
        is_fenced ^= line.starts_with("```") || line.starts_with("~~~");
        !is_fenced
    });
    ["<<<<<<< ", "=======", ">>>>>>> "]
        .into_iter()
        .all(|marker| prose.any(|line| line.starts_with(marker)))
}
