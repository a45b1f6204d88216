//! Private keys in PEM's form, whole or with either end cut off.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Secret, ascii};
use crate::Kind;

/// More than the longest key in use, with an indent or a comment sign on each line.
const LONGEST_BODY: usize = 32_000;

static MARKER: LazyLock<Regex> =
    LazyLock::new(|| ascii(r"-{4,5} ?(?:BEGIN|END)[A-Z0-9 ]{1,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"));
/// Code that only names the two markers has no such thing between them.
static BODY: LazyLock<Regex> =
    LazyLock::new(|| ascii(r"[[:alnum:]+/]{40}|^\s*[[:alnum:]+/]{12}[[:alnum:]+/=.\s]*$"));
/// Any headers, then lines of base64, of which the last may be short.
static HEAD: LazyLock<Regex> = LazyLock::new(|| {
    ascii(
        r#"(?x)^ (?:\s*(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*\n)*
           (?:[\s>\#"',/]*[[:alnum:]+/=]{16,})+ (?:[\x20\r]*\n[[:alnum:]+/=]+(?mR:$))?"#,
    )
});
static TAIL: LazyLock<Regex> =
    LazyLock::new(|| ascii(r"(?:[[:alnum:]+/=]{40,}\s+)+(?:[[:alnum:]+/=]+\s+){0,2}$"));

pub(super) fn find(text: &str) -> Vec<Secret> {
    let (bytes, mut secrets, mut done) = (text.as_bytes(), Vec::new(), 0);
    let begins = |marker: &regex::bytes::Match| text[marker.range()].contains("BEGIN");
    let mut markers = MARKER.find_iter(bytes).peekable();
    while let Some(marker) = markers.next() {
        let span = if begins(&marker) {
            let body =
                &bytes[marker.end()..markers.peek().map_or(bytes.len(), |next| next.start())];
            let closes =
                |next: &_| !begins(next) && body.len() <= LONGEST_BODY && BODY.is_match(body);
            let end = markers.next_if(closes).map(|closing| closing.end());
            let end = end.or_else(|| Some(marker.end() + HEAD.find(body)?.end()));
            end.map(|end| marker.start()..end)
        } else {
            TAIL.find(&bytes[done..marker.start()]).map(|tail| done + tail.start()..marker.end())
        };
        done = span.as_ref().map_or(marker.end(), |span| span.end);
        secrets.extend(span.map(|span| Secret { span, kind: Kind::PrivateKey }));
    }
    secrets
}
