//! One typed sentence, and finding phrases and names in it.

use std::ops::Range;

use scrubjay_core::text::is_stop_word;

use crate::{
    lexicon::{DETERMINERS, NEGATIONS, OPENERS, PREPOSITIONS, REASONS, TITLES, UNSURE},
    token::{Sentence, Sort, Token, sentences},
};

const GREETINGS: &[&str] = &["hi", "hello", "hey", "dear", "thanks", "thank you", "good morning"];
/// After one of these, nothing is said to be so.
const SUSPENDERS: &[&str] = &[
    "how",
    "why",
    "what",
    "once",
    "when",
    "until",
    "before",
    "waiting",
    "need",
    "needs",
    "hope",
    "hopefully",
    "doubt",
    "suppose",
    "assuming",
];
const ASKING: &[&str] = &[
    "is", "are", "did", "have", "has", "can", "could", "shall", "should", "would", "who",
    "will we", "will you", "do we", "do you",
];
const TOPIC_CUES: &[&str] = &["about", "regarding", "discussed", "to discuss"];
const CODE_MARKS: [&str; 9] = ["{", "}", "==", "=>", "::", ");", " = ", "&&", " --"];
const LONGEST_NAME: usize = 3;
const LONGEST_TOPIC: usize = 5;

pub(super) struct Line<'text> {
    pub(super) text: &'text str,
    pub(super) tokens: Sentence<'text>,
    /// Where `text` begins in the text that the tokens' spans refer to.
    offset: usize,
}

