//! Finding the words of a text, and the parts of an identifier.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization as _, char::is_combining_mark};

/// A word or an identifier, as it was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Word<'text> {
    pub start: usize,
    pub text: &'text str,
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let joins = |letter| matches!(letter, '_' | '\'' | '’' | '\u{ad}');
    runs(text, move |letter| letter.is_alphanumeric() || joins(letter) || is_combining_mark(letter))
        .map(move |run| run.trimmed(joins))
        .filter(|word| !word.text.is_empty())
}

/// The year that a word names, if it is a number that people would read as one.
pub fn year(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1900..2100).contains(year))
}

/// The longest stretches of `text` whose characters all pass.
pub(super) fn runs(text: &str, passes: impl Fn(char) -> bool) -> impl Iterator<Item = Word<'_>> {
    let locate = move |run| Word { start: offset(run, text), text: run };
    text.split(move |letter| !passes(letter)).filter(|run| !run.is_empty()).map(locate)
}

fn offset(part: &str, whole: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

impl<'text> Word<'text> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn folded(&self) -> String {
        fold(self.text)
    }

    /// `parseHTTPConfig` and `parse_http_config` have three parts each, and a plain word has one.
    pub fn parts(&self) -> Vec<&'text str> {
        let mut parts = Vec::new();
        for piece in self.text.split('_').filter(|piece| !piece.is_empty()) {
            let (bytes, mut start) = (piece.as_bytes(), 0);
            let is_lower = |index: usize| bytes.get(index).is_some_and(u8::is_ascii_lowercase);
            for index in (1..bytes.len()).filter(|&index| bytes[index].is_ascii_uppercase()) {
                // Two small letters must follow an acronym, or "URLs" would be "UR" and "Ls".
                if is_lower(index - 1) || (is_lower(index + 1) && is_lower(index + 2)) {
                    parts.push(&piece[start..index]);
                    start = index;
                }
            }
            parts.push(&piece[start..]);
        }
        parts
    }

    pub(super) fn trimmed(self, is_edge: impl Fn(char) -> bool + Copy) -> Self {
        let text = self.text.trim_start_matches(is_edge);
        Self { start: self.span().end - text.len(), text: text.trim_end_matches(is_edge) }
    }
}

/// Drops case, width and accents. Marks that change the letter, as in kana, are composed again.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for character in text.nfkd().flat_map(char::to_lowercase) {
        match character {
            '\u{300}'..='\u{36f}' | '\u{ad}' => {}
            '’' => folded.push('\''),
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            other => folded.push(other),
        }
    }
    folded.nfc().collect()
}
