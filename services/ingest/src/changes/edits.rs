//! What an edit means for all that was drawn from the memory.

use std::collections::BTreeSet;

use scrubjay_core::{
    Body, Visibility,
    graph::{Entity, EntityKey, Fact, Statements},
};

/// Whether the graph could make something else of the one than of the other.
pub(super) fn reads_differently(old: &Body, new: &Body) -> bool {
    old.stated != new.stated || reading(old) != reading(new)
}

/// Whether it says what it did, with a merged text after it or with its topics under other names.
pub(super) fn only_merges(old: &Body, new: &Body) -> bool {
    if new.content != old.content {
        return new.own_text() == old.own_text();
    }
    old.stated != new.stated
        && reading(old) == reading(new)
        && in_names_of(new, &old.stated) == in_names_of(new, &new.stated)
}

/// Whether teammates can no longer read all the text that they could.
pub(super) fn takes_back(old: &Body, new: &Body) -> bool {
    let still_shows = new.visibility == Visibility::Shared
        && new.content.contains(&old.content)
        && new.title.contains(&old.title)
        && new.details.rationale.contains(&old.details.rationale)
        && old.people().all(|person| new.people().any(|kept| kept == person));
    old.visibility == Visibility::Shared && !still_shows
}

/// What the graph reads, besides the statements.
fn reading(body: &Body) -> impl PartialEq {
    let Body { content, speaker, details, project, kind, occurred_at, valid_from, .. } = body;
    (content, speaker, &details.attendees, project, kind, occurred_at, valid_from)
}

/// The statements, with each alias of one of the body's topics read as that topic.
fn in_names_of(body: &Body, stated: &Statements) -> impl PartialEq {
    let resolve = |name: &str| {
        let key = EntityKey::of(name);
        let has_alias = |topic: &&Entity| topic.aliases.iter().any(|it| EntityKey::of(it) == key);
        let topic = body.entities_of(Entity::TOPIC).find(has_alias);
        topic.map_or(key, Entity::key)
    };
    let entities = stated.entities.iter().map(|each| (resolve(&each.name), each.r#type.clone()));
    let facts = stated.facts.iter().map(|fact| {
        let Fact { subject, relation, object, valid_from, valid_to } = fact;
        (resolve(subject), relation.clone(), resolve(object), *valid_from, *valid_to)
    });
    (BTreeSet::from_iter(entities), BTreeSet::from_iter(facts))
}
