//! Telling numbers, times, paths, tools and names from plain words.

use super::Token;
use crate::{
    lexicon::family,
    period::{is_month, is_weekday, number},
};

/// What sort of value a token is. Two claims can only give rival values of one sort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sort {
    Number,
    Money,
    Share,
    Time,
    Weekday,
    Month,
    Version,
    Path,
    /// Letters and digits, or an identifier.
    Code,
    Tool(usize),
    /// A product often runs on several.
    Platform,
    Name,
}

pub(super) fn classify(sentence: &mut [Token<'_>]) {
    for at in 0..sentence.len() {
        let next = sentence.get(at + 1).map(|next| next.lower.as_str());
        sentence[at].sort = sentence[at].sort_given(next, at == 0);
    }
}

impl Token<'_> {
    fn sort_given(&self, next: Option<&str>, opens_sentence: bool) -> Option<Sort> {
        let word = self.lower.as_str();
        let has_digit = word.contains(|letter: char| letter.is_ascii_digit());
        let is_figure = |text: &str| {
            has_digit && text.chars().all(|letter| letter.is_ascii_digit() || ".,".contains(letter))
        };
        let unit = word
            .trim_start_matches(|letter: char| letter.is_ascii_digit() || ".,:".contains(letter));
        let is_acronym = word.len() > 1 && !self.text.contains(char::is_lowercase);
        let is_proper = self.is_capitalised() && (is_acronym || !opens_sentence);
        Some(match family(word, next) {
            _ if ["Windows", "macOS", "Linux", "iOS", "Android"].contains(&self.text) => {
                Sort::Platform
            }
            // "Go", "Linear" and "Notion" are also plain words.
            Some(family)
                if is_proper || word.len() > 2 && !self.is_capitalised() && !is_plain(word) =>
            {
                Sort::Tool(family)
            }
            _ if word.starts_with(['$', '€', '£', '¥']) => Sort::Money,
            _ if has_digit && word.ends_with('%') => Sort::Share,
            _ if has_digit
                && unit.len() < word.len()
                && (word.contains(':') || ["am", "pm"].contains(&unit)) =>
            {
                Sort::Time
            }
            _ if is_figure(word) && matches!(next, Some("am" | "pm")) => Sort::Time,
            _ if is_figure(word) && word.matches('.').count() > 1 => Sort::Version,
            _ if word.strip_prefix('v').is_some_and(is_figure) => Sort::Version,
            _ if is_figure(word) || (unit.len() < word.len() && is_unit(unit)) => Sort::Number,
            _ if word != "a" && number(word).is_some() => Sort::Number,
            _ if is_weekday(word.trim_end_matches('s')) => Sort::Weekday,
            _ if is_month(word) && self.is_capitalised() && (is_proper || word != "may") => {
                Sort::Month
            }
            _ if is_path(word) => Sort::Path,
            _ if has_digit || self.is_code || word.contains('_') || word.starts_with('#') => {
                Sort::Code
            }
            _ if !self.is_capitalised()
                && self.text.contains(char::is_uppercase)
                && !self.is("i") =>
            {
                Sort::Code
            }
            _ if is_proper => Sort::Name,
            _ => return None,
        })
    }
}

fn is_unit(word: &str) -> bool {
    ["st", "nd", "rd", "th", "k", "s", "ms", "h", "kb", "mb", "gb", "tb", "kg", "km", "mg", "x"]
        .contains(&word)
}

/// Tools whose names, in lower case, are more often something else.
fn is_plain(word: &str) -> bool {
    ["linear", "notion", "slack", "parcel", "swift", "drone", "react", "poetry", "rust"]
        .contains(&word)
}

fn is_path(word: &str) -> bool {
    let has_extension = word.rsplit_once('.').is_some_and(|(name, extension)| {
        name.len() > 1
            && (1..=5).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let slashes = word.matches(['/', '\\']).count();
    has_extension
        || slashes > 1
        || (slashes == 1 && (word.starts_with(['/', '~', '.']) || word.ends_with('/')))
}
