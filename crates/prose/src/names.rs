//! Finding the people, projects, identifiers, paths, versions and dates that a text names.

use jiff::{Timestamp, tz::Offset};
use scrubjay_core::{
    graph::Entity,
    text::{is_stop_word, words},
};

use crate::{
    clause::is_known_verb,
    lexicon::{
        AUXILIARIES, COPULAS, HUMAN, KIN, NOW, OPENERS, TECHNICAL, TITLES, UNDERTAKINGS,
        is_past_form,
    },
    period,
    token::{Sort, Token},
};

const LONGEST_NAME: usize = 6;
/// The words between a name and another for the same thing.
const ALIAS_LINKS: [&[&str]; 5] =
    [&["aka"], &["a.k.a"], &["also", "known", "as"], &["known", "as"], &["goes", "by"]];

pub(crate) fn in_sentence(text: &str, tokens: &[Token<'_>], said_at: Timestamp) -> Vec<Entity> {
    let (mut found, mut at, mut last_end) = (Vec::<Entity>::new(), 0, 0);
    while at < tokens.len() {
        let Some((length, r#type)) = entity_at(tokens, at) else {
            at += 1;
            continue;
        };
        let name = &text[tokens[at].span.start..tokens[at + length - 1].span.end];
        match found.last_mut() {
            Some(last) if is_alias(&last.name, &tokens[last_end..at], name) => {
                last.aliases.push(name.to_owned())
            }
            _ => found.push(Entity::new(name, r#type)),
        }
        at += length;
        last_end = at;
    }
    let whole = tokens
        .first()
        .zip(tokens.last())
        .map_or("", |(first, last)| &text[first.span.start..last.span.end]);
    found.extend(day(whole, said_at));
    found
}

/// The length and type of the entity that begins at `at`.
fn entity_at(tokens: &[Token<'_>], at: usize) -> Option<(usize, &'static str)> {
    let token = &tokens[at];
    match token.sort {
        // It would link every memory that has lost a secret of the same kind.
        _ if token.text.starts_with("REDACTED_") => None,
        Some(Sort::Path) => Some((1, "path")),
        Some(Sort::Version) => Some((1, "version")),
        Some(Sort::Code) => token.text.contains(char::is_alphabetic).then_some((1, "identifier")),
        Some(Sort::Name | Sort::Tool(_) | Sort::Platform)
            if !is_stop_word(&token.lower) && !TITLES.has(token) =>
        {
            Some(name_at(tokens, at))
        }
        None if at == 0 && opens_with_name(tokens) => Some(name_at(tokens, at)),
        _ => None,
    }
}

/// A sentence's first word has a capital in any case, so a name must also act as one.
fn opens_with_name(tokens: &[Token<'_>]) -> bool {
    let first = &tokens[0];
    let is_common = !first.is_content()
        || is_stop_word(&first.lower)
        || first.is_in(&[&OPENERS, &TITLES, &KIN, &UNDERTAKINGS])
        || first.lower.ends_with("ing") && first.lower.len() > 6
        || is_known_verb(first);
    let acts = tokens.get(1).is_some_and(|next| {
        matches!(next.sort, Some(Sort::Name | Sort::Number))
            || next.is_in(&[&COPULAS, &AUXILIARIES, &NOW])
            || next.is_any(&["and", "no", "aka"])
            || next.lower.ends_with('s')
            || is_past_form(&next.lower)
    });
    let is_plural = tokens.get(1).is_some_and(|next| next.is("are") || next.is("were"));
    first.is_capitalised()
        && !is_common
        && !is_plural
        && (first.is_possessive || acts && first.pause.is_none())
}

fn name_at(tokens: &[Token<'_>], at: usize) -> (usize, &'static str) {
    let goes_on = |pair: &[Token<'_>]| {
        let is_part = matches!(pair[1].sort, Some(Sort::Name | Sort::Tool(_)))
            && pair[1].is_capitalised()
            && !is_stop_word(&pair[1].lower);
        pair[0].pause.is_none() && !pair[0].is_possessive && (is_part || pair[1].is("&"))
    };
    let mut length =
        1 + tokens[at..].windows(2).take(LONGEST_NAME - 1).take_while(|pair| goes_on(pair)).count();
    length -= usize::from(tokens[at + length - 1].is("&"));
    let last = &tokens[at + length - 1];
    let before = at.checked_sub(1).map(|before| &tokens[before]);
    let mut after = tokens[at + length..].iter().filter(|_| last.pause.is_none());
    // "Kiln 4" is one thing, and "Kiln 5" another.
    if at == 0
        && after
            .clone()
            .next()
            .is_some_and(|next| next.sort == Some(Sort::Number) && next.text.len() < 4)
    {
        return (length + 1, Entity::THING);
    }
    let after = after.find(|next| !NOW.has(next));
    let verb = after.filter(|next| {
        !last.is_possessive && (next.lower.ends_with('s') || is_past_form(&next.lower))
    });
    let r#type = if matches!(tokens[at].sort, Some(Sort::Tool(_))) {
        Entity::THING
    } else if before.is_some_and(|word| TITLES.has(word) || KIN.has(word))
        || verb.is_some_and(|verb| HUMAN.has(verb))
    {
        Entity::PERSON
    } else if before.into_iter().chain(after).any(|word| UNDERTAKINGS.has(word))
        || verb.is_some_and(|verb| TECHNICAL.has(verb))
    {
        Entity::PROJECT
    } else {
        Entity::THING
    };
    (length, r#type)
}

/// "Ilse Marrow, aka Izzy" or "Fenwick Mill (FM)".
fn is_alias(name: &str, between: &[Token<'_>], other: &str) -> bool {
    let between =
        between.iter().filter(|token| !COPULAS.has(token)).map(|token| token.lower.as_str());
    let initials = String::from_iter(words(name).filter_map(|word| word.text.chars().next()));
    ALIAS_LINKS.iter().any(|link| between.clone().eq(link.iter().copied()))
        || (between.count() == 0 && initials.len() > 1 && initials == other)
}

/// The first single day that is named, in ISO form.
fn day(sentence: &str, said_at: Timestamp) -> Option<Entity> {
    let bounds = period::find(sentence, said_at)?.period.bounds(said_at)?;
    let is_one_day = bounds.end.duration_since(bounds.start).as_hours() == 24;
    is_one_day.then(|| {
        Entity::new(&Offset::UTC.to_datetime(bounds.start).date().to_string(), Entity::DATE)
    })
}
