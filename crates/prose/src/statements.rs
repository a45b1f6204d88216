//! What a memory says, as entities and facts for the graph.

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Kind, UserId,
    graph::{Entity, EntityKey, Fact, Statements},
    limits,
};

use crate::{
    claim::author,
    clause::{Clause, clauses},
    lexicon::{ADDING, DETERMINERS, GROUP, NOW, PREPOSITIONS, PRONOUNS, SELF},
    names,
    token::{Token, sentences},
};

/// The rules read no further into a memory.
const MOST_BYTES: usize = 20_000;
const LONGEST_SENTENCE: usize = 80;
const LONGEST_SUBJECT: usize = 6;

/// The entities and facts of a memory: what its writer stated, and what the rules find.
pub fn statements(body: &Body, owner: &UserId) -> Statements {
    let text = &body.content[..body.content.floor_char_boundary(MOST_BYTES)];
    let sentences =
        sentences(text).into_iter().filter(|tokens| tokens.len() <= LONGEST_SENTENCE).collect_vec();
    let named =
        sentences.iter().flat_map(|tokens| names::in_sentence(text, tokens, body.occurred_at));
    let people = body.details.attendees.iter().map(String::as_str).chain(body.named_speaker());
    let mut entities =
        people.map(|name| Entity::new(name, Entity::PERSON)).chain(named).collect_vec();
    for entity in
        entities.iter_mut().filter(|entity| entity.key() == EntityKey::of(body.project_name()))
    {
        entity.r#type = Entity::PROJECT.to_owned();
    }

    // A writer who states facts knows better than the rules.
    let mut facts = Vec::new();
    if body.kind.is_claim() && body.stated.facts.is_empty() {
        facts.extend(
            clauses(&sentences).iter().filter_map(|clause| fact(text, clause, author(body, owner))),
        );
    }
    let stated_objects = body.stated.facts.iter().map(|fact| &fact.object);
    let ends =
        facts.iter().chain(&body.stated.facts).map(|fact| &fact.subject).chain(stated_objects);
    let typed = |name: &String| {
        Entity::new(name, if name == author(body, owner) { Entity::PERSON } else { Entity::THING })
    };
    entities.extend(ends.map(typed));

    if body.kind == Kind::Insight && body.stated.facts.is_empty() {
        let implied = body.stated.connections().into_iter();
        facts.extend(implied.map(|each| Fact::new(&each.from.name, &each.relation, &each.to.name)));
    }
    let fits = |name: &String| !name.trim().is_empty() && limits::check_label("", name).is_ok();
    entities.retain(|entity| fits(&entity.name) && entity.aliases.iter().all(fits));
    facts.retain(|fact| [&fact.subject, &fact.relation, &fact.object].into_iter().all(fits));
    facts.truncate(limits::STATEMENTS);
    let entities = entities.into_iter().unique_by(Entity::key).take(limits::STATEMENTS).collect();
    let mut all = body.stated.clone();
    all.absorb(&Statements { entities, facts });
    for entity in all.entities.iter_mut().filter(|entity| entity.r#type.is_empty()) {
        entity.r#type = Entity::THING.to_owned();
    }
    all
}

fn fact(text: &str, clause: &Clause<'_>, author: &str) -> Option<Fact> {
    let Clause { subject, verbs, rest, mood, .. } = clause;
    if mood.is_unsure || verbs.is_empty() || subject.len() > LONGEST_SUBJECT {
        return None;
    }
    let is_cue = |token: &&Token<'_>| NOW.has(token) || ADDING.has(token);
    let particles = rest.iter().take_while(|token| PREPOSITIONS.has(token)).count();
    let relation = verbs.iter().chain(&rest[..particles]).filter(|token| !is_cue(token));
    let mut object = &rest[particles..];
    while let Some(length) = trailing_cue(object) {
        object = &object[..object.len() - length];
    }
    let object = &text[object.first()?.span.start..object.last()?.span.end];
    Some(Fact::new(
        &subject_name(subject, author)?,
        &relation.map(|token| &token.lower).join(" "),
        object,
    ))
}

/// How many of the last words only mark a change.
fn trailing_cue(tokens: &[Token<'_>]) -> Option<usize> {
    match tokens {
        [.., last] if NOW.has(last) || ADDING.has(last) => Some(1),
        [.., first, last]
            if (first.is("these") && last.is("days")) || (first.is("any") && last.is("more")) =>
        {
            Some(2)
        }
        _ => None,
    }
}

fn subject_name(tokens: &[Token<'_>], author: &str) -> Option<String> {
    let start = tokens.iter().position(|token| SELF.has(token) || !DETERMINERS.has(token))?;
    let word = |token: &Token<'_>| {
        let is_self = SELF.has(token)
            && (!token.is("user") || token.is_possessive || tokens.len() == start + 1);
        let possessive = if token.is_possessive || token.is("my") { "'s" } else { "" };
        format!("{}{possessive}", if is_self { author } else { token.text })
    };
    let is_vague = tokens[start..]
        .iter()
        .all(|token| GROUP.has(token) || PRONOUNS.has(token) || !token.is_content());
    (!is_vague).then(|| tokens[start..].iter().map(word).join(" "))
}
