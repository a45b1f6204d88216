//! Reading a query: its terms, and the people, codes and dates that it names.
//!
//! Much depends on what the caller's memories hold, so a query is read in steps. Each step says
//! which terms it wants to know about, and the next takes their rarities.

mod spelling;

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::text::{Term, Word, codes, is_stop_word, words};
use scrubjay_prose::period::{self, Period};

pub(crate) use self::spelling::Respellings;

/// Only the rarest terms of a very long query are searched for.
const MOST_CLUES: usize = 64;

/// The rarity of each asked-for term that some memory holds.
pub(crate) type Rarities = HashMap<Term, f32>;

/// A query before anything has been looked up.
pub(crate) struct Reading<'text> {
    text: &'text str,
    words: Vec<Word<'text>>,
    wanted: Vec<Wanted>,
    period: Option<Period>,
}

struct Wanted {
    term: Term,
    role: Role,
    absence: Absence,
}

/// What it says about the query that no memory holds a term.
enum Absence {
    /// The term was only another way of writing something.
    Nothing,
    /// This word is misspelt, or goes unanswered.
    Word(Unknown),
    /// The same, unless the identifier that it is part of is held whole.
    Part(Unknown, Term),
    /// The query is about one particular thing that was never stored.
    Code,
}

/// A word of the query that no memory holds.
#[derive(Debug, Clone)]
pub(crate) struct Unknown {
    /// Nothing for a word that no respelling can mend. A long one has thousands of terms.
    spelling: Option<String>,
    /// Other words may say the same as a common word, but seldom the same as a name.
    pub(crate) is_name: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Word,
    /// A word with a capital that no new sentence explains.
    Proper,
    /// A path, version, error code or ticket number.
    Code,
    /// An identifier as a whole, or a code that may be only prose.
    Identifier,
    /// The month or the date that is asked about.
    Date,
    /// The name of a speaker, as a word.
    Name,
    /// The mark of that speaker's own messages.
    SaidBy,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clue {
    pub(crate) term: Term,
    pub(crate) role: Role,
    pub(crate) rarity: f32,
}

/// A query, as the ranker sees it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Query {
    pub(crate) clues: Vec<Clue>,
    pub(crate) unknown_words: Vec<Unknown>,
    pub(crate) has_unknown_code: bool,
    pub(crate) period: Option<Period>,
    pub(crate) asks_when: bool,
}

impl<'text> Reading<'text> {
    pub(crate) fn of(text: &'text str, now: Timestamp) -> Self {
        let mention = period::find(text, now);
        let dated = mention.as_ref().map_or(0..0, |mention| mention.span.clone());
        let period = mention.map(|mention| mention.period);
        let mut reading = Self { text, words: words(text).collect(), wanted: Vec::new(), period };
        reading.want_words(&dated);
        for code in codes(text) {
            if dated.contains(&code.span.start) && code.span.end <= dated.end {
                reading.want(code.within(), Role::Date, Absence::Nothing);
                continue;
            }
            let (role, absence) = match code.is_specific() {
                true => (Role::Code, Absence::Code),
                false => (Role::Identifier, Absence::Nothing),
            };
            reading.want(code.within(), role, absence);
            reading.want(code.whole(), role, Absence::Nothing);
        }
        reading
    }

    /// The terms whose rarities the next steps need.
    pub(crate) fn terms(&self) -> Vec<Term> {
        let speakers = self.possible_names().map(|(_, name)| Term::said_by(&name));
        self.wanted.iter().map(|wanted| wanted.term).chain(speakers).unique().collect()
    }

    /// The text to embed. People say "I" and "my" of themselves, so those stand in for a speaker.
    pub(crate) fn as_spoken(&self, rarities: &Rarities) -> String {
        let (mut spoken, mut copied) = (String::new(), 0);
        for (word, _) in self.names(rarities) {
            let between = &self.text[copied..word.start];
            if copied > 0 && between == " " {
                // The second word of one name.
                spoken.truncate(spoken.trim_end_matches('I').len());
            } else {
                spoken += between;
            }
            spoken += if word.folded().ends_with("'s") { "my" } else { "I" };
            copied = word.span().end;
        }
        spoken + &self.text[copied..]
    }

