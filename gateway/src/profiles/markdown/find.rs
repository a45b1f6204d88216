//! The operations that give several entries: `list`, `recall` and `search`.

use std::{cmp::Reverse, collections::HashMap, pin::pin};

use futures::{StreamExt as _, TryStreamExt as _, stream};
use scrubjay_core::{Result, limits};
use scrubjay_proto::{
    reply,
    v1::{
        self, Degradation, EmbedderState, GetStatusRequest, Hit, Kind, Memory, RecallRequest,
        Topic, Visibility,
    },
};
use scrubjay_topics::{FileName, Keywords};

use super::{
    arguments::{Input, Operation, Scope, required},
    entry::Entry,
    roots::Roots,
};
use crate::{TopicScope, mcp::tool::Reply};

/// A hit, with its distance.
type Near = (TopicScope, Memory, f64);

pub(super) async fn list(roots: &Roots, scope: Scope, input: &Input) -> Result<Reply> {
    let mut entries = Vec::new();
    for &root in scope.roots() {
        let topics: Vec<_> =
            roots.topics(root, input.limit(), true).take(input.limit()).try_collect().await?;
        entries.extend(topics.iter().map(|topic| Entry::of(roots, root, topic)));
    }
    Ok(Entry::list(None, &entries))
}

pub(super) async fn recall(roots: &Roots, scope: Scope, input: &Input) -> Result<Reply> {
    let query = required(input.query.as_deref(), Operation::Recall, "query")?;
    let keywords = Keywords::of(query)?;
    let entries = match nearest(roots, scope, query, input.limit()).await? {
        Some(hits) => as_entries(roots, hits, &keywords).await?,
        None => by_keyword(roots, scope, &keywords, input.limit()).await?,
    };
    Ok(Entry::list(Some(query), &entries))
}

pub(super) async fn search(roots: &Roots, scope: Scope, input: &Input) -> Result<Reply> {
    let query = required(input.query.as_deref(), Operation::Search, "query")?;
    let entries = by_keyword(roots, scope, &Keywords::of(query)?, input.limit()).await?;
    Ok(Entry::list(Some(query), &entries))
}

/// One ranking over all roots, with each index's hand-written lines among the topics.
async fn by_keyword(
    roots: &Roots,
    scope: Scope,
    keywords: &Keywords,
    limit: usize,
) -> Result<Vec<Entry>> {
    let mut ranked = Vec::new();
    for &root in scope.roots() {
        let index =
            roots.get(root, &FileName::index()).await?.filter(|index| !index.body.is_empty());
        let notes = index.map(|index| Ok(Topic { text: index.body.clone(), ..index }));
        let mut topics = pin!(roots.topics(root, usize::MAX, false).chain(stream::iter(notes)));
        while let Some(topic) = topics.try_next().await? {
            if let Some(count) = keywords.count_in(&topic.file_name, &topic.text) {
                let entry =
                    Entry::of(roots, root, &topic).found(keywords.snippet(&topic.body), None);
                ranked.push((count, entry));
            }
        }
    }
    ranked.sort_by_cached_key(|(count, entry)| (Reverse(*count), entry.path.to_lowercase()));
    Ok(ranked.into_iter().take(limit).map(|(_, entry)| entry).collect())
}

/// Nothing if meaning cannot be compared, or finds nothing.
async fn nearest(
    roots: &Roots,
    scope: Scope,
    query: &str,
    limit: usize,
) -> Result<Option<Vec<Near>>> {
    if query.trim().is_empty() || !can_embed(roots).await? {
        return Ok(None);
    }
    let mut hits = Vec::new();
    for &root in scope.roots() {
        let (visibility, filed) = match root {
            TopicScope::Project => (Visibility::Shared, v1::Scope::Project),
            TopicScope::User => (Visibility::Private, v1::Scope::Global),
        };
        let request = RecallRequest {
            query: query.to_owned(),
            limit: limit.min(limits::HITS) as i32,
            project: roots.project(root),
            kinds: vec![Kind::Topic.into()],
            visibility: visibility.into(),
            scope: filed.into(),
            explain: true,
            ..RecallRequest::default()
        };
        let found = reply(roots.clients.search().recall(request).await)?;
        if found
            .degraded_reasons()
            .any(|part| matches!(part, Degradation::Embedder | Degradation::Index))
        {
            return Ok(None);
        }
        hits.extend(found.hits.into_iter().filter_map(|hit| with_distance(root, hit)));
    }
    hits.sort_by(|left, right| left.2.total_cmp(&right.2));
    hits.truncate(limit);
    Ok((!hits.is_empty()).then_some(hits))
}

/// A recall does not call itself degraded for want of an embedder that was turned off.
async fn can_embed(roots: &Roots) -> Result<bool> {
    let status = reply(roots.clients.search().get_status(GetStatusRequest {}).await)?;
    Ok(status.embedder.is_some_and(|embedder| embedder.state() == EmbedderState::Ready))
}

fn with_distance(root: TopicScope, hit: Hit) -> Option<Near> {
    let cosine = hit.explanation.iter().find(|signal| signal.name == "meaning");
    let distance = (1.0 - cosine.map_or(0.0, |cosine| cosine.value)).max(0.0);
    Some((root, hit.memory?, (distance * 1e6).round() / 1e6))
}

async fn as_entries(roots: &Roots, hits: Vec<Near>, keywords: &Keywords) -> Result<Vec<Entry>> {
    let (mut entries, mut listings) = (Vec::new(), HashMap::new());
    for (root, memory, distance) in hits {
        let asked = memory.details.and_then(|details| details.file_name.parse().ok());
        let named = match asked {
            Some(file_name) => roots.get(root, &file_name).await?,
            None => None,
        };
        let mut topic = named.filter(|topic| topic.id == memory.id);
        // One that was not stored as a file may have a name that only its folder knows.
        if topic.is_none() {
            let listing: &mut Vec<Topic> = listings.entry(root).or_default();
            if listing.is_empty() {
                *listing = roots.topics(root, usize::MAX, true).try_collect().await?;
            }
            let listed = listing.iter().find(|topic| topic.id == memory.id);
            topic = listed.map(|topic| Topic { body: memory.content, ..topic.clone() });
        }
        let entry = |topic: Topic| {
            Entry::of(roots, root, &topic).found(keywords.snippet(&topic.body), Some(distance))
        };
        entries.extend(topic.map(entry));
    }
    Ok(entries)
}
