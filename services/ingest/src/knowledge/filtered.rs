//! The privacy filter for documents, whose text shows only once they are fetched and decoded.

use std::mem;

use scrubjay_core::limits::PLACEHOLDER_OPENING;
use scrubjay_documents::Document;
use scrubjay_privacy::{Found, redact, redact_pieces};
use url::Url;

/// A document that holds no secret. Nothing else can be filed.
pub(super) struct Filtered {
    document: Document,
    /// What its chunks held.
    pub(super) found: Found,
}

impl Filtered {
    /// This blocks.
    pub(super) fn new(mut document: Document) -> Self {
        let found =
            redact_pieces(document.chunks.iter_mut().map(|chunk| &mut chunk.text).collect());
        clean(&mut document.title);
        // An anchor is mostly a heading respelt, in which the filter would not know the secret.
        let mut anchors_are_safe = true;
        for chunk in &mut document.chunks {
            for heading in &mut chunk.section {
                anchors_are_safe &= !clean(heading);
            }
            chunk.anchor = chunk
                .anchor
                .take()
                .filter(|anchor| anchors_are_safe && redact(anchor).found.is_empty());
        }
        Self { document, found }
    }

    pub(super) fn document(&self) -> &Document {
        &self.document
    }
}

/// Such an address cannot be fetched without being stored, since crawls and refreshes run from SQL.
pub(super) fn holds_secret(url: &Url) -> bool {
    redact(url.as_str()).text.contains(PLACEHOLDER_OPENING)
}

/// Returns whether it held a secret.
fn clean(text: &mut String) -> bool {
    let redacted = redact(text).text.into_owned();
    mem::replace(text, redacted) != *text
}
