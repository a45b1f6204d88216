//! Finding a clause's verb, which parts its subject from what is said of it.

use std::ops::Range;

use crate::{
    lexicon::{
        AUXILIARIES, CHANGES, COPULAS, DETERMINERS, ENDS, FILLERS, GROUP, HUMAN, MULTIPLE,
        NEGATIONS, NOW, OTHERS, PREPOSITIONS, PRONOUNS, RELATIVES, REPLACES, SINGLE, SOLE_HOLDERS,
        TECHNICAL, is_past_form,
    },
    token::Token,
};

pub(super) struct VerbGroup {
    /// Empty if there is no verb. It is then where the subject most likely ends.
    pub(super) span: Range<usize>,
    pub(super) is_passive: bool,
}

pub(super) fn find(tokens: &[Token<'_>]) -> VerbGroup {
    let Some(start) = start(tokens) else {
        // "Port: 8410" has a subject all the same.
        let end = tokens
            .iter()
            .position(|token| token.pause == Some(':'))
            .map_or(tokens.len().min(1), |at| at + 1);
        return VerbGroup { span: end..end, is_passive: false };
    };
    let length =
        tokens[start..].iter().take_while(|token| is_helper(token) || is_adverb(token)).count();
    let helpers = &tokens[start..start + length];
    let last_helper = helpers.iter().rfind(|token| is_helper(token));
    let is_copular = last_helper.is_some_and(|helper| COPULAS.has(helper));
    let has_main = tokens.get(start + length).is_some_and(|next| {
        let is_participle =
            is_past_form(&next.lower) || next.is_any(&["set", "run", "cut", "let", "put"]);
        next.sort.is_none()
            && match last_helper {
                Some(_) if is_copular => {
                    is_participle || (next.lower.ends_with("ing") && is_known(next))
                }
                Some(helper) if helper.lower.starts_with("ha") => is_participle,
                _ => next.is_content(),
            }
    });
    let is_passive = is_copular && has_main && !tokens[start + length].lower.ends_with("ing");
    VerbGroup { span: start..start + length + usize::from(has_main), is_passive }
}

pub(super) fn is_inflected(token: &Token<'_>) -> bool {
    is_known(token) && (token.lower.ends_with('s') || is_past_form(&token.lower))
}

fn start(tokens: &[Token<'_>]) -> Option<usize> {
    let first = tokens.first()?;
    // "Switched to pnpm" and "and now lives in Oslo" leave their subject out.
    let is_object_next = tokens.get(1).is_some_and(|next| DETERMINERS.has(next));
    let is_change = first.is_in(&[&CHANGES, &ENDS, &REPLACES]);
    let tells_change = (is_change || is_object_next) && is_past_form(&first.lower);
    let follows_link =
        !first.is_capitalised() && is_inflected(first) && !tokens.get(1).is_some_and(is_helper);
    if tells_change
        || follows_link
        || COPULAS.has(first)
        || NOW.has(first)
        || is_no_longer(tokens, 0)
    {
        return Some(0);
    }
    // Nouns look like verbs, so a sure sign wins unless a clause of its own stands between.
    let own = &tokens[..tokens
        .iter()
        .skip(1)
        .position(|token| RELATIVES.has(token))
        .map_or(tokens.len(), |at| at + 1)];
    let is_sure = |&at: &usize| {
        let (before, token) = (&own[at - 1], &own[at]);
        let follows_pronoun = PRONOUNS.has(before)
            || before.is("i")
            || before.is("we")
            || (before.is("user") && !before.is_possessive && is_inflected(token));
        let is_marked = (NOW.has(token) || is_no_longer(own, at))
            && own.get(at + 1).is_some_and(|next| {
                is_known(next)
                    || is_helper(next)
                    || next.is("longer")
                    || is_adverb(next)
                    || next.lower.ends_with('s')
            });
        follows_pronoun || is_marked || (is_helper(token) && !before.is("to"))
    };
    let may_be_verb = |at: usize| {
        let (before, token) = (&own[at - 1], &own[at]);
        let follows_noun =
            !(before.is_possessive || before.is_in(&[&DETERMINERS, &PREPOSITIONS, &GROUP]));
        follows_noun && token.sort.is_none() && token.is_content()
    };
    let agrees = |&at: &usize| {
        let is_plural_before = own[at - 1].lower.ends_with('s') && is_known(&own[at]);
        let next_is_verb =
            own.get(at + 1).is_some_and(|next| is_inflected(next) && !own[at - 1].is_capitalised());
        may_be_verb(at) && (is_inflected(&own[at]) || is_plural_before) && !next_is_verb
    };
    let looks_inflected = |&at: &usize| {
        may_be_verb(at) && (own[at].lower.ends_with('s') || is_past_form(&own[at].lower))
    };
    let places = || 1..own.len();
    let at = places()
        .find(is_sure)
        .or_else(|| places().find(agrees))
        .or_else(|| places().find(looks_inflected))?;
    Some(at - own[1..at].iter().rev().take_while(|token| is_adverb(token)).count())
}

fn is_no_longer(tokens: &[Token<'_>], at: usize) -> bool {
    tokens[at].is("no") && tokens.get(at + 1).is_some_and(|next| next.is("longer"))
}

fn is_helper(token: &Token<'_>) -> bool {
    token.sort.is_none() && (COPULAS.has(token) || AUXILIARIES.has(token))
}

fn is_adverb(token: &Token<'_>) -> bool {
    let is_filler = FILLERS.has(token) && !token.is_any(&["and", "or", "but", "new", "there"]);
    is_filler || NOW.has(token) || NEGATIONS.has(token) || token.is("also") || token.is("always")
}

pub(crate) fn is_known(token: &Token<'_>) -> bool {
    let lists = [
        &SINGLE,
        &MULTIPLE,
        &SOLE_HOLDERS,
        &CHANGES,
        &ENDS,
        &REPLACES,
        &HUMAN,
        &TECHNICAL,
        &OTHERS,
    ];
    token.sort.is_none() && token.is_in(&lists)
}
