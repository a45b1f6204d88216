//! The entities that are mentioned along with another, hop by hop.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use itertools::Itertools as _;
use scrubjay_core::{
    MemoryId, Result,
    graph::{Entity, EntityKey},
};
use scrubjay_proto::{convert, v1::Neighbour};
use scrubjay_store::Mention;

use super::Explorer;
use crate::entities::id_of;

/// From how many of its newest memories an entity's neighbours are taken, after the first hop.
const MEMORIES_PER_HOP: usize = 16;
/// How many neighbours the next hop starts from.
const STARTS_PER_HOP: usize = 8;

/// An entity's name, and the memories that a hop from it goes through.
type Start = (String, Vec<MemoryId>);

impl Explorer {
    /// Up to `limit` for each hop. `own` are the names of where it starts.
    pub(super) async fn neighbours(
        &mut self,
        start: Start,
        own: Vec<EntityKey>,
    ) -> Result<Vec<Neighbour>> {
        let (mut reached, mut starts, mut seen) =
            (Vec::new(), vec![start], HashSet::from_iter(own));
        for depth in (1..).take(self.depth) {
            let hop = self.hop(&starts, &seen).await?;
            let hop = self.cut(hop);
            seen.extend(hop.iter().map(|(key, _)| key.clone()));
            if (depth as usize) < self.depth {
                let next = &hop[..hop.len().min(STARTS_PER_HOP)];
                let keys = next.iter().map(|(key, _)| key.clone()).collect_vec();
                let aliases = self.view.aliases(&keys).await?;
                let identities = keys.iter().map(|key| aliases.identity(key)).collect_vec();
                let mentions = self.view.mentions(&identities, MEMORIES_PER_HOP).await?;
                let ids =
                    mentions.iter().map(|list| list.iter().map(|each| each.memory_id).collect());
                starts =
                    next.iter().map(|(_, neighbour)| neighbour.name.clone()).zip(ids).collect();
            }
            reached.extend(hop.into_iter().map(|(_, neighbour)| Neighbour { depth, ..neighbour }));
        }
        Ok(reached)
    }

    /// The entities that are mentioned along with any of `starts`, most often first.
    async fn hop(
        &mut self,
        starts: &[Start],
        seen: &HashSet<EntityKey>,
    ) -> Result<Vec<(EntityKey, Neighbour)>> {
        let ids = starts.iter().flat_map(|(_, ids)| ids).copied().unique().collect_vec();
        let mentions = self.view.reader.mentions_in(&ids).await?;
        let keys = mentions.iter().map(|each| &each.entity).unique().cloned().collect_vec();
        let aliases = self.view.aliases(&keys).await?;
        let by_memory = mentions.iter().into_group_map_by(|each| each.memory_id);

        let mut tallies = HashMap::<(EntityKey, usize), Vec<&Mention>>::default();
        for (start, (_, ids)) in starts.iter().enumerate() {
            for mention in ids.iter().filter_map(|id| by_memory.get(id)).flatten() {
                tallies.entry((aliases.resolve(&mention.entity), start)).or_default().push(mention);
            }
        }
        let new = tallies.into_iter().filter(|((key, _), _)| !seen.contains(key));
        let ordered = new.sorted_by_cached_key(|(place, list)| {
            (Reverse((list.len(), list[0].memory_id)), place.clone())
        });
        let neighbour = |((key, start), list): ((EntityKey, usize), Vec<&Mention>)| {
            let named = list.iter().find(|each| each.entity == key).unwrap_or(&list[0]);
            let typed = list.iter().find(|each| each.r#type != Entity::THING).unwrap_or(named);
            let neighbour = Neighbour {
                id: id_of(&key),
                name: named.name.clone(),
                r#type: typed.r#type.clone(),
                depth: 0,
                via: starts[start].0.clone(),
                together: convert::count(list.len()),
            };
            (key, neighbour)
        };
        Ok(ordered
            .unique_by(|((key, _), _)| key.clone())
            .take(self.limit + 1)
            .map(neighbour)
            .collect())
    }
}
