//! The memory that a deed becomes.

use itertools::Itertools as _;
use jiff::tz::TimeZone;
use scrubjay_core::{
    Body, Details, Kind, Result, Source,
    activity::Event,
    graph::{Entity, Fact, Statements},
    limits::{CONTENT_CHARS, LABEL_CHARS, NOTE_CHARS, TITLE_CHARS},
    text::preview,
};
use scrubjay_prose::activity::{Deed, Setting};

use crate::{
    changes::Changes,
    create::{Write, store_within},
    insights,
};

pub(super) const CLIENT: &str = "activity";
const LONGEST_TITLE: usize = 120;
/// People, or topics, of one memory.
const MOST_NAMES: usize = 12;

/// Always valid, whatever a window or a model has put in the deed.
pub(super) fn body(deed: Deed, event: &Event, setting: &Setting, zone: &TimeZone) -> Body {
    let time = deed.time.and_then(|time| zone.to_timestamp(time).ok());
    let (people, topics) = (names(&deed.people), names(&deed.topics));
    let debtor = names(deed.debtor.as_slice()).pop();
    let other_party = people.first().cloned().unwrap_or_default();
    let mut details = Details {
        artifact: cut(&setting.title, TITLE_CHARS),
        artifact_type: setting.medium.to_string(),
        subject: topics.first().cloned().unwrap_or_default(),
        ..Details::default()
    };
    match deed.kind {
        Kind::Decision => {
            details.verdict = deed.ruling.map(|ruling| ruling.to_string()).unwrap_or_default();
            (details.rationale, details.counterparty) =
                (cut(&deed.rationale, NOTE_CHARS), other_party);
        }
        Kind::Commitment => {
            // What somebody else has promised is owed to the typist, unless it says otherwise.
            let is_owed = other_party.is_empty() && debtor.is_some();
            details.creditor = if is_owed { Details::OWNER.to_owned() } else { other_party };
            (details.debtor, details.due_at) = (debtor.clone().unwrap_or_default(), time);
        }
        Kind::Meeting => details.attendees.clone_from(&people),
        _ => {}
    }
    let occurred_at = time.filter(|_| deed.kind == Kind::Meeting).unwrap_or(event.occurred_at);
    let mut body = Body {
        kind: deed.kind,
        project: event.project.clone(),
        title: cut(&deed.title, LONGEST_TITLE),
        details,
        source: Source {
            client: CLIENT.to_owned(),
            uri: event.scene.url.clone(),
            events: vec![event.id],
            ..Source::default()
        },
        stated: statements(&Vec::from_iter(people.into_iter().chain(debtor).unique()), &topics),
        ..Body::new(cut(&deed.text, CONTENT_CHARS), occurred_at)
    };
    insights::complete(&mut body);
    body
}

pub(super) async fn store(
    changes: &mut Changes,
    bodies: impl IntoIterator<Item = Body>,
) -> Result<()> {
    let bodies = Vec::from_iter(bodies);
    if bodies.is_empty() {
        return Ok(());
    }
    bodies.iter().try_for_each(Body::validate)?;
    let write = Write::of_bodies(changes.caller.clone(), bodies);
    store_within(&mut changes.writer, &[write])
        .await?
        .into_iter()
        .try_for_each(|outcome| outcome.map(drop))
}

fn statements(people: &[String], topics: &[String]) -> Statements {
    let of_type = |r#type| move |name: &String| Entity::new(name, r#type);
    let entities =
        people.iter().map(of_type(Entity::PERSON)).chain(topics.iter().map(of_type(Entity::TOPIC)));
    let associations = topics.first().into_iter().cartesian_product(people);
    Statements {
        entities: entities.unique_by(Entity::key).collect(),
        facts: associations
            .map(|(topic, person)| Fact::new(person, "associated_with", topic))
            .collect(),
    }
}

fn names(given: &[String]) -> Vec<String> {
    let one_line = |name: &String| {
        name.split(|letter: char| letter.is_whitespace() || letter.is_control())
            .filter(|word| !word.is_empty())
            .join(" ")
    };
    let names =
        given.iter().map(|name| cut(&one_line(name), LABEL_CHARS)).filter(|name| !name.is_empty());
    names.unique_by(|name| name.to_lowercase()).take(MOST_NAMES).collect()
}

/// Within `limit`, its ellipsis included.
fn cut(text: &str, limit: usize) -> String {
    preview(text.replace('\0', "").trim(), limit - 1)
}
