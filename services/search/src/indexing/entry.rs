//! What an index and an embedder are given for a memory.

use std::ops::Range;

use scrubjay_core::{
    Body, Digest, Memory,
    embedder::Embedding,
    index::{Attributes, Change, Entry, Features, Label, Passage, Place},
    text::{self, Term, TermCounts},
};
use scrubjay_store::IndexSource;

use crate::cues;

/// Raise this when passages or terms are made differently, and every index is rebuilt at start.
pub(super) const ANALYSIS_VERSION: u32 = 4;

pub(super) fn change(source: &IndexSource) -> Change {
    let memory = &source.memory;
    if memory.body.archived {
        return Change::Remove(memory.id);
    }
    Change::Put(Box::new(Entry {
        id: memory.id,
        pool: memory.pool(),
        attributes: Attributes::of(memory, source.mark.replaced_at),
        features: features(memory),
        passages: passages(&memory.body),
        embedding: current_embedding(source).cloned(),
    }))
}

pub(crate) fn features(memory: &Memory) -> Features {
    let place =
        |key: Digest| Place { thread: Label::of(&key.to_string()), position: memory.position };
    let speaker = Some(memory.body.speaker.as_str()).filter(|speaker| !speaker.is_empty());
    Features { place: memory.named_thread_key().map(place), speaker: speaker.map(Label::of) }
}

/// Each passage's terms. The heading and the tags speak for the whole, so they go with the first.
pub(crate) fn passages(body: &Body) -> Vec<Passage> {
    let speaker = body.named_speaker().unwrap_or_default();
    let names = text::words(speaker).map(|name| Term::said_by(&name.folded()));
    let speaker_terms = Vec::from_iter(names.chain(text::query_terms(speaker)));
    let passage = |(index, span): (usize, Range<usize>)| {
        let (said, extra) = (body.said(span.clone()), speaker_terms.iter().copied());
        let terms = match index {
            0 => TermCounts::with(
                &format!("{}\n{}\n{said}", body.heading(), body.tags.join("\n")),
                extra,
            ),
            _ => TermCounts::with(said, extra),
        };
        Passage { span: span.start as u32..span.end as u32, terms, cues: cues::of(said) }
    };
    text::passages(&body.content).into_iter().enumerate().map(passage).collect()
}

/// The stored vectors, unless the text has changed since they were made.
pub(crate) fn current_embedding(source: &IndexSource) -> Option<&Embedding> {
    let stored = source.embedding.as_ref()?;
    (stored.text_digest == Digest::of(source.memory.body.passage_texts()))
        .then_some(&stored.embedding)
}
