//! The nodes and links that a viewer draws.

use std::collections::HashSet;

use itertools::Itertools as _;
use jiff::tz::TimeZone;
use scrubjay_core::{Details, Digest, Result};
use scrubjay_proto::v1::{Event, Kind, ListEventsRequest, ListMemoriesRequest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    desk::{Desk, MOST_READ, NODE_KINDS},
    record::Record,
    value::{iso, read_time},
};
use crate::profiles::unless_empty;

const MOST_NODES: usize = 250;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Range {
    since: String,
    until: String,
}

/// The newest memories, each with all that it names, and in the room that is left their events.
pub(super) async fn data(desk: Desk, range: Range) -> Result<Value> {
    let (since, until) = (read_time("since", &range.since)?, read_time("until", &range.until)?);
    let (memories, events, zone) = tokio::try_join!(
        desk.newest(ListMemoriesRequest { since, until, ..desk.all(&NODE_KINDS) }, MOST_NODES),
        desk.events(ListEventsRequest { since, until, ..Default::default() }, MOST_READ),
        desk.zone(),
    )?;
    let records: Vec<Record> = memories.into_iter().map_into().collect();
    let mut graph = Graph::default();
    let drawn = records.iter().take_while(|record| graph.take(around(&desk, &zone, record)));
    let drawn = drawn.collect_vec();
    for event in &events {
        let cites = |record: &&Record| record.source.events.contains(&event.id);
        let citing = drawn.iter().copied().filter(cites).collect_vec();
        if !citing.is_empty() && !graph.take(behind(&desk, event, &citing)) {
            break;
        }
    }
    Ok(json!({"nodes": graph.nodes, "links": Vec::from_iter(graph.links.iter().unique())}))
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Value>,
    ids: HashSet<String>,
    links: Vec<Link>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Link {
    source: String,
    target: String,
    r#type: &'static str,
}

impl Graph {
    /// Takes all of `part` if there is room, so that no link lacks an end.
    fn take(&mut self, part: Self) -> bool {
        if self.ids.len() + part.ids.difference(&self.ids).count() > MOST_NODES {
            return false;
        }
        part.nodes.into_iter().for_each(|node| _ = self.add(node));
        self.links.extend(part.links);
        true
    }

    /// Gives the node's id. Of two with one id, the first stays.
    fn add(&mut self, node: Value) -> String {
        let id = node["id"].as_str().unwrap_or_default().to_owned();
        if self.ids.insert(id.clone()) {
            self.nodes.push(node);
        }
        id
    }

    fn link(&mut self, source: &str, r#type: &'static str, target: &str) {
        self.links.push(Link { source: source.to_owned(), target: target.to_owned(), r#type });
    }
}

/// A memory with its people, topics and artefact.
fn around(desk: &Desk, zone: &TimeZone, record: &Record) -> Graph {
    let (mut graph, kind) = (Graph::default(), record.memory.kind());
    let time = iso(record.memory.occurred_at);
    let node = |label: &str, id: &str, mut fields: Value| {
        fields["id"] = id.into();
        fields["labels"] = json!([label]);
        fields["project_id"] = desk.project_id.as_str().into();
        fields["timestamp_iso"] = json!(time);
        fields
    };
    let named = |label, name: &str| node(label, &id_of(desk, label, name), json!({"name": name}));
    let own = graph.add(node(record.label(), &record.memory.id, record.fields(desk, zone)));

    for topic in record.topics() {
        let topic = graph.add(named("Topic", topic));
        graph.link(&own, if kind == Kind::Meeting { "DISCUSSED" } else { "ABOUT_TOPIC" }, &topic);
    }
    for (r#type, name) in people(desk, record) {
        let person = graph.add(named("Person", name));
        let [source, target] =
            if kind == Kind::Meeting { [&person, &own] } else { [&own, &person] };
        graph.link(source, r#type, target);
    }
    if let (Kind::Decision, Some(artifact)) = (kind, record.artifact()) {
        let id = id_of(desk, "Artifact", &artifact.to_string());
        graph.add(node("Artifact", &id, artifact));
        graph.link(&own, "ON_ARTIFACT", &id);
    }
    for fact in &record.memory.facts {
        if fact.relation.replace(' ', "_") == "associated_with" {
            let person = graph.add(named("Person", &fact.subject));
            let topic = graph.add(named("Topic", &fact.object));
            graph.link(&person, "ASSOCIATED_WITH", &topic);
        }
    }
    graph
}

/// Each person with the type of their link. The user is no node.
fn people<'record>(desk: &Desk, record: &'record Record) -> Vec<(&'static str, &'record str)> {
    let all = |r#type, names: Vec<&'record str>| names.into_iter().map(move |name| (r#type, name));
    let mut people = match record.memory.kind() {
        Kind::Decision => all("TOWARDS_PERSON", record.people()).collect_vec(),
        Kind::Meeting => all("ATTENDED", record.attendees()).collect(),
        Kind::Commitment => {
            let creditor = unless_empty(&record.details.creditor).map(|name| ("PROMISED_TO", name));
            let debtor = record.debtor(desk).map(|name| ("PROMISED_BY", name));
            creditor.into_iter().chain(debtor).collect()
        }
        _ => all("INVOLVES_PERSON", record.people()).collect(),
    };
    people.retain(|&(_, name)| name != Details::OWNER);
    people
}

/// An event, tied to the memories that were drawn from it and to their topics.
fn behind(desk: &Desk, event: &Event, citing: &[&Record]) -> Graph {
    let mut graph = Graph::default();
    let own = graph.add(json!({
        "id": event.id,
        "labels": ["Event"],
        "project_id": desk.project_id,
        "timestamp_iso": iso(event.occurred_at),
        "title": unless_empty(&event.window).unwrap_or(&event.app),
        "event_type": event.r#type,
    }));
    for record in citing {
        let is_meeting = record.memory.kind() == Kind::Meeting;
        graph.link(
            &record.memory.id,
            if is_meeting { "RECORDED_IN" } else { "DERIVED_FROM" },
            &own,
        );
        for topic in record.topics() {
            graph.link(&own, "MENTIONED", &id_of(desk, "Topic", topic));
        }
    }
    graph
}

fn id_of(desk: &Desk, label: &str, name: &str) -> String {
    Digest::of([&desk.project, label, &name.to_lowercase()]).to_uuid().to_string()
}