impl<'text> Line<'text> {
    pub(super) fn all(text: &'text str) -> Vec<Self> {
        let line = |mut tokens: Sentence<'text>| {
            // So that "let's" and "let us" read alike.
            tokens.dedup_by(|next, word| word.is("let") && (next.is("is") || next.is("us")));
            let (start, last) = (tokens.first()?.span.start, tokens.last()?.span.end);
            let end = text[last..].find(char::is_whitespace).map_or(text.len(), |gap| last + gap);
            Some(Self { text: &text[start..end], tokens, offset: start })
        };
        let prose = |line: &Self| {
            let start = text[..line.offset].rfind('\n').map_or(0, |at| at + 1);
            let row = text[start..].lines().next().unwrap_or_default();
            // A quoted row is somebody else's.
            !row.trim_start().starts_with('>')
                && !CODE_MARKS.iter().any(|mark| line.text.contains(mark))
        };
        sentences(text).into_iter().filter_map(line).filter(prose).collect()
    }

    pub(super) fn is_statement(&self) -> bool {
        !self.text.ends_with('?') && self.opening(ASKING).is_none()
    }

    /// The longest of the phrases that begins at this word.
    pub(super) fn phrase_at(&self, at: usize, phrases: &[&str]) -> Option<Range<usize>> {
        let length = |phrase: &&str| {
            let mut tokens = self.tokens.get(at..)?.iter();
            let fits =
                phrase.split(' ').all(|word| tokens.next().is_some_and(|token| token.is(word)));
            fits.then(|| phrase.split(' ').count())
        };
        phrases.iter().filter_map(length).max().map(|length| at..at + length)
    }

    pub(super) fn opening(&self, phrases: &[&str]) -> Option<Range<usize>> {
        self.phrase_at(0, phrases)
    }

    /// An opening with a colon after it.
    pub(super) fn heading(&self, phrases: &[&str]) -> Option<Range<usize>> {
        self.opening(phrases).filter(|cue| self.tokens[cue.end - 1].pause == Some(':'))
    }

    pub(super) fn find(&self, phrases: &[&str]) -> Option<Range<usize>> {
        (0..self.tokens.len()).find_map(|at| self.phrase_at(at, phrases))
    }

    /// The first of the phrases, unless what goes before it doubts or denies it.
    pub(super) fn asserted(&self, phrases: &[&str]) -> Option<Range<usize>> {
        self.find(phrases).filter(|cue| !self.is_in_doubt(cue.start) && !self.is_denied(cue.start))
    }

    pub(super) fn is_in_doubt(&self, at: usize) -> bool {
        let is_condition = |token: &Token<'_>| token.is("if") || token.is("unless");
        let suspends = |token: &Token<'_>| UNSURE.has(token) || token.is_any(SUSPENDERS);
        self.tokens[..at].iter().any(is_condition) || self.clause_before(at).iter().any(suspends)
    }

    pub(super) fn is_denied(&self, at: usize) -> bool {
        self.clause_before(at).iter().any(|token| NEGATIONS.has(token))
    }

    /// The words since the last comma or conjunction.
    pub(super) fn clause_before(&self, at: usize) -> &[Token<'text>] {
        let ends_clause =
            |token: &Token<'_>| token.pause.is_some() || token.is_any(&["and", "but", "so"]);
        let before = &self.tokens[..at];
        &before[before.iter().rposition(ends_clause).map_or(0, |end| end + 1)..]
    }

    pub(super) fn pauses_after(&self, cue: &Range<usize>) -> bool {
        self.tokens[cue.end - 1].pause.is_some()
    }

    /// These words as they were typed.
    pub(super) fn words(&self, range: Range<usize>) -> &'text str {
        let tokens = self.tokens.get(range).unwrap_or_default();
        let ends = tokens.first().zip(tokens.last());
        ends.map_or("", |(first, last)| {
            &self.text[first.span.start - self.offset..last.span.end - self.offset]
        })
    }

    /// Where the reason for what begins at `from` is given, or else the end.
    pub(super) fn reason_at(&self, from: usize) -> usize {
        self.find(&["because", "since", "due to", "given that"])
            .map(|cue| cue.start)
            .filter(|&at| at >= from)
            .unwrap_or(self.tokens.len())
    }

    /// The words of the person's name that begins here.
    pub(super) fn name_at(&self, at: usize) -> Option<Range<usize>> {
        let tokens = self.tokens.get(at..)?;
        if tokens.first()?.text.starts_with('@') {
            return Some(at..at + 1);
        }
        let mut goes_on = true;
        let is_next_part = |token: &&Token<'_>| {
            std::mem::replace(&mut goes_on, token.pause.is_none() || TITLES.has(token))
                && is_name(token)
        };
        let length = tokens.iter().take(LONGEST_NAME).take_while(is_next_part).count();
        (length > 0).then_some(at..at + length)
    }

    pub(super) fn name(&self, words: Range<usize>) -> &'text str {
        self.words(words).trim_start_matches('@')
    }

    /// The list of names that begins here, as in "Ana, Bo and Cy".
    pub(super) fn names_at(&self, mut at: usize) -> Vec<&'text str> {
        let mut names = Vec::new();
        while let Some(name) = self.name_at(at) {
            names.push(self.name(name.clone()));
            match self.phrase_at(name.end, &["and", "&"]) {
                Some(link) => at = link.end,
                None if self.tokens[name.end - 1].pause == Some(',') => at = name.end,
                None => break,
            }
        }
        names
    }

    /// Who is greeted or called by name.
    pub(super) fn addressee(&self) -> Option<&'text str> {
        let greeted = self.find(GREETINGS).and_then(|greeting| self.name_at(greeting.end));
        let is_called = |name: &Range<usize>| {
            self.text.starts_with('@')
                || (self.tokens[name.end - 1].pause == Some(',')
                    && self.phrase_at(name.end, &["i", "we", "please", "go", "let"]).is_some()
                    && !self.tokens[0].lower.ends_with("ed")
                    && !self.tokens[0].lower.ends_with("ly"))
        };
        greeted.or_else(|| self.name_at(0).filter(is_called)).map(|name| self.name(name))
    }

    /// What it says that it is about.
    pub(super) fn topic(&self) -> Option<String> {
        let cue = self.find(TOPIC_CUES).filter(|cue| !self.pauses_after(cue))?;
        let start = cue.end + usize::from(DETERMINERS.has(self.tokens.get(cue.end)?));
        let mut goes_on = true;
        let is_part = |token: &&Token<'_>| {
            let is_when =
                matches!(token.sort, Some(Sort::Weekday | Sort::Time)) || OPENERS.has(token);
            let is_plain = token.is_content() && !is_stop_word(&token.lower) && !REASONS.has(token);
            std::mem::replace(&mut goes_on, token.pause.is_none()) && is_plain && !is_when
        };
        let length = self.tokens[start..].iter().take(LONGEST_TOPIC).take_while(is_part).count();
        let is_amount = self.tokens.get(start)?.sort == Some(Sort::Number);
        (length > 0 && !is_amount).then(|| self.words(start..start + length).to_owned())
    }
}

fn is_name(token: &Token<'_>) -> bool {
    token.is_capitalised()
        && token.text.contains(char::is_lowercase)
        && matches!(token.sort, None | Some(Sort::Name))
        && !token.is_possessive
        && !is_stop_word(&token.lower)
        && !token.is_in(&[&OPENERS, &PREPOSITIONS, &DETERMINERS])
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