    pub(crate) fn resolve(self, rarities: &Rarities) -> Query {
        let names = self.names(rarities).map(|(_, name)| name).collect_vec();
        let name_terms: HashSet<Term> = names.iter().map(|name| Term::stemmed(name)).collect();
        let asks_when = self.asks_when();
        let mut query = Query { period: self.period, asks_when, ..Query::default() };
        for Wanted { term, role, absence } in self.wanted.into_iter().unique_by(|each| each.term) {
            let role = if name_terms.contains(&term) { Role::Name } else { role };
            match (rarities.get(&term), absence) {
                // A date has a signal of its own, and is not counted again as a word.
                (Some(_), _) if role == Role::Date => {
                    query.clues.push(Clue { term, role, rarity: 0.0 })
                }
                (Some(&rarity), _) => query.clues.push(Clue { term, role, rarity }),
                (None, Absence::Part(_, whole)) if rarities.contains_key(&whole) => {}
                (None, Absence::Word(word) | Absence::Part(word, _)) => {
                    query.unknown_words.push(word)
                }
                (None, Absence::Code) => query.has_unknown_code = true,
                (None, Absence::Nothing) => {}
            }
        }
        query.clues.sort_by(|left, right| right.rarity.total_cmp(&left.rarity));
        query.clues.truncate(MOST_CLUES);
        let speakers = names.iter().map(|name| Term::said_by(name)).unique().take(MOST_CLUES);
        query.clues.extend(speakers.map(|term| Clue { term, role: Role::SaidBy, rarity: 0.0 }));
        query
    }

    fn want(&mut self, term: Term, role: Role, absence: Absence) {
        self.wanted.push(Wanted { term, role, absence });
    }

    fn want_words(&mut self, dated: &Range<usize>) {
        let mut previous: Option<(usize, String)> = None;
        for word in self.words.clone() {
            let (folded, joined) = (word.folded(), word.joined_term());
            let is_dated = dated.contains(&word.start);
            let role = match is_dated {
                true if period::is_month(&folded) => Role::Date,
                false if joined.is_none() && self.is_proper(word) => Role::Proper,
                _ => Role::Word,
            };
            let spelling =
                Some(folded.replace('_', "")).filter(|word| spelling::is_correctable(word));
            let unknown = |is_name| Unknown { spelling: spelling.clone(), is_name };
            for term in word.terms() {
                let absence = match joined {
                    _ if is_dated => Absence::Nothing,
                    Some(whole) => Absence::Part(unknown(true), whole),
                    None => Absence::Word(unknown(role == Role::Proper)),
                };
                self.want(term, role, absence);
            }
            if let Some(term) = joined {
                self.want(term, Role::Identifier, Absence::Word(unknown(false)));
            }
            // "parse config" may be `parseConfig`.
            if let Some((end, first)) = previous.take()
                && end + 1 == word.start
                && !is_stop_word(&folded)
            {
                self.want(Term::stemmed(&(first + &folded)), Role::Word, Absence::Nothing);
            }
            previous = (!is_stop_word(&folded)).then_some((word.span().end, folded));
        }
    }

    fn is_proper(&self, word: Word<'_>) -> bool {
        let before = self.text[..word.start].trim_end();
        let opens_sentence = before.is_empty() || before.ends_with(['.', '?', '!', ':']);
        !opens_sentence && word.text.starts_with(char::is_uppercase)
    }

    /// In a query that uses capitals, "bill" is not Bill.
    fn possible_names(&self) -> impl Iterator<Item = (Word<'text>, String)> {
        let uses_capitals = self.text.contains(char::is_uppercase);
        self.words.iter().filter_map(move |&word| {
            let name = word.folded().trim_end_matches("'s").to_owned();
            let is_cased = !uses_capitals || !word.text.starts_with(char::is_lowercase);
            (is_cased && !is_stop_word(&name)).then_some((word, name))
        })
    }

    fn names(&self, rarities: &Rarities) -> impl Iterator<Item = (Word<'text>, String)> {
        self.possible_names().filter(|(_, name)| rarities.contains_key(&Term::said_by(name)))
    }

    fn asks_when(&self) -> bool {
        let opening = self.words.iter().take(4).map(Word::folded).collect_vec();
        let opening = opening.iter().map(String::as_str).collect_vec();
        opening.first() == Some(&"when")
            || opening.windows(2).any(|pair| {
                matches!(
                    pair,
                    ["how", "long"] | ["what" | "which", "year" | "month" | "day" | "date"]
                )
            })
    }
}

impl Query {
    /// The terms that make a memory a candidate.
    pub(crate) fn keywords(&self) -> Vec<Term> {
        let keywords = self.clues.iter().filter(|clue| clue.role != Role::SaidBy);
        keywords.map(|clue| clue.term).collect()
    }
}
