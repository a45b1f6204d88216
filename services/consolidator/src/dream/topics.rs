//! Merging the topics that mean the same, in the dreamer's own memories.

use std::{cmp::Reverse, time::Duration};

use foldhash::{HashMap, HashSet};
use itertools::Itertools as _;
use scrubjay_core::{
    Error, Memory, MemoryId, Result, Visibility,
    graph::{Entity, EntityKey, Statements},
    limits,
};
use scrubjay_proto::{
    internal::{PairTextsRequest, TextPair},
    reply,
    v1::UpdateMemoryRequest,
};
use scrubjay_runtime::blocking;
use scrubjay_store::{Selection, dreams::Naming};
use tokio::time::timeout;

use super::{Dream, KINDS, Place, synonyms};
use crate::was_made;

const SAME_MEANING: f64 = 0.90;
/// The topics of so many memories of each kind are compared. A merge then reaches all memories.
const NEWEST_OF_A_KIND: usize = 500;
const MOST_COMPARED: usize = 1_000;
const LOADED_AT_ONCE: usize = 100;
/// The embedder may be busy with an import.
const PATIENCE: Duration = Duration::from_secs(20);

/// The name that others give way to.
#[derive(Clone)]
struct Survivor {
    name: String,
    /// A shared memory has this name already, so another can take it and give nothing away.
    is_shared: bool,
}

/// The survivor of each name that gives way.
struct Merges(HashMap<String, Survivor>);

impl Dream<'_> {
    /// Returns how many names gave way to another.
    pub(super) async fn merge_topics(&mut self, place: Option<&Place>) -> Result<usize> {
        let own = Selection { owner: Some(self.caller.user.clone()), ..self.visible(place, &[]) };
        let mut namings = self.recent_namings(&own).await?;
        let group_of = self.group(&namings).await?;
        let group = |naming: &Naming| group_of.get(&synonyms::form(&naming.name)).copied();

        let names = namings.iter().unique_by(|each| &each.name);
        let groups = names.filter_map(|each| Some((group(each)?, &each.name))).into_group_map();
        let rivals = groups.into_values().filter(|names| names.len() > 1).flatten();
        let keys = rivals.map(|name| EntityKey::of(name)).unique().collect_vec();
        namings.extend(self.read().await?.namings(&own, &keys).await?);

        let grouped = namings.iter().unique().filter_map(|each| Some((group(each)?, each)));
        let merges = Merges::of(grouped.into_group_map().into_values());
        let moved = namings.iter().filter(|each| merges.0.contains_key(&each.name));
        let ids = moved.map(|each| each.memory_id).unique().collect_vec();
        self.apply(&merges, &ids).await
    }

    /// Newest first. They come from the memories, since the graph may not have read those yet.
    async fn recent_namings(&mut self, own: &Selection) -> Result<Vec<Naming>> {
        let (mut selection, mut namings) = (own.clone(), Vec::new());
        for kind in KINDS {
            selection.filter.kinds = vec![kind];
            for Memory { id, body, .. } in self.consider(&selection, NEWEST_OF_A_KIND).await? {
                namings.extend(body.entities_of(Entity::TOPIC).map(|topic| Naming {
                    memory_id: id,
                    name: topic.name.clone(),
                    is_shared: body.visibility == Visibility::Shared,
                }));
            }
        }
        namings.sort_by_key(|naming| Reverse(naming.memory_id));
        Ok(namings)
    }

    /// The number of each form's group.
    async fn group(&self, namings: &[Naming]) -> Result<HashMap<String, usize>> {
        let forms = namings.iter().map(|each| synonyms::form(&each.name));
        let forms =
            forms.filter(|form| !form.is_empty()).unique().take(MOST_COMPARED).collect_vec();
        let alike = self.alike(&forms).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "topics are compared by their spelling alone");
            Vec::new()
        });
        blocking(move || {
            let groups = synonyms::groups(&forms, &alike);
            forms.into_iter().zip(groups).collect()
        })
        .await
    }

    async fn alike(&self, forms: &[String]) -> Result<Vec<[usize; 2]>> {
        let request = PairTextsRequest { texts: forms.to_vec(), min_cosine: SAME_MEANING };
        let outcome = timeout(PATIENCE, self.clients.meaning().pair_texts(request)).await;
        let outcome = outcome.map_err(|_| Error::unavailable("the embedder took too long"))?;
        let place = |at: i32| usize::try_from(at).ok().filter(|&at| at < forms.len());
        let places = |pair: &TextPair| Some([place(pair.first)?, place(pair.second)?]);
        Ok(reply(outcome)?.pairs.iter().filter_map(places).collect())
    }

    async fn apply(&self, merges: &Merges, ids: &[MemoryId]) -> Result<usize> {
        let mut merged = HashSet::default();
        for ids in ids.chunks(LOADED_AT_ONCE) {
            let memories = self.read().await?.load(ids, self.now).await?;
            for memory in memories {
                let (Statements { entities, facts }, names) = merges.restate(&memory);
                let request = UpdateMemoryRequest {
                    id: memory.id.to_string(),
                    expected_version: Some(memory.version),
                    entities: entities.into_iter().map(Into::into).collect(),
                    facts: facts.into_iter().map(Into::into).collect(),
                    ..UpdateMemoryRequest::default()
                };
                if !names.is_empty()
                    && was_made(self.clients.ingest().update_memory(request).await)?
                {
                    merged.extend(names);
                }
            }
        }
        Ok(merged.len())
    }
}

