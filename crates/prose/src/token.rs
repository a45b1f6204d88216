//! Splitting text into sentences, and those into words and values.

use std::ops::Range;

use scrubjay_core::text::{Term, fold, is_stop_word};

use crate::{
    lexicon::{
        ABBREVIATIONS, AUXILIARIES, COPULAS, DETERMINERS, FILLERS, GROUP, NEGATIONS, NOW,
        PREPOSITIONS, TITLES, Words, family,
    },
    period::{is_month, is_weekday, number},
};

const OPENING: &[char] = &['"', '\'', '(', '[', '{', '“', '‘', '*', '`', '<'];
const CLOSING: &[char] =
    &['"', '\'', ')', ']', '}', '”', '’', '*', '`', '>', ',', ';', ':', '.', '!', '?'];

#[derive(Debug, Clone)]
pub(crate) struct Token<'text> {
    /// As written, without a possessive or the punctuation around it.
    pub(crate) text: &'text str,
    pub(crate) span: Range<usize>,
    pub(crate) lower: String,
    pub(crate) stem: Term,
    pub(crate) sort: Option<Sort>,
    pub(crate) is_possessive: bool,
    /// It stood between backticks.
    pub(crate) is_code: bool,
    /// The mark that follows it, such as a comma.
    pub(crate) pause: Option<char>,
}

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

pub(crate) type Sentence<'text> = Vec<Token<'text>>;

pub(crate) fn sentences(text: &str) -> Vec<Sentence<'_>> {
    let (mut sentences, mut sentence) = (Vec::new(), Sentence::new());
    for line in text.lines() {
        for chunk in line.split_whitespace() {
            read_chunk(text, chunk, &mut sentence);
            if sentence.last().is_some_and(Token::ends_sentence) {
                sentences.push(std::mem::take(&mut sentence));
            }
        }
        sentences.extend((!sentence.is_empty()).then(|| std::mem::take(&mut sentence)));
    }
    sentences.iter_mut().for_each(|sentence| classify(sentence));
    sentences
}

/// Adds the tokens of one stretch without spaces: none, one, or the two of a contraction.
fn read_chunk<'text>(text: &'text str, chunk: &'text str, sentence: &mut Sentence<'text>) {
    let opened = chunk.trim_start_matches(OPENING);
    let word = opened.trim_end_matches(CLOSING);
    let is_word = word == "=" || word == "&" || word.contains(char::is_alphanumeric);
    if let Some(last) = sentence.last_mut() {
        let is_dash = matches!(word, "-" | "--" | "–" | "—");
        let pause = if chunk.starts_with('(') { Some(',') } else { is_dash.then_some(';') };
        last.pause = last.pause.or(pause);
    }
    if !is_word {
        return;
    }
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    let (head, ending) = word.rsplit_once(['\'', '’']).unwrap_or((word, ""));
    let (head, second) = match ending.to_ascii_lowercase().as_str() {
        "t" => (head.strip_suffix(['n', 'N']).unwrap_or(head), Some("not")),
        "m" | "re" => (head, Some("are")),
        "ve" => (head, Some("have")),
        "ll" => (head, Some("will")),
        "d" => (head, Some("would")),
        "s" => (head, is_stop_word(&head.to_ascii_lowercase()).then_some("is")),
        _ => (word, None),
    };
    let mut token = Token::new(head, start);
    token.is_possessive = (head != word && second.is_none())
        || opened[word.len()..].starts_with(['\'', '’']) && chunk == opened;
    token.is_code = chunk.starts_with('`');
    sentence.push(match (second, token.lower.as_str()) {
        (Some("not"), "ca") => token.read_as("can"),
        (Some("not"), "wo") => token.read_as("will"),
        _ => token,
    });
    sentence.extend(
        second.map(|second| Token::new(&word[head.len()..], start + head.len()).read_as(second)),
    );
    if let Some(last) = sentence.last_mut() {
        last.pause = opened[word.len()..].chars().rfind(|mark| ",;:.!?".contains(*mark));
    }
}

fn classify(sentence: &mut [Token<'_>]) {
    for at in 0..sentence.len() {
        let next = sentence.get(at + 1).map(|next| next.lower.as_str());
        sentence[at].sort = sentence[at].sort_given(next, at == 0);
    }
}

impl<'text> Token<'text> {
    fn new(text: &'text str, start: usize) -> Self {
        let lower = fold(text);
        let (span, stem) = (start..start + text.len(), Term::stemmed(&lower));
        Self {
            text,
            span,
            lower,
            stem,
            sort: None,
            is_possessive: false,
            is_code: false,
            pause: None,
        }
    }

    fn read_as(self, word: &str) -> Self {
        Self { lower: word.to_owned(), stem: Term::stemmed(word), ..self }
    }

    pub(crate) fn is(&self, word: &str) -> bool {
        self.lower == word
    }

    pub(crate) fn is_any(&self, words: &[&str]) -> bool {
        words.contains(&self.lower.as_str())
    }

    pub(crate) fn is_in(&self, lists: &[&Words]) -> bool {
        lists.iter().any(|list| list.has(self))
    }

    pub(crate) fn is_capitalised(&self) -> bool {
        self.text.starts_with(char::is_uppercase) && !self.is("i")
    }

    /// Whether it says something, where the rest only hold a sentence together.
    pub(crate) fn is_content(&self) -> bool {
        let lists = [
            &DETERMINERS,
            &PREPOSITIONS,
            &COPULAS,
            &AUXILIARIES,
            &FILLERS,
            &NEGATIONS,
            &NOW,
            &GROUP,
        ];
        // "Plan A" and "US customers" name something.
        let is_label = self.sort == Some(Sort::Name) && !self.text.contains(char::is_lowercase);
        is_label || !(self.is("&") || self.is_in(&lists))
    }

    /// Its stem, or those of the plain words that a hyphen joins: "on-call" is "on call".
    pub(crate) fn terms(&self) -> Vec<Term> {
        if self.sort.is_some() || !self.lower.contains('-') {
            return vec![self.stem];
        }
        self.lower.split('-').filter(|part| !is_stop_word(part)).map(Term::stemmed).collect()
    }

    fn ends_sentence(&self) -> bool {
        let is_initial = self.text.len() == 1 && self.is_capitalised() && self.span.start == 0;
        match self.pause {
            Some('.') => !(is_initial || TITLES.has(self) || ABBREVIATIONS.has(self)),
            pause => matches!(pause, Some('!' | '?')),
        }
    }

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
