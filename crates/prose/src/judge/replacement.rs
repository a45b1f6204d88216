//! The few ways in which one clause surely replaces another.

use super::gist::{Gist, Word, same_words, sorts};
use crate::token::Sort;

pub(super) fn is_sure(old: &Gist, new: &Gist) -> bool {
    if !new.mood.changes || new.mood.is_past || new.mood.is_tentative || old.is_event() {
        return false;
    }
    if old.mood.denies || old.mood.ceases {
        return resumes(old, new);
    }
    if new.mood.ceases {
        return ceases(old, new);
    }
    if old.has_same_subject(new) {
        names_what_ended(old, new) || gives_new_value(old, new)
    } else {
        passes_on(old, new)
    }
}

/// "Bram does not drive", then "Bram now drives".
fn resumes(old: &Gist, new: &Gist) -> bool {
    !new.mood.denies
        && !new.mood.ceases
        && old.has_same_subject(new)
        && old.verb == new.verb
        && same_words(&old.rest, &new.rest)
}

/// "We ship to Norway", then "We no longer ship to Norway".
fn ceases(old: &Gist, new: &Gist) -> bool {
    let verb = new.verb.map(Word::plain);
    let ended = Vec::from_iter(verb.into_iter().chain(new.rest.iter().copied()));
    // The end of "yoga on Mondays" is not the end of yoga, but that of yoga ends it on Mondays too.
    let is_about_the_same = match new.verb {
        Some(_) => old.verb == new.verb && (new.particle.is_none() || old.particle == new.particle),
        // "Quit gluten" does not end an allergy to it, and nor does "stopped the service" end owning it.
        None => {
            let names_the_verb = new.rest.iter().any(|word| Some(word.term) == old.verb);
            names_the_verb || (new.mood.denies && old.verb.is_none()) || old.verb_is.single
        }
    };
    old.has_same_subject(new)
        && is_about_the_same
        && !ended.is_empty()
        && ended.iter().all(|word| old.holds(word))
}

/// "Quill builds on Jenkins", then "Quill builds on Buildkite instead of Jenkins".
fn names_what_ended(old: &Gist, new: &Gist) -> bool {
    let was_value =
        |word: &Word| old.rest.iter().any(|own| own.term == word.term) && !new.holds(word);
    // "Tea in the evening" and "coffee in the morning, not tea" are about two things.
    let is_all_answered = old.beyond(new).iter().all(|word| new.mentions(word));
    (old.has_same_relation(new) || (new.verb_is.change && !old.verb_is.multiple))
        && is_all_answered
        && new.ended.iter().any(was_value)
        && new.ended.iter().all(|word| old.holds(word))
}

/// "Standup is at 9:15", then "Standup is now at 10" or "Standup moved to 10:00".
fn gives_new_value(old: &Gist, new: &Gist) -> bool {
    let (gone, come) = (old.beyond(new), new.beyond(old));
    if gone.is_empty() || come.is_empty() || !new.ended.is_empty() || old.verb_is.multiple {
        return false;
    }
    let are_values = |words: &[Word]| words.iter().all(|word| word.sort.is_some());
    // A day and its month are one value. Two sorts otherwise may be a value and when it applies.
    let (was, is) = (value_sorts(&gone), value_sorts(&come));
    let ([was], [is]) = (&was[..], &is[..]) else {
        let is_one_swap = gone.len() == 1 && come.len() == 1 && was.is_empty() && is.is_empty();
        return is_one_swap
            && old.has_same_relation(new)
            && old.verb_is.copula
            && old.is_setting
            && old.particle.is_none();
    };
    let are_names = [was, is].iter().all(|sort| matches!(sort, Sort::Name | Sort::Tool(_)));
    if !are_values(&come) || (was != is && !(are_names && [was, is].contains(&&Sort::Name))) {
        return false;
    }
    if *is == Sort::Platform {
        return false;
    }
    if old.has_same_relation(new) {
        let has_one_value = old.verb_is.single
            || old.verb_is.moving
            || (old.verb_is.copula && old.is_attribute && old.rest.len() == gone.len());
        let is_measure = !matches!(is, Sort::Name | Sort::Code | Sort::Path | Sort::Weekday);
        let has_purpose = old.rest.len() > gone.len() && old.particle.is_none();
        return are_values(&gone)
            && (has_one_value || (was == is && is_measure && (has_purpose || !are_names)));
    }
    if !new.verb_is.change {
        return false;
    }
    if are_names && was != is || *is == Sort::Name {
        // A name alone does not say what it names, but a home is what people move from.
        return new.verb_is.moving
            && (old.verb_is.dwelling || (old.verb_is.moving && old.verb_is.change))
            && *is == Sort::Name;
    }
    *is != Sort::Code && (*is != Sort::Number || are_values(&gone))
}

/// "Ilse owns billing", then "Bram now owns billing" or "Bram took over billing from Ilse".
fn passes_on(old: &Gist, new: &Gist) -> bool {
    let (gone, come) = (old.beyond(new), new.beyond(old));
    if old.rest.is_empty() || old.subject.is_empty() || new.subject.is_empty() || new.mood.denies {
        return false;
    }
    if same_words(&new.ended, &old.subject) {
        return come.is_empty() && !new.rest.is_empty() && gone.is_empty();
    }
    // "The proxy is nginx", then "Caddy replaced nginx as the proxy".
    if !new.ended.is_empty() {
        return same_words(&new.ended, &old.rest) && same_words(&new.rest, &old.subject);
    }
    let is_sole_role = old.verb_is.sole_holder || (old.verb_is.copula && old.is_definite);
    let are_holders = !old.is_attribute
        && !new.is_attribute
        && old.subject.iter().all(|word| !new.mentions(word));
    is_sole_role
        && are_holders
        && old.has_same_relation(new)
        && !old.is_indefinite
        && same_words(&old.rest, &new.rest)
}

fn value_sorts(words: &[Word]) -> Vec<Sort> {
    let mut sorts = sorts(words);
    if sorts.contains(&Sort::Month) {
        sorts.retain(|&sort| sort != Sort::Number);
    }
    if sorts.iter().any(|sort| matches!(sort, Sort::Tool(_))) {
        sorts.retain(|&sort| sort != Sort::Name);
    }
    sorts
}
