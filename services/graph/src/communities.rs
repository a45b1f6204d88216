//! Communities: the entities of one pool that are mentioned together.
//!
//! They are worked out when read, from the mentions that the reader can see. So none is ever stale,
//! and none outlasts a source that was unshared or erased.

mod clusters;

use std::cmp::Reverse;

use itertools::Itertools as _;
use scrubjay_core::{
    MemoryId, Principal, Result,
    graph::{Entity, EntityKey},
    page::Page,
};
use scrubjay_proto::v1::{Community, ListCommunitiesRequest, ListCommunitiesResponse};
use scrubjay_runtime::blocking;
use scrubjay_store::Mention;

use self::clusters::clusters;
use crate::{
    Graph,
    view::{View, derived_id, origin, view},
};

const MENTIONS_LISTED_FROM: usize = 10_000;
/// A search only adds them as a hint, so it reads less.
const MENTIONS_SEARCHED: usize = 1_000;
const NAMED_AFTER: usize = 3;
const MEMBERS_SHOWN: usize = 50;

struct Group {
    place: String,
    /// The newest mention of each entity, the most mentioned first.
    members: Vec<Mention>,
    memories: usize,
    newest: MemoryId,
}

impl View {
    pub(crate) async fn communities_around(
        &mut self,
        keys: &[EntityKey],
        limit: usize,
    ) -> Result<Vec<Community>> {
        let groups = self.groups(MENTIONS_SEARCHED).await?;
        let rank = |group: &Group| {
            keys.iter().position(|key| group.members.iter().any(|each| each.entity == *key))
        };
        let near = groups
            .into_iter()
            .filter_map(|group| Some((rank(&group)?, group)))
            .sorted_by_key(|(rank, _)| *rank);
        self.describe_groups(near.take(limit).map(|(_, group)| group).collect()).await
    }

    /// Largest first.
    async fn groups(&mut self, mentions: usize) -> Result<Vec<Group>> {
        let mentions = self.reader.newest_mentions(&self.lens, mentions).await?;
        blocking(move || {
            // Two things are not related for being said on one day.
            let named = mentions.into_iter().filter(|(mention, _)| mention.r#type != Entity::DATE);
            let by_place = named.map(|(mention, place)| (place, mention)).into_group_map();
            let mut groups = by_place
                .iter()
                .flat_map(|(place, mentions)| groups_of(place, mentions))
                .collect_vec();
            groups.sort_by_cached_key(|group| {
                (Reverse(group.members.len()), group.members[0].entity.clone(), group.place.clone())
            });
            groups
        })
        .await
    }

    async fn describe_groups(&mut self, groups: Vec<Group>) -> Result<Vec<Community>> {
        let newest = self.load(groups.iter().map(|group| group.newest)).await?;
        let describe = |Group { members, memories, newest: id, .. }: &Group| {
            let (memory, names) = (newest.get(id)?, members.iter().map(|each| each.name.clone()));
            let name = names.clone().take(NAMED_AFTER).join(", ");
            Some(Community {
                id: derived_id([
                    &memory.pool().to_string(),
                    memory.body.project_name(),
                    &members[0].entity.0,
                ]),
                summary: format!(
                    "{} entities around {name}. Memories that mention them: {memories}.",
                    members.len()
                ),
                name,
                size: members.len().try_into().ok()?,
                entities: names.take(MEMBERS_SHOWN).collect(),
                origin: Some(origin(memory)),
            })
        };
        Ok(groups.iter().filter_map(describe).collect())
    }
}

/// `mentions` has the newest first, and each memory's together.
fn groups_of(place: &str, mentions: &[Mention]) -> Vec<Group> {
    let by_entity = mentions.iter().into_group_map_by(|mention| &mention.entity);
    let entities = by_entity
        .into_iter()
        .sorted_by_key(|(key, list)| (Reverse(list.len()), *key))
        .collect_vec();
    let numbers: foldhash::HashMap<_, _> =
        entities.iter().enumerate().map(|(number, (key, _))| (*key, number)).collect();
    let memories = mentions.chunk_by(|left, right| left.memory_id == right.memory_id);
    let together = memories
        .map(|named| named.iter().map(|each| numbers[&each.entity]).collect())
        .collect_vec();
    let group = |members: Vec<usize>| {
        let ids = members.iter().flat_map(|&number| &entities[number].1).map(|each| each.memory_id);
        Some(Group {
            place: place.to_owned(),
            memories: ids.clone().unique().count(),
            newest: ids.max()?,
            members: members.iter().map(|&number| entities[number].1[0].clone()).collect(),
        })
    };
    clusters(entities.len(), &together)
        .into_iter()
        .filter(|members| members.len() > 1)
        .filter_map(group)
        .collect()
}

impl Graph {
    pub(crate) async fn communities(
        &self,
        caller: Principal,
        request: ListCommunitiesRequest,
    ) -> Result<ListCommunitiesResponse> {
        let mut view = view!(self, caller, request);
        let page = Page::new(request.page_size, &request.page_token, &view.arguments())?;
        let groups = view.groups(MENTIONS_LISTED_FROM).await?.into_iter().enumerate();
        let mut groups = groups.filter(|&(order, _)| Some(order) > page.after).collect_vec();
        let next_page_token =
            page.cut(&mut groups, |&(order, _)| order, |_| size_of::<Community>())?;
        let communities =
            view.describe_groups(groups.into_iter().map(|(_, group)| group).collect()).await?;
        Ok(ListCommunitiesResponse { communities, next_page_token })
    }
}
