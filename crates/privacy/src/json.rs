//! Rewriting the texts of a JSON document in place, so that it stays valid and keeps its layout.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::Value;

pub(crate) fn is_document(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Offers each string and number to `change`, with the key whose value it is. A number that is
/// changed becomes a string. Gives nothing if nothing was changed.
pub(crate) fn rewrite(
    document: &str,
    mut change: impl FnMut(&str, &str) -> Option<String>,
) -> Option<String> {
    let (mut rewritten, mut copied) = (String::new(), 0);
    let (mut previous, mut end) = (Cow::Borrowed(""), 0);
    while let Some(gap) = document[end..].find(|c: char| c == '"' || c == '-' || c.is_ascii_digit())
    {
        let (start, is_member) = (end + gap, document[end..][..gap].trim() == ":");
        let (text, length) = scalar(&document[start..]);
        end = start + length;
        if let Some(changed) = change(if is_member { &previous } else { "" }, &text) {
            rewritten += &document[copied..start];
            rewritten += &Value::from(changed).to_string();
            copied = end;
        }
        previous = text;
    }
    (copied > 0).then(|| rewritten + &document[copied..])
}

/// The text of the string or number that `json` begins with, and how many bytes spell it.
fn scalar(json: &str) -> (Cow<'_, str>, usize) {
    let Some(rest) = json.strip_prefix('"') else {
        let length = json.bytes().take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
        return (json[..length].into(), length);
    };
    let mut is_escaped = false;
    let is_inside = |&byte: &u8| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        !closes
    };
    let raw = &rest[..rest.bytes().take_while(is_inside).count()];
    let length = raw.len() + 2;
    // Half of a surrogate pair cannot be decoded, and is then read as it is spelt.
    let decoded = raw.contains('\\').then(|| serde_json::from_str(&json[..length]).ok()).flatten();
    (decoded.map_or(Cow::Borrowed(raw), Cow::Owned), length)
}
