//! What a memory says: as entities and facts for the graph, and as a claim to hold against others.

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Kind, UserId,
    graph::{Entity, EntityKey, Fact, Statements},
    limits,
};

use crate::{
    clause::{Clause, Mood, clauses},
    judge::Gist,
    lexicon::{ADDING, DETERMINERS, GROUP, NOW, PREPOSITIONS, PRONOUNS, SELF},
    names,
    token::{Token, sentences},
};

/// A longer text says many things, and one update does not retire it.
const LONGEST_CLAIM: usize = 600;
/// The rules read no further into a memory.
const MOST_BYTES: usize = 20_000;
const LONGEST_SENTENCE: usize = 80;
const LONGEST_SUBJECT: usize = 6;

/// A short memory that says how things stand.
#[derive(Debug, Clone)]
pub struct Claim {
    pub(crate) gists: Vec<Gist>,
    /// The facts that its writer stated.
    pub(crate) stated: Vec<Gist>,
    /// The reasons, lead-ins and symbols that its clauses leave out.
    pub(crate) unread: String,
}

impl Claim {
    /// Nothing for a memory that cannot go out of date by itself.
    pub fn of(body: &Body, owner: &UserId) -> Option<Self> {
        // What was typed at a desk records a moment, and two like promises are two promises.
        let is_observed = !body.source.events.is_empty();
        if !body.kind.is_claim() || is_observed || body.content.len() > LONGEST_CLAIM {
            return None;
        }
        let author = author(body, owner);
        let read = clauses(&sentences(&body.content));
        let mood = read.first()?.mood;
        let stated = |Fact { subject, relation, object, valid_to, .. }: &Fact| {
            let relation = relation.replace('_', " ").to_lowercase();
            // A word before each part keeps its capital from being taken for a sentence's.
            let texts = [subject, &relation, object].map(|part| format!("the {part}"));
            let [subject, mut verbs, object] =
                texts.each_ref().map(|part| sentences(part).concat().split_off(1));
            let rest =
                verbs.split_off(verbs.iter().rposition(Token::is_content).map_or(0, |at| at + 1));
            // How far to trust it is in the text, but what it affirms is in the fact.
            let mood = Mood {
                changes: mood.changes && !mood.ceases,
                is_tentative: mood.is_tentative || valid_to.is_some(),
                ceases: false,
                denies: false,
                is_past: false,
                is_passive: false,
                ..mood
            };
            Gist::of(
                &Clause {
                    subject,
                    verbs,
                    rest: [rest, object].concat(),
                    mood,
                    ..Clause::default()
                },
                author,
            )
        };
        Some(Self {
            gists: read.iter().map(|clause| Gist::of(clause, author)).collect(),
            stated: body.stated.facts.iter().map(stated).collect(),
            unread: unread(&body.content, &read),
        })
    }
}

fn unread(text: &str, clauses: &[Clause<'_>]) -> String {
    let parts = clauses
        .iter()
        .flat_map(|each| [&each.subject, &each.verbs, &each.rest, &each.ended, &each.aside]);
    let spans = parts.flatten().map(|token| &token.span).collect_vec();
    let says_something = |letter: char| !letter.is_whitespace() && !".,!".contains(letter);
    let left = text.char_indices().filter(|(at, _)| !spans.iter().any(|span| span.contains(at)));
    left.map(|(_, letter)| letter).filter(|&letter| says_something(letter)).collect()
}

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

/// Who "I" is.
fn author<'a>(body: &'a Body, owner: &'a UserId) -> &'a str {
    body.named_speaker().unwrap_or(owner.as_str())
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