impl Merges {
    /// In each group a shared name wins over a private one, and then the most used and the oldest.
    fn of<'a>(groups: impl Iterator<Item = Vec<&'a Naming>>) -> Self {
        let mut merges = HashMap::default();
        for group in groups {
            let by_name = group.into_iter().into_group_map_by(|naming| naming.name.clone());
            let ranks = by_name.iter().map(|(name, uses)| {
                let first = uses.iter().map(|each| each.memory_id).min();
                (uses.iter().any(|each| each.is_shared), uses.len(), Reverse((first, name)))
            });
            let Some((is_shared, _, Reverse((_, name)))) = ranks.max() else { continue };
            let survivor = Survivor { name: name.clone(), is_shared };
            let others = by_name.keys().filter(|other| *other != name);
            merges.extend(others.map(|other| (other.clone(), survivor.clone())));
        }
        Self(merges)
    }

    /// What a memory states after the merges, and the names that gave way in it. Each of those stays
    /// as an alias, by which the graph also moves what it has found in the text.
    fn restate(&self, memory: &Memory) -> (Statements, Vec<String>) {
        let is_private = memory.body.visibility == Visibility::Private;
        let (mut stated, mut names) = (memory.body.stated.clone(), Vec::new());
        let Statements { entities, facts } = &mut stated;
        for topic in entities.iter_mut().filter(|entity| entity.r#type == Entity::TOPIC) {
            let survivor = self.0.get(&topic.name).filter(|it| it.is_shared || is_private);
            let Some(Survivor { name, .. }) = survivor else { continue };
            let ends = facts.iter_mut().flat_map(|fact| [&mut fact.subject, &mut fact.object]);
            for end in ends.filter(|end| EntityKey::of(end) == topic.key()) {
                end.clone_from(name);
            }
            let former = std::mem::replace(&mut topic.name, name.clone());
            topic.aliases.insert(0, former.clone());
            names.push(former);
        }
        (without_repeats(stated), names)
    }
}

fn without_repeats(Statements { entities, facts }: Statements) -> Statements {
    let mut kept: Vec<Entity> = Vec::new();
    for entity in entities {
        match kept.iter_mut().find(|it| (&it.name, &it.r#type) == (&entity.name, &entity.r#type)) {
            Some(known) => known.aliases.extend(entity.aliases),
            None => kept.push(entity),
        }
    }
    for entity in &mut kept {
        let mut seen = HashSet::from_iter([entity.key()]);
        entity.aliases.retain(|alias| seen.insert(EntityKey::of(alias)));
        entity.aliases.truncate(limits::ALIASES);
    }
    let facts = facts.into_iter().unique_by(|fact| (fact.key(), fact.valid_from, fact.valid_to));
    Statements { entities: kept, facts: facts.collect() }
}
