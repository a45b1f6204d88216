//! Which entities are worth a node, and which of them is each memory's main topic.

use std::{cmp::Reverse, collections::HashMap};

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Details, Kind,
    graph::{Entity, EntityKey},
};
use scrubjay_proto::v1::MapEntity;

use crate::entities::id_of;

const MOST_FOR_A_MEMORY: usize = 8;

/// What one memory names.
pub(super) struct Names {
    named: Vec<(EntityKey, Entity)>,
    project: Option<(EntityKey, Entity)>,
}

impl Names {
    pub(super) fn of(body: &Body, mentioned: Vec<Entity>) -> Self {
        // A reflection quotes other memories, whose names would then count twice.
        let mentioned =
            if body.kind == Kind::Reflection { body.stated.entities.clone() } else { mentioned };
        // A tag such as `category:risk` classifies, and is no topic.
        let topics = body.tags.iter().filter(|tag| !tag.contains(':'));
        let Details { attendees, debtor, creditor, counterparty, .. } = &body.details;
        let people = attendees.iter().chain([debtor, creditor, counterparty]);
        let people = people.filter(|name| *name != Details::OWNER);
        let named = (people.map(|name| Entity::new(name, Entity::PERSON)))
            .chain(topics.map(|tag| Entity::new(tag, Entity::TOPIC)))
            .chain(mentioned)
            .filter(|entity| {
                !entity.name.is_empty() && !["", Entity::DATE].contains(&&*entity.r#type)
            });
        let keyed = |entity: Entity| (entity.key(), entity);
        Self {
            named: named.map(keyed).unique_by(|(key, _)| key.clone()).collect(),
            project: body
                .project
                .as_ref()
                .map(|id| keyed(Entity::new(id.as_str(), Entity::PROJECT))),
        }
    }
}

struct Node<'names> {
    entity: &'names Entity,
    mentions: usize,
}

impl Node<'_> {
    /// Topics come before things, and people last, since one person has a hand in everything.
    fn claim_to_lead(&self) -> (bool, bool, usize) {
        let r#type = &self.entity.r#type;
        (r#type == Entity::TOPIC, r#type != Entity::PERSON, self.mentions)
    }
}

/// Up to `limit` entities, and for each memory the ids of those that it names.
pub(super) fn choose(all: &[Names], limit: usize) -> (Vec<MapEntity>, Vec<Vec<String>>) {
    let mut nodes = HashMap::new();
    for (key, entity) in all.iter().flat_map(|names| &names.named) {
        let node = nodes.entry(key).or_insert(Node { entity, mentions: 0 });
        node.mentions += 1;
        // A rule may take a name for a thing, where another memory says that it is a person.
        if node.entity.r#type == Entity::THING {
            node.entity = entity;
        }
    }
    nodes.retain(|_, node| {
        node.mentions > 1 || [Entity::PERSON, Entity::TOPIC].contains(&&*node.entity.r#type)
    });
    let names_nothing =
        |names: &&Names| names.named.iter().all(|(key, _)| !nodes.contains_key(key));
    for names in all.iter().filter(names_nothing).collect_vec() {
        if let Some((key, entity)) = &names.project {
            nodes.entry(key).or_insert(Node { entity, mentions: 0 }).mentions += 1;
        }
    }

    let ranked = nodes.iter().sorted_by_key(|&(key, node)| (Reverse(node.mentions), *key));
    let chosen = ranked.take(limit).map(|(&key, node)| (key, (id_of(key), node))).collect_vec();
    let by_key: HashMap<_, _> = chosen.iter().map(|(key, node)| (*key, node)).collect();
    let ids_of = |names: &Names| {
        let drawn = |(key, _): &(EntityKey, Entity)| by_key.get(key).copied();
        let mut named = names.named.iter().filter_map(drawn).collect_vec();
        if named.is_empty() {
            named.extend(names.project.as_ref().and_then(drawn));
        }
        named.sort_by_key(|(_, node)| Reverse(node.claim_to_lead()));
        named.into_iter().take(MOST_FOR_A_MEMORY).map(|(id, _)| id.clone()).collect()
    };
    let entities = chosen.iter().map(|(_, (id, Node { entity, .. }))| MapEntity {
        id: id.clone(),
        name: entity.name.clone(),
        r#type: entity.r#type.clone(),
    });
    (entities.collect(), all.iter().map(ids_of).collect())
}
