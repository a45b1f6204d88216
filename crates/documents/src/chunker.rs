//! Packs headings, prose and code into chunks that never cross a heading or a page.

use std::mem;

use scrubjay_core::{Result, limits};
use text_splitter::{ChunkConfig, ChunkSizer, TextSplitter};

use crate::Chunk;

/// The most chunks of one document.
pub const MOST_CHUNKS: usize = 20_000;
/// The most that a chunk holds, unless it has a long code block.
pub const MOST_CHUNK_BYTES: usize = 1_500;
/// The longest code block that is kept whole.
pub const MOST_CODE_BYTES: usize = 16_000;
/// Every chunk repeats its headings and anchor, so they must be short.
const MOST_HEADING_CHARS: usize = 200;
/// Text this short before a long block introduces it, and means little alone.
const LEAD_IN_BYTES: usize = 300;
const GAP: &str = "\n\n";

/// How the prompts for feedback at the foot of a page begin.
const FEEDBACK: &[&str] = &[
    "was this page helpful",
    "was this page useful",
    "was this article helpful",
    "was this helpful",
    "is this page helpful",
    "is this page useful",
    "did this page help you",
    "did you find this page useful",
    "thanks for your feedback",
    "thank you for your feedback",
    "edit this page",
];
const MOST_FEEDBACK_BYTES: usize = 160;

#[derive(Default)]
pub(crate) struct Chunker {
    chunks: Vec<Chunk>,
    headings: Vec<Heading>,
    page: Option<u32>,
    text: String,
    follows_feedback: bool,
}

struct Heading {
    level: u8,
    text: String,
    anchor: Option<String>,
}

impl Chunker {
    pub(crate) fn heading(&mut self, level: u8, text: &str, anchor: Option<String>) {
        let text = one_line(text);
        self.follows_feedback = is_feedback(&text);
        if text.is_empty() || self.follows_feedback {
            return;
        }
        self.close();
        self.headings.retain(|heading| heading.level < level);
        let anchor =
            anchor.filter(|anchor| (1..=MOST_HEADING_CHARS).contains(&anchor.chars().count()));
        self.headings.push(Heading { level, text, anchor });
    }

    pub(crate) fn page(&mut self, number: u32) {
        self.close();
        self.page = Some(number);
    }

    pub(crate) fn prose(&mut self, text: &str) {
        for paragraph in text.split(GAP).map(|text| text.trim_start_matches('\n').trim_end()) {
            if paragraph.trim_start().is_empty() {
                continue;
            }
            self.follows_feedback =
                is_feedback(paragraph) || (self.follows_feedback && is_vote(paragraph));
            if !self.follows_feedback {
                self.split(paragraph);
            }
        }
    }

    /// Takes a code block with its fences.
    pub(crate) fn code(&mut self, block: &str) {
        let block = block.trim_end();
        if block.len() > MOST_CODE_BYTES {
            self.split(block);
        } else if block.len() > MOST_CHUNK_BYTES && self.text.len() <= LEAD_IN_BYTES {
            self.append(block);
        } else {
            self.pack(block);
        }
    }

    /// Whether the document will be refused, so that reading on is wasted.
    pub(crate) fn has_overflowed(&self) -> bool {
        self.chunks.len() > MOST_CHUNKS
    }

    pub(crate) fn finish(mut self) -> Result<Vec<Chunk>> {
        self.close();
        if self.has_overflowed() {
            return Err(limits::exceeded(format!(
                "the document has more than {MOST_CHUNKS} chunks"
            )));
        }
        Ok(self.chunks)
    }

    fn split(&mut self, text: &str) {
        if text.len() <= MOST_CHUNK_BYTES {
            return self.pack(text);
        }
        let splitter = TextSplitter::new(ChunkConfig::new(MOST_CHUNK_BYTES).with_sizer(Bytes));
        // The splitter's time grows faster than its input, so it gets a window at a time.
        let mut rest = text;
        while !rest.is_empty() {
            let window = &rest[..rest.floor_char_boundary(2 * MOST_CHUNK_BYTES)];
            let (start, piece) =
                splitter.chunk_indices(window).next().unwrap_or((window.len(), ""));
            self.pack(piece);
            rest = &rest[start + piece.len()..];
        }
    }

    fn pack(&mut self, piece: &str) {
        if self.text.len() + GAP.len() + piece.len() > MOST_CHUNK_BYTES {
            self.close();
        }
        self.append(piece);
    }

    fn append(&mut self, piece: &str) {
        if !self.text.is_empty() && !piece.is_empty() {
            self.text.push_str(GAP);
        }
        self.text.push_str(piece);
    }

    fn close(&mut self) {
        let text = mem::take(&mut self.text);
        if text.contains(char::is_alphanumeric) && !self.has_overflowed() {
            self.chunks.push(Chunk {
                text,
                section: self.headings.iter().map(|heading| heading.text.clone()).collect(),
                anchor: self.headings.iter().rev().find_map(|heading| heading.anchor.clone()),
                page: self.page,
            });
        }
    }
}

struct Bytes;

impl ChunkSizer for Bytes {
    fn size(&self, chunk: &str) -> usize {
        chunk.len()
    }
}

/// Tidies a heading or a title.
pub fn one_line(text: &str) -> String {
    let text =
        text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '¶' | '§' | '\u{200b}'));
    let words: Vec<_> = text.split_whitespace().collect();
    words.join(" ").chars().take(MOST_HEADING_CHARS).collect()
}

/// Whether the text is a prompt, as opposed to a sentence that begins like one.
fn is_feedback(text: &str) -> bool {
    if text.len() > MOST_FEEDBACK_BYTES {
        return false;
    }
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    FEEDBACK.iter().filter_map(|prompt| text.strip_prefix(prompt)).any(|rest| {
        !rest.starts_with(|c: char| c == ' ' || c.is_alphanumeric()) || rest.starts_with(" on git")
    })
}

fn is_vote(text: &str) -> bool {
    let letters: String = text.chars().filter(|c| c.is_alphanumeric()).take(6).collect();
    matches!(letters.to_lowercase().as_str(), "" | "yes" | "no" | "yesno")
}
