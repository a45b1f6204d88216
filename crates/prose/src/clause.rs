//! Finding who a sentence is about, what it says of them, and what it says has ended.

mod split;
mod verb;

use itertools::Itertools as _;
use scrubjay_core::text::{Term, year};

use self::verb::VerbGroup;
pub(crate) use self::verb::is_known as is_known_verb;
use crate::{
    lexicon::{
        ADDING, CHANGES, ENDS, FORMERLY, GROUP, LINKS, NEGATIONS, NOW, PASSING, PRONOUNS, REPLACES,
        SELF, UNSURE, is_past_form,
    },
    token::{Sentence, Sort, Token},
};

#[derive(Debug, Clone, Default)]
pub(crate) struct Clause<'text> {
    pub(crate) subject: Vec<Token<'text>>,
    /// From the first auxiliary to the main verb.
    pub(crate) verbs: Vec<Token<'text>>,
    /// What is said to hold.
    pub(crate) rest: Vec<Token<'text>>,
    /// What is said to have ended: after "no longer", "instead of" and the like.
    pub(crate) ended: Vec<Token<'text>>,
    /// Where or when it holds, if the sentence opens with that.
    pub(crate) qualifier: Vec<Token<'text>>,
    /// Remarks after a comma.
    pub(crate) aside: Vec<Token<'text>>,
    pub(crate) mood: Mood,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Mood {
    /// It sets the present against an earlier time.
    pub(crate) changes: bool,
    /// It only ends something, and gives nothing in its place.
    pub(crate) ceases: bool,
    /// It gives a post a new holder.
    pub(crate) takes_over: bool,
    pub(crate) denies: bool,
    pub(crate) adds: bool,
    pub(crate) is_unsure: bool,
    /// It is about the future, or a short while.
    pub(crate) is_tentative: bool,
    /// It tells of something that happened, or once was.
    pub(crate) is_past: bool,
    /// It says outright that it is about how things used to be.
    pub(crate) is_former: bool,
    pub(crate) is_passive: bool,
    /// It lists several things.
    pub(crate) is_list: bool,
}

pub(crate) fn clauses<'text>(sentences: &[Sentence<'text>]) -> Vec<Clause<'text>> {
    let mut clauses = Vec::<Clause<'_>>::new();
    for sentence in sentences {
        let is_question = sentence.last().is_some_and(|last| last.pause == Some('?'));
        let (lead, parts) = split::sentence(sentence);
        for part in parts {
            let mut clause = Clause::read(&part, &lead);
            clause.mood.is_unsure |= is_question;
            let refers_back = clause.subject.iter().all(|token| PRONOUNS.has(token));
            if let Some(last) = clauses.last().filter(|_| refers_back) {
                clause.subject.clone_from(&last.subject);
                clause.mood.is_unsure |= last.mood.is_unsure;
            }
            clauses.push(clause);
        }
    }
    clauses
}

