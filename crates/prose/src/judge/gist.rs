//! A clause reduced to what two clauses can be compared by.

use itertools::Itertools as _;
use scrubjay_core::text::{Term, fold};

use crate::{
    clause::{Clause, Mood},
    lexicon::{
        COPULAS, DETERMINERS, DWELLS, KIN, MOVES, MULTIPLE, PREPOSITIONS, PRONOUNS, SELF, SETTINGS,
        SINGLE, SOLE_HOLDERS, Words,
    },
    token::{Sort, Token},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Word {
    pub(super) term: Term,
    pub(super) sort: Option<Sort>,
    /// It stands for "I" or "my".
    pub(super) is_author: bool,
}

impl Word {
    pub(super) fn plain(term: Term) -> Self {
        Self { term, sort: None, is_author: false }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Gist {
    pub(super) subject: Vec<Word>,
    /// Nothing for "is" and "has".
    pub(super) verb: Option<Term>,
    pub(super) verb_is: VerbClass,
    /// The word that joins the verb to its value: "at" in "works at".
    pub(super) particle: Option<Term>,
    pub(super) rest: Vec<Word>,
    pub(super) ended: Vec<Word>,
    qualifier: Vec<Word>,
    aside: Vec<Word>,
    pub(super) mood: Mood,
    /// The subject is one of something's attributes, as "Bram's desk" is and "Bram" is not.
    pub(super) is_attribute: bool,
    /// It has no verb, as a title or an item of a list has none.
    pub(super) is_fragment: bool,
    /// The rest begins with "a", and so is one of many.
    pub(super) is_indefinite: bool,
    /// The subject has one value, as "the default branch" does and "the cabin" does not.
    pub(super) is_setting: bool,
    /// The rest is a post that one holds at a time: "the release manager".
    pub(super) is_role: bool,
    /// The "mother" of "Bram's mother".
    relative: Option<Word>,
    /// The rest begins with "the".
    pub(super) is_definite: bool,
    /// Its words in an order that rewording does not change.
    wording: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct VerbClass {
    pub(super) copula: bool,
    pub(super) single: bool,
    pub(super) multiple: bool,
    pub(super) sole_holder: bool,
    pub(super) change: bool,
    pub(super) moving: bool,
    pub(super) dwelling: bool,
}

impl Gist {
    pub(crate) fn of(clause: &Clause<'_>, author: &str) -> Self {
        let author = Term::stemmed(&fold(author));
        let words = |tokens: &[Token<'_>]| {
            let of_token = |token: &Token<'_>| match SELF.has(token) {
                true => vec![Word { term: author, sort: None, is_author: true }],
                false => token
                    .terms()
                    .into_iter()
                    .map(|term| Word { term, sort: token.sort, is_author: false })
                    .collect(),
            };
            let is_said = |token: &&Token<'_>| {
                SELF.has(token) || (token.is_content() && !PRONOUNS.has(token))
            };
            let without_cue = tokens
                .iter()
                .enumerate()
                .filter(|&(at, token)| !(token.is("days") && at > 0 && tokens[at - 1].is("these")));
            without_cue.map(|(_, token)| token).filter(is_said).flat_map(of_token).collect_vec()
        };
        let verb = clause.verb();
        let is = |list: &Words| verb.is_some_and(|verb| list.has(verb));
        let copula =
            verb.is_none() && clause.verbs.iter().all(|token| !token.lower.starts_with("ha"));
        let subject = words(&clause.subject);
        let is_name = clause
            .subject
            .iter()
            .all(|token| token.is_capitalised() && !token.is_possessive && !DETERMINERS.has(token));
        let is_pronoun = clause
            .subject
            .iter()
            .all(|token| !token.is_content() || (SELF.has(token) && !token.is_possessive));
        Self {
            verb: verb.map(|verb| verb.stem),
            verb_is: VerbClass {
                copula,
                single: is(&SINGLE),
                multiple: is(&MULTIPLE)
                    || (copula && clause.rest.first().is_some_and(|first| MULTIPLE.has(first))),
                sole_holder: is(&SOLE_HOLDERS) && !clause.mood.is_passive,
                change: clause.has_change_verb(),
                moving: is(&MOVES),
                dwelling: is(&DWELLS),
            },
            particle: clause
                .rest
                .first()
                .filter(|first| PREPOSITIONS.has(first))
                .map(|first| first.stem),
            rest: [words(&clause.rest), words(&clause.qualifier)].concat(),
            qualifier: words(&clause.qualifier),
            ended: words(&clause.ended),
            aside: words(&clause.aside),
            mood: clause.mood,
            is_attribute: !is_name && !is_pronoun,
            is_indefinite: clause.rest.first().is_some_and(|first| first.is("a") || first.is("an")),
            is_setting: clause.subject.iter().any(|token| SETTINGS.has(token)),
            is_role: clause.rest.first().is_some_and(|first| first.is_any(&["the", "our", "my"])),
            relative: clause
                .subject
                .last()
                .filter(|last| KIN.has(last))
                .map(|last| Word::plain(last.stem)),
            is_fragment: clause.verbs.is_empty()
                && !clause.mood.changes
                && clause.subject.last().is_none_or(|last| last.pause != Some(':')),
            is_definite: clause.rest.first().is_some_and(|first| first.is("the")),
            wording: wording(clause),
            subject,
        }
    }

    /// Whether the two differ only in wording, and so in no number, name, negation or role.
    pub(super) fn says_the_same_as(&self, other: &Self) -> bool {
        let unvoiced = |mood: Mood| Mood { is_passive: false, ..mood };
        !self.wording.is_empty()
            && self.wording == other.wording
            && unvoiced(self.mood) == unvoiced(other.mood)
    }

    /// Whether it only tells of something that happened.
    pub(super) fn is_event(&self) -> bool {
        self.mood.is_past && !self.mood.changes
    }

    /// All that it says holds.
    pub(super) fn words(&self) -> impl Iterator<Item = Word> {
        let verb = self.verb.map(Word::plain);
        self.subject.iter().chain(&self.rest).chain(&self.aside).copied().chain(verb)
    }

    pub(super) fn holds(&self, word: &Word) -> bool {
        self.words().any(|own| own.term == word.term)
    }

    pub(super) fn mentions(&self, word: &Word) -> bool {
        self.holds(word) || self.ended.iter().any(|own| own.term == word.term)
    }

    /// What this says of its subject that the other does not.
    pub(super) fn beyond(&self, other: &Self) -> Vec<Word> {
        self.rest.iter().filter(|word| !other.holds(word)).copied().collect()
    }

    /// Whether the two are said of different settings, or one of somebody's relative.
    pub(super) fn is_set_apart_from(&self, other: &Self) -> bool {
        let is_own = |one: &Self, other: &Self| one.qualifier.iter().any(|word| !other.holds(word));
        let is_relative =
            |one: &Self, other: &Self| one.relative.is_some_and(|word| !other.holds(&word));
        let are_both_relatives = self.relative.is_some() && other.relative.is_some();
        (is_own(self, other) && is_own(other, self))
            || is_relative(other, self)
            || (are_both_relatives && is_relative(self, other))
    }

    pub(super) fn has_same_verb(&self, other: &Self) -> bool {
        self.verb == other.verb && self.verb_is.copula == other.verb_is.copula
    }

    /// The verb with its particle: "works at" is not "works on".
    pub(super) fn has_same_relation(&self, other: &Self) -> bool {
        self.has_same_verb(other) && self.particle == other.particle
    }

    pub(super) fn has_same_subject(&self, other: &Self) -> bool {
        same_words(&self.subject, &other.subject)
    }
}

pub(super) fn same_words(left: &[Word], right: &[Word]) -> bool {
    let terms =
        |words: &[Word]| words.iter().map(|word| word.term).sorted_unstable().dedup().collect_vec();
    terms(left) == terms(right)
}

/// The sorts of value among some words.
pub(super) fn sorts(words: &[Word]) -> Vec<Sort> {
    words.iter().filter_map(|word| word.sort).sorted_unstable().dedup().collect()
}

/// Turns "Y is what X does", "Y is done by X" and "Y is X" each into one order.
fn wording(clause: &Clause<'_>) -> Vec<String> {
    let said = |tokens: &[Token<'_>]| {
        let is_said =
            |token: &&Token<'_>| !COPULAS.has(token) && !token.is_any(&["a", "an", "the"]);
        let form = |token: &Token<'_>| match token.sort {
            Some(Sort::Code | Sort::Path) => token.text.to_owned(),
            _ => token.lower.clone(),
        };
        tokens.iter().filter(is_said).map(form).collect_vec()
    };
    let (subject, mut verbs, rest) =
        (said(&clause.subject), said(&clause.verbs), said(&clause.rest));
    // The voice changes a verb's form, and the mood keeps its tense.
    let root = |verb: &String| format!("{:?}", Term::stemmed(verb));
    let parts = match rest.split_first() {
        Some((first, tail))
            if verbs.is_empty() && ["what", "who", "where"].contains(&first.as_str()) =>
        {
            let Some((verb, doer)) = tail.split_last() else { return Vec::new() };
            [doer.to_vec(), vec![root(verb)], subject]
        }
        Some((first, doer)) if clause.mood.is_passive && first == "by" => {
            [doer.to_vec(), verbs.iter().map(root).collect(), subject]
        }
        _ if verbs.is_empty() && !clause.verbs.is_empty() && rest < subject => {
            [rest, vec![String::new()], subject]
        }
        _ => {
            verbs = verbs.iter().map(root).collect();
            verbs.extend((verbs.is_empty() || clause.mood.is_passive).then(String::new));
            [subject, verbs, rest]
        }
    };
    [parts.concat(), said(&clause.ended), said(&clause.aside)].concat()
}
