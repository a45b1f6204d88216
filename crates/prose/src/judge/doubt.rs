//! When two clauses may not both be true, though neither surely replaces the other.

use super::{
    Verdict,
    gist::{Gist, Word, same_words, sorts},
};
use crate::token::Sort;

/// With the default model, texts this close are about one thing, given a subject in common.
const CLOSE: f32 = 0.6;
/// And this close, if the newer tells of something that has happened to that subject.
const NEAR: f32 = 0.45;
/// And this close, if it speaks of a change.
const AKIN: f32 = 0.35;
/// Texts further apart than this only share a word by chance.
const UNRELATED: f32 = 0.3;

pub(super) fn about(old: &Gist, new: &Gist, cosine: Option<f32>) -> Option<Verdict> {
    // What once was stays true, and so does what once happened.
    if (new.is_event() && (old.mood.is_past || new.verb_is.copula))
        || (old.is_fragment && new.is_fragment)
    {
        return None;
    }
    if cosine.is_some_and(|cosine| cosine < UNRELATED) {
        return None;
    }
    if takes_its_place(old, new) {
        return Some(Verdict::Conflicts);
    }
    if are_siblings(old, new) {
        return None;
    }

    if !shares_subject(old, new) {
        let is_reworded =
            reaches(cosine, CLOSE) && (new.mood.changes || has_rival_measure(old, new));
        return is_reworded.then_some(Verdict::MayConflict);
    }
    if new.mood.ceases || new.mood.denies != old.mood.denies {
        return about_an_end(old, new, reaches(cosine, CLOSE));
    }
    if new.ended.iter().any(|word| old.holds(word)) {
        return Some(Verdict::Conflicts);
    }
    about_a_value(old, new, cosine)
}

/// Whether two claims about one subject give it rival values.
fn about_a_value(old: &Gist, new: &Gist, cosine: Option<f32>) -> Option<Verdict> {
    let has_same_verb = old.has_same_verb(new);
    let is_refinement = old.beyond(new).is_empty()
        && old.subject.iter().all(|word| new.holds(word))
        && !new.verb_is.change;
    if is_refinement || (has_same_verb && old.verb_is.multiple) {
        return None;
    }

    let (rivals, measures) = (!rivals(old, new).is_empty(), has_rival_measure(old, new));
    let shares_topic = new.words().any(|word| {
        !word.is_author && old.holds(&word) && old.subject.iter().all(|own| own.term != word.term)
    });
    let has_one_value = old.has_same_relation(new)
        && (old.verb_is.single || (old.verb_is.copula && old.is_attribute));
    let (is_likely, is_possible) = if new.mood.changes {
        (
            has_one_value
                || (shares_topic && (has_same_verb || measures))
                || (measures && old.is_attribute),
            shares_topic
                || reaches(cosine, AKIN)
                || (new.verb_is.change && rivals)
                || (cosine.is_none() && old.is_attribute),
        )
    } else {
        (
            ((has_one_value || (has_same_verb && measures)) && old.has_same_subject(new))
                || (measures && shares_topic),
            (reaches(cosine, CLOSE) && (rivals || has_same_verb || shares_topic))
                || (has_same_verb && rivals && old.verb.is_some())
                || (new.is_event() && reaches(cosine, NEAR)),
        )
    };
    if is_likely && !new.mood.is_past {
        return Some(Verdict::Conflicts);
    }
    is_possible.then_some(Verdict::MayConflict)
}

fn reaches(cosine: Option<f32>, least: f32) -> bool {
    cosine.is_some_and(|cosine| cosine >= least)
}

/// The end of one thing says nothing about another.
fn about_an_end(old: &Gist, new: &Gist, is_close: bool) -> Option<Verdict> {
    let names_another = !sorts(&new.beyond(old)).is_empty() && !rivals(old, new).is_empty();
    let verb_is_held = new.verb.is_none_or(|term| old.holds(&Word::plain(term)));
    if names_another && !old.mood.denies {
        None
    } else if new.rest.iter().any(|word| old.holds(word)) || (new.rest.is_empty() && verb_is_held) {
        Some(Verdict::Conflicts)
    } else {
        (is_close && (new.verb.is_none() || !verb_is_held || old.mood.denies))
            .then_some(Verdict::MayConflict)
    }
}

