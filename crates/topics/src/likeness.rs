//! Telling when a new topic repeats one that is there.

use std::collections::HashSet;

use crate::file_name::ascii_words;

const SHORTEST_WORD: usize = 3;
const FEWEST_WORDS: usize = 3;
const SHARED_PERCENT: usize = 70;

/// The words of a topic's name and description.
pub struct Gist(HashSet<String>);

impl Gist {
    pub fn of(name: &str, description: &str) -> Self {
        let words = ascii_words(name).chain(ascii_words(description));
        Self(words.filter(|word| word.len() >= SHORTEST_WORD).collect())
    }

    /// Whether this, a new topic's, shares most of the smaller of the two with `other`.
    pub fn repeats(&self, other: &Self) -> bool {
        let (shared, smaller) =
            (self.0.intersection(&other.0).count(), self.0.len().min(other.0.len()));
        self.0.len() >= FEWEST_WORDS && shared > 0 && 100 * shared >= SHARED_PERCENT * smaller
    }
}
