//! What the privacy filter took out of a request, in words.

use crate::v1::Redaction;

const SHOWN: usize = 8;

/// A sentence for whoever made the request, unless nothing was redacted.
pub fn describe_redactions(redactions: &[Redaction]) -> Option<String> {
    let describe = |Redaction { field, kind, count }: &Redaction| match count {
        1 => format!("{kind} in {field}"),
        _ => format!("{kind} ({count} times) in {field}"),
    };
    let mut parts = Vec::from_iter(redactions.iter().take(SHOWN).map(describe));
    parts.extend(
        (redactions.len() > SHOWN).then(|| format!("and {} more", redactions.len() - SHOWN)),
    );
    (!parts.is_empty()).then(|| format!("Redacted: {}.", parts.join(", ")))
}
