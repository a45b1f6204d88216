//! What a memory says, as a claim to hold against others.

use itertools::Itertools as _;
use scrubjay_core::{Body, UserId, graph::Fact};

use crate::{
    clause::{Clause, Mood, clauses},
    judge::Gist,
    token::{Token, sentences},
};

/// A longer text says many things, and one update does not retire it.
const LONGEST_CLAIM: usize = 600;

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

/// Who "I" is.
pub(crate) fn author<'a>(body: &'a Body, owner: &'a UserId) -> &'a str {
    body.named_speaker().unwrap_or(owner.as_str())
}
