//! Making one memory of two that say the same.

use itertools::Itertools as _;
use scrubjay_core::Body;

/// What a repeat adds to the stored memory. Nothing, if the two cannot be one without a loss.
pub(crate) fn merged(stored: &Body, repeat: &Body) -> Option<Body> {
    let holds_alike = repeat.valid_to == stored.valid_to
        && repeat.valid_from.is_none_or(|from| Some(from) == stored.valid_from)
        // "I sold a van yesterday", said on two days, tells of two vans.
        && repeat.event_at == stored.event_at;
    let named_alike =
        repeat.title.is_empty() || stored.title.is_empty() || repeat.title == stored.title;
    if !holds_alike || !named_alike {
        return None;
    }
    let mut body = stored.clone();
    if body.title.is_empty() {
        body.title.clone_from(&repeat.title);
    }
    body.tags = stored.tags.iter().chain(&repeat.tags).unique().cloned().collect();
    for (key, value) in &repeat.metadata {
        body.metadata.entry(key.clone()).or_insert_with(|| value.clone());
    }
    body.facets = stored.facets.overlaid_with(&repeat.facets);
    body.stated.absorb(&repeat.stated);
    body.pinned |= repeat.pinned;
    // It lasts as long as either write asked.
    body.expires_at = stored.expires_at.zip(repeat.expires_at).map(|(left, right)| left.max(right));
    body.validate().is_ok().then_some(body)
}
