//! Search: stored records and the graph's facts, merged into one list.

use std::collections::HashSet;

use futures::future::try_join_all;
use itertools::Itertools as _;
use scrubjay_core::{Error, ErrorKind, limits};
use scrubjay_proto::{
    reply,
    v1::{FacetFilter, Fact, Hit, Kind, Memory, RecallRequest, SearchGraphRequest},
};
use serde_json::Value;

use super::{
    Call, browse,
    fault::Result,
    input::Input,
    record,
    value::{list, one_of, text},
    vocabulary::{self, CONCEPTS, DOMAINS, OBSERVATION_TYPES},
};
use crate::caller::Actor;

pub(super) const QUERY_CHARS: usize = 2_000;
/// How many hits are asked for in place of each, since some are messages that will be left out.
const SPARE: usize = 3;

#[derive(Default)]
pub(super) struct Found {
    pub(super) records: Vec<Value>,
    /// Why there are no facts among them, if the graph did not answer.
    pub(super) graph_error: Option<String>,
}

pub(super) async fn search(Call { actor, mut input }: Call) -> Result<Found> {
    let (request, limit) = (read(&mut input)?, input.limit(10, limits::HITS)?);
    let Some(visibility) = input.pools()? else { return Ok(Found::default()) };
    let asked = (limit * SPARE).min(limits::HITS) as i32;
    let request = SearchGraphRequest { visibility: visibility.into(), limit: asked, ..request };
    let (hits, facts, graph_error) =
        match reply(actor.clients.graph().search_graph(request.clone()).await) {
            Ok(found) => (found.hits, found.facts, None),
            Err(error) if error.kind == ErrorKind::Unavailable => {
                (recall(&actor, request).await?, Vec::new(), Some(error.message))
            }
            Err(error) => return Err(error.into()),
        };
    let hits = try_join_all(best(hits, limit).into_iter().map(|hit| whole(&actor, hit))).await?;
    let records = hits.iter().map(|(memory, score)| record::of(&actor, memory, Some(*score)));
    let facts = news(&facts, &hits).map(|(fact, source)| record::of_fact(&actor, fact, source));
    Ok(Found { records: records.interleave(facts).take(limit).collect(), graph_error })
}

fn read(input: &mut Input) -> Result<SearchGraphRequest> {
    let query = input.required("query", text(QUERY_CHARS))?;
    let categories = list(vocabulary::categories().len(), text(limits::LABEL_CHARS));
    let concepts = input.optional("concepts", list(CONCEPTS.len(), one_of(CONCEPTS)))?;
    let facets = FacetFilter {
        categories: input.optional("categories", categories)?.unwrap_or_default(),
        domains: Vec::from_iter(input.choice("domain", DOMAINS)?),
        observations: Vec::from_iter(input.choice("observation_type", OBSERVATION_TYPES)?),
        concepts: concepts.unwrap_or_default(),
        ..FacetFilter::default()
    };
    Ok(SearchGraphRequest {
        query,
        project: input.project()?,
        scope: input.scope()?.into(),
        facets: Some(facets),
        ..SearchGraphRequest::default()
    })
}

/// The same search, without the graph.
async fn recall(actor: &Actor, request: SearchGraphRequest) -> Result<Vec<Hit>, Error> {
    let SearchGraphRequest { query, limit, project, visibility, facets, scope, .. } = request;
    let request =
        RecallRequest { query, limit, project, visibility, facets, scope, ..Default::default() };
    Ok(reply(actor.clients.search().recall(request).await)?.hits)
}

/// The best hits, in which a record stands for the messages that it was drawn from.
fn best(mut hits: Vec<Hit>, limit: usize) -> Vec<Hit> {
    let sources = hits.iter().filter_map(|hit| hit.memory.as_ref()?.source.as_ref());
    let drawn_on: HashSet<_> = sources.flat_map(|source| source.derived_from.clone()).collect();
    let is_spent =
        |memory: &Memory| memory.kind() == Kind::Message && drawn_on.contains(&memory.id);
    hits.retain(|hit| !hit.memory.as_ref().is_some_and(is_spent));
    hits.sort_by(|left, right| right.score.total_cmp(&left.score));
    hits.truncate(limit);
    hits
}

/// A record has no way to say that it is an excerpt, so it has its whole text.
async fn whole(actor: &Actor, hit: Hit) -> Result<(Memory, f64), Error> {
    let memory = hit.memory.unwrap_or_default();
    if !hit.excerpt {
        return Ok((memory, hit.score));
    }
    match browse::load(actor, memory.id.clone()).await {
        Err(error) if error.kind == ErrorKind::NotFound => Ok((memory, hit.score)),
        loaded => Ok((loaded?, hit.score)),
    }
}

/// The hits' facts with their sources, less each whose text holds, or is held in, one already kept.
fn news<'found>(
    facts: &'found [Fact],
    hits: &'found [(Memory, f64)],
) -> impl Iterator<Item = (&'found Fact, &'found Memory)> {
    let plain = |text: &str| text.trim().to_lowercase();
    let mut kept = hits.iter().map(|(memory, _)| plain(&memory.content)).collect_vec();
    facts.iter().filter(|fact| fact.disputed_at.is_none()).filter_map(move |fact| {
        let states_it =
            |memory: &&Memory| fact.sources.iter().any(|own| own.memory_id == memory.id);
        let source = hits.iter().map(|(memory, _)| memory).find(states_it)?;
        let text = plain(&record::sentence(fact));
        if kept.iter().any(|other| other.contains(&text) || text.contains(other)) {
            return None;
        }
        kept.push(text);
        Some((fact, source))
    })
}