impl<'text> Clause<'text> {
    pub(crate) fn verb(&self) -> Option<&Token<'text>> {
        self.verbs.iter().rfind(|token| token.is_content() && !ADDING.has(token))
    }

    /// Whether its verb is one that gives a new value.
    pub(crate) fn has_change_verb(&self) -> bool {
        let gives_value = || self.rest.iter().any(|token| token.is("to"));
        self.verb().is_some_and(|verb| CHANGES.has(verb) && is_past_form(&verb.lower))
            && gives_value()
    }

    fn read(part: &split::Part<'_, 'text>, lead: &split::Lead<'_, 'text>) -> Self {
        let VerbGroup { span, is_passive } = verb::find(part.main);
        let mut clause = Self {
            subject: part.main[..span.start].to_vec(),
            verbs: part.main[span.clone()].to_vec(),
            rest: part.main[span.end..].to_vec(),
            qualifier: lead.qualifier.to_vec(),
            aside: part.aside.to_vec(),
            ..Self::default()
        };
        clause.mood =
            clause.sense(&lead.words.iter().chain(part.main).chain(part.aside).collect_vec());
        clause.mood.is_passive = is_passive;
        clause.mood.is_former |= lead.is_past;
        clause.find_ended();
        clause.promote_object();
        clause.drop_when();
        clause
    }

    fn sense(&self, all: &[&Token<'_>]) -> Mood {
        let says = |phrase: &str| {
            let words = phrase.split(' ').collect_vec();
            all.windows(words.len())
                .any(|run| run.iter().zip(&words).all(|(token, word)| token.is(word)))
        };
        let any = |test: fn(&Token<'_>) -> bool| all.iter().any(|token| test(token));
        let is_intent =
            ["plans to", "plan to", "wants to", "want to", "intends to", "said that", "thinks"];
        let used_to = says("used to")
            && !self.verbs.first().is_some_and(|first| first.is("is") || first.is("are"));
        let first_verb = self.verbs.iter().find(|token| !NOW.has(token) && !ADDING.has(token));
        Mood {
            changes: any(|token| NOW.has(token))
                || ["these days", "no longer", "any more", "going forward", "rather than"]
                    .into_iter()
                    .any(says),
            denies: self.verbs.iter().chain(self.rest.first()).any(|token| NEGATIONS.has(token)),
            adds: any(|token| ADDING.has(token))
                || ["as well", "in addition", "a second"].into_iter().any(says),
            is_unsure: any(|token| UNSURE.has(token) && token.sort.is_none())
                || is_intent.into_iter().any(says),
            is_tentative: any(|token| PASSING.has(token) || token.is("will"))
                || ["this week", "next week", "next month", "next year", "going to", "for a"]
                    .into_iter()
                    .any(says),
            is_past: first_verb.is_some_and(|verb| is_past_form(&verb.lower)),
            is_former: (used_to || says("back in") || any(|token| FORMERLY.has(token)))
                && !any(|token| token.is("now")),
            is_list: self
                .rest
                .iter()
                .chain(&self.aside)
                .any(|token| LINKS.has(token) || token.is("or"))
                || self.aside.first().is_some_and(|first| first.sort.is_some()),
            ..Mood::default()
        }
    }

    fn find_ended(&mut self) {
        let position = |tokens: &[Token<'_>], first: &str, second: &str| {
            tokens.windows(2).position(|pair| pair[0].is(first) && pair[1].is(second))
        };
        for tokens in [&mut self.rest, &mut self.aside] {
            let contrast =
                position(tokens, "instead", "of").or_else(|| position(tokens, "rather", "than"));
            let is_contrast = |token: &Token<'_>| token.is("not") || token.is("replacing");
            if let Some(at) = contrast
                .or_else(|| tokens.iter().position(is_contrast).filter(|_| !self.mood.denies))
            {
                self.ended = tokens.split_off(at).split_off(1);
                self.mood.changes = true;
                return;
            }
        }
        let Some(verb) = self.verb().cloned() else { return };
        let has_happened = is_past_form(&verb.lower)
            && (!self.mood.is_passive || self.mood.is_past || self.verbs.len() > 2);
        let takes_over = verb.stem == Term::stemmed("take")
            && self.rest.first().is_some_and(|next| next.is("over"));
        let gives_up = verb.is("gave") && self.rest.first().is_some_and(|next| next.is("up"));
        if self.mood.denies {
            self.mood.ceases = self.mood.changes;
        } else if self.has_change_verb() || takes_over {
            self.mood.takes_over = takes_over;
            self.ended = self.take_phrase("from", &["to", "as"]);
            (self.mood.changes, self.mood.is_past) = (true, self.is_dated());
        } else if REPLACES.has(&verb) && has_happened {
            let end =
                self.rest.iter().position(|token| token.is_any(&["with", "as", "by", "for", "in"]));
            self.ended = match self.mood.is_passive {
                true => self.subject.clone(),
                false => self.rest.drain(..end.unwrap_or(self.rest.len())).collect(),
            };
            (self.mood.changes, self.mood.is_past) = (true, self.is_dated());
        } else if (ENDS.has(&verb) && has_happened) || gives_up {
            self.verbs.clear();
            self.mood = Mood { changes: true, ceases: true, is_past: false, ..self.mood };
        }
    }

    /// Whether it names a year, which sets it in the past more firmly than its tense.
    fn is_dated(&self) -> bool {
        let is_year = |token: &Token<'_>| year(&token.lower).is_some();
        self.rest.windows(2).any(|pair| pair[0].is("in") && is_year(&pair[1]))
    }

    /// Removes the words from `opening` up to the next of `closings`, and returns them.
    fn take_phrase(&mut self, opening: &str, closings: &[&str]) -> Vec<Token<'text>> {
        let Some(start) = self.rest.iter().position(|token| token.is(opening)) else {
            return Vec::new();
        };
        let length = self.rest[start..].iter().position(|token| token.is_any(closings));
        self.rest
            .drain(start..length.map_or(self.rest.len(), |length| start + length))
            .skip(1)
            .collect()
    }

    /// In "moved to Oslo last week", only Oslo is the new value.
    fn drop_when(&mut self) {
        let length = match &self.rest[..] {
            [.., last] if last.is("yesterday") || last.is("recently") => 1,
            [.., first, _] if first.is("last") => 2,
            [.., first, last]
                if (first.is("on") || first.is("in"))
                    && matches!(last.sort, Some(Sort::Weekday | Sort::Month)) =>
            {
                2
            }
            [.., _, _, last] if last.is("ago") => 3,
            _ => 0,
        };
        if self.mood.ceases && !self.mood.denies || self.has_change_verb() {
            let kept = self.rest.len() - length;
            if self.rest[..kept].iter().any(Token::is_content) {
                self.rest.truncate(kept);
            }
        }
    }

    /// "We moved the standup to ten" is about the standup.
    fn promote_object(&mut self) {
        let Some(to) =
            self.rest.iter().position(|token| token.is("to")).filter(|_| self.has_change_verb())
        else {
            return;
        };
        let object = &self.rest[..to];
        let is_own =
            object.first().is_some_and(|first| first.is_any(&["his", "her", "its", "their"]));
        if object.iter().any(|token| token.is_content() && token.sort != Some(Sort::Number)) {
            let is_agent = self.subject.iter().all(|token| GROUP.has(token) || SELF.has(token));
            if !is_own || is_agent {
                self.subject.clear();
            }
            self.subject.extend(self.rest.drain(..to));
        }
    }
}
