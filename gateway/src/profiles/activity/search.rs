//! Search: the memories and events that match, and what surrounds them.

use itertools::Itertools as _;
use scrubjay_core::{Error, Result, limits};
use scrubjay_proto::{
    reply,
    v1::{
        CommitmentStatus, Event, Hit, Kind, ListEventsRequest, ListMemoriesRequest, Memory,
        RecallRequest,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    context,
    desk::{Desk, MOST_READ, NODE_KINDS},
    record::{self, Record},
    value::{iso, order, read_limit},
};
use crate::profiles::{paging, unless_empty};

const QUERY_CHARS: usize = 2_000;
/// The score from which recall takes a hit to be relevant. A literal match is given just that.
const RELEVANT: f64 = 0.5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Question {
    query: String,
    limit: Option<usize>,
}

enum Match {
    Node(Box<Record>),
    Event(Box<Event>),
}

pub(super) async fn by_tool(desk: Desk, Question { query, limit }: Question) -> Result<Value> {
    search(&desk, &query, read_limit(limit, 10, limits::HITS)?).await
}

pub(super) async fn by_route(desk: Desk, Question { query, limit }: Question) -> Result<Value> {
    search(&desk, &query, read_limit(limit, 5, 50)?).await
}

async fn search(desk: &Desk, query: &str, limit: usize) -> Result<Value> {
    if query.trim().is_empty() {
        return Err(Error::invalid("query is empty"));
    }
    limits::check_text("query", query, QUERY_CHARS)?;
    let statuses = vec![CommitmentStatus::Open.into(), CommitmentStatus::InProgress.into()];
    let (matches, open, slices, zone) = tokio::try_join!(
        matches(desk, query, limit),
        desk.newest(ListMemoriesRequest { statuses, ..desk.all(&[Kind::Commitment]) }, MOST_READ),
        context::slices(desk, MOST_READ),
        desk.zone(),
    )?;

    let records = matches.iter().filter_map(|(found, _)| found.record()).collect_vec();
    let concepts = record::concepts(records.iter().copied());
    let artifacts = records.iter().filter_map(|record| record.artifact()).unique();
    let episodes = slices.iter().filter(|slice| matches.iter().any(|(it, _)| it.is_within(slice)));
    let is_concept = |topic: &&str| concepts.iter().any(|it| it.eq_ignore_ascii_case(topic));
    let open_loops = open.into_iter().map(Record::from).filter(|promise| {
        records.iter().any(|record| record.memory.id == promise.memory.id)
            || promise.topics().iter().any(is_concept)
    });
    let results = matches.iter().map(|(found, score)| match found {
        Match::Node(record) => json!({
            "id": record.memory.id,
            "score": score,
            "timestamp": iso(record.memory.occurred_at),
            "match_source": "graph_node",
            "label": record.label(),
            "title": record.title(),
            "properties": record.fields(desk, &zone),
        }),
        Match::Event(event) => json!({
            "id": event.id,
            "score": score,
            "timestamp": iso(event.occurred_at),
            "match_source": "raw_event",
            "event_type": event.r#type,
            "text": unless_empty(&event.text).unwrap_or(&event.window),
        }),
    });
    Ok(json!({
        "query": query,
        "results": Value::from_iter(results),
        "related": {
            "episodes": Value::from_iter(episodes.take(limit).map(|it| context::show_slice(desk, it))),
            "artifacts": Value::from_iter(artifacts),
            "concepts": concepts,
        },
        "open_loops": Value::from_iter(open_loops.take(limit).map(|it| it.fields(desk, &zone))),
    }))
}

/// Best first, each with its score.
async fn matches(desk: &Desk, query: &str, limit: usize) -> Result<Vec<(Match, f64)>> {
    let with_words = ListEventsRequest { text: query.to_owned(), ..ListEventsRequest::default() };
    let (recalled, named, events) = tokio::try_join!(
        recalled(desk, query, limit),
        named(desk, query, limit),
        desk.events(with_words, limit),
    )?;
    let nodes = recalled.into_iter().chain(named.into_iter().map(|memory| (memory, RELEVANT)));
    let nodes = nodes
        .sorted_by(|left, right| right.1.total_cmp(&left.1))
        .unique_by(|(memory, _)| memory.id.clone())
        .map(|(memory, score)| (Match::Node(Box::new(memory.into())), score));
    let events = events.into_iter().map(|event| (Match::Event(Box::new(event)), RELEVANT));
    Ok(nodes.merge_by(events, |node, event| node.1 >= event.1).take(limit).collect())
}

/// Recall also gives what is merely the nearest, and this API's clients would take that for a match.
async fn recalled(desk: &Desk, query: &str, limit: usize) -> Result<Vec<(Memory, f64)>> {
    let request = RecallRequest {
        query: query.to_owned(),
        limit: limit as i32,
        project: desk.project.clone(),
        scope: desk.scope(),
        explain: true,
        ..RecallRequest::default()
    };
    let hits = reply(desk.clients().search().recall(request).await)?.hits;
    let is_match = |hit: &Hit| {
        hit.score >= RELEVANT
            || hit.explanation.iter().any(|signal| signal.name == "keywords" && signal.value > 0.0)
    };
    Ok(hits.into_iter().filter(is_match).filter_map(|hit| Some((hit.memory?, hit.score))).collect())
}

/// The neighbours of the topics and the people that the query names, which their text may not hold.
async fn named(desk: &Desk, query: &str, limit: usize) -> Result<Vec<Memory>> {
    if limits::check_label("query", query).is_err() {
        return Ok(Vec::new());
    }
    let by_topic = ListMemoriesRequest { about: query.to_owned(), ..desk.all(&NODE_KINDS) };
    let by_person = ListMemoriesRequest { person: query.to_owned(), ..desk.all(&NODE_KINDS) };
    let (mut memories, more) = tokio::try_join!(
        paging::memories(desk.clients(), &by_topic, limit),
        paging::memories(desk.clients(), &by_person, limit),
    )?;
    memories.extend(more);
    Ok(memories)
}

impl Match {
    fn record(&self) -> Option<&Record> {
        match self {
            Self::Node(record) => Some(record),
            Self::Event(_) => None,
        }
    }

    fn is_within(&self, slice: &Record) -> bool {
        let time = match self {
            Self::Node(record) => record.memory.occurred_at,
            Self::Event(event) => event.occurred_at,
        };
        (order(slice.memory.occurred_at)..=order(slice.details.ends_at)).contains(&order(time))
    }
}
