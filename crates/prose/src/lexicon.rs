//! The words that the rules know.

mod families;
mod grammar;
mod verbs;

use std::sync::OnceLock;

use foldhash::HashSet;
use scrubjay_core::text::{Term, is_irregular_form};

pub(crate) use self::{families::family, grammar::*, verbs::*};
use crate::token::Token;

/// A set of words in lower case, separated by spaces.
pub(crate) struct Words {
    list: &'static str,
    /// Whether every form of a word counts.
    is_stemmed: bool,
    words: OnceLock<HashSet<&'static str>>,
    stems: OnceLock<HashSet<Term>>,
}

impl Words {
    const fn new(list: &'static str) -> Self {
        Self { list, is_stemmed: false, words: OnceLock::new(), stems: OnceLock::new() }
    }

    const fn stemmed(list: &'static str) -> Self {
        Self { list, is_stemmed: true, words: OnceLock::new(), stems: OnceLock::new() }
    }

    pub(crate) fn has(&self, token: &Token<'_>) -> bool {
        let list = || self.list.split_whitespace();
        if self.is_stemmed {
            self.stems.get_or_init(|| list().map(Term::stemmed).collect()).contains(&token.stem)
        } else {
            self.words.get_or_init(|| list().collect()).contains(token.lower.as_str())
        }
    }
}

pub(crate) fn is_past_form(word: &str) -> bool {
    let is_regular = word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed");
    is_regular
        || (is_irregular_form(word)
            && !word.ends_with('s')
            && !["children", "feet", "people", "men", "women"].contains(&word))
        || ["was", "were", "did", "had", "left", "quit", "done"].contains(&word)
}
