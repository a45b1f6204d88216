//! Splitting text into sentences, and those into words and values.

mod sort;

use std::ops::Range;

use scrubjay_core::text::{Term, fold, is_stop_word};

pub(crate) use self::sort::Sort;
use crate::lexicon::{
    ABBREVIATIONS, AUXILIARIES, COPULAS, DETERMINERS, FILLERS, GROUP, NEGATIONS, NOW, PREPOSITIONS,
    TITLES, Words,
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
    sentences.iter_mut().for_each(|sentence| sort::classify(sentence));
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
}