/// The sorts of which each gives a value that the other does not.
fn rivals(old: &Gist, new: &Gist) -> Vec<Sort> {
    let own = |one: &Gist, other: &Gist| {
        sorts(&Vec::from_iter(one.words().filter(|word| !other.holds(word))))
    };
    let is_amount = |sort| matches!(sort, Sort::Number | Sort::Money | Sort::Time | Sort::Version);
    let are_rivals = |pair: [Sort; 2]| {
        pair[0] == pair[1] || (pair.into_iter().all(is_amount) && pair.contains(&Sort::Number))
    };
    let (was, mut is) = (own(old, new), own(new, old));
    is.retain(|&sort| was.iter().any(|&other| are_rivals([sort, other])));
    is
}

/// Two names need not name the same sort of thing, as two times or two prices do.
fn has_rival_measure(old: &Gist, new: &Gist) -> bool {
    rivals(old, new).iter().any(|&sort| sort != Sort::Name)
}

/// Whether somebody or something else now does the very same.
fn takes_its_place(old: &Gist, new: &Gist) -> bool {
    let is_sole = old.verb_is.sole_holder || (old.verb_is.copula && old.is_role);
    let is_contested = is_sole
        && !old.is_indefinite
        && old.verb == new.verb
        && !old.rest.is_empty()
        && same_words(&old.rest, &new.rest);
    let held = new.rest.iter().filter(|word| !word.is_author && old.holds(word)).count();
    // "Took over billing" names a post, and not who held it.
    let takes_over =
        new.mood.takes_over && held > 0 && (held > 1 || old.is_role || held == new.rest.len());
    let names_it =
        !new.ended.is_empty() && new.ended.iter().all(|word| old.holds(word)) && held > 0;
    !new.mood.is_past
        && !new.mood.denies
        && !old.has_same_subject(new)
        && (is_contested || takes_over || names_it)
}

/// "The EU store" and "the US store", "read timeout" and "connect timeout", or Ilse and Bram.
fn are_siblings(old: &Gist, new: &Gist) -> bool {
    let (only_old, only_new) = (unmatched(old, new), unmatched(new, old));
    let head = |gist: &Gist| gist.subject.last().map(|word| word.term);
    let differ_in_one =
        only_old.len() == 1 && only_new.len() == 1 && old.subject.len() == new.subject.len();
    let is_named = |gist: &Gist, words: &[Word]| {
        !sorts(words).is_empty() || (!gist.is_attribute && !words.is_empty())
    };
    (differ_in_one && head(old) == head(new))
        || (is_named(old, &only_old) && is_named(new, &only_new))
}

/// Whether the two are about one thing, however each is worded.
fn shares_subject(old: &Gist, new: &Gist) -> bool {
    let is_mostly_in = |one: &Gist, other: &Gist| {
        let own = Vec::from_iter(one.subject.iter().filter(|word| !word.is_author));
        let found = Vec::from_iter(own.iter().filter(|word| other.mentions(word)));
        // Half is enough if it is the half that tells it from others: "Starter" of "the Starter plan".
        let is_telling = found.iter().any(|word| word.sort.is_some() || word.term == own[0].term);
        found.len() * 2 > own.len()
            || (found.len() * 2 == own.len()
                && is_telling
                && one.subject.len() != other.subject.len())
    };
    // "I" and "we" do not tell one claim from another.
    let in_common = new.words().filter(|word| !word.is_author && old.holds(word)).count();
    let is_personal = old.subject.iter().all(|word| word.is_author);
    (old.has_same_subject(new) && !old.subject.is_empty())
        || is_mostly_in(old, new)
        || (is_mostly_in(new, old) && in_common > usize::from(!new.mood.changes))
        || (is_personal && in_common > usize::from(!new.subject.iter().all(|word| word.is_author)))
}

/// The words of one's subject that the other lacks.
fn unmatched(one: &Gist, other: &Gist) -> Vec<Word> {
    one.subject.iter().filter(|word| !other.mentions(word)).copied().collect()
}
