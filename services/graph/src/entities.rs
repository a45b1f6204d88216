//! Entities. One exists for a reader while a memory that they can see mentions it.

use std::cmp::Reverse;

use itertools::Itertools as _;
use scrubjay_core::{
    Error, ErrorKind, Principal, Result,
    graph::{Entity, EntityKey},
    limits,
    page::Page,
    text::preview,
};
use scrubjay_proto::v1::{self, ListEntitiesRequest, ListEntitiesResponse};
use scrubjay_store::{Alias, Lens, Mention};

use crate::{
    Graph,
    view::{View, derived_id, origin, view},
};

/// Counting stops here, so that an entity which is named everywhere costs no more than another.
pub(crate) const MOST_COUNTED: usize = 100;
const SUMMARY_CHARS: usize = 200;

/// An entity under all of its names.
pub(crate) struct Identity {
    pub(crate) key: EntityKey,
    pub(crate) aliases: Vec<Alias>,
}

/// Some of the aliases that a reader can see.
pub(crate) struct Aliases(Vec<Alias>);

impl Identity {
    pub(crate) fn keys(&self) -> Vec<EntityKey> {
        [&self.key]
            .into_iter()
            .chain(self.aliases.iter().map(|each| &each.alias))
            .cloned()
            .collect()
    }
}

impl Aliases {
    /// The entity that `key` names. An alias of two entities names neither, and nor do two that name each other.
    pub(crate) fn resolve(&self, key: &EntityKey) -> EntityKey {
        let meant = |key: &EntityKey| {
            let entities = self.0.iter().filter(|each| each.alias == *key).map(|each| &each.entity);
            entities.unique().exactly_one().ok()
        };
        match meant(key) {
            Some(entity) if meant(entity) == Some(key) => entity.max(key).clone(),
            entity => entity.unwrap_or(key).clone(),
        }
    }

    pub(crate) fn identity(&self, key: &EntityKey) -> Identity {
        let key = self.resolve(key);
        let is_own = |each: &&Alias| each.entity == key && self.resolve(&each.alias) == key;
        Identity {
            aliases: self.0.iter().filter(is_own).unique_by(|each| &each.alias).cloned().collect(),
            key,
        }
    }
}

pub(crate) fn id_of(key: &EntityKey) -> String {
    derived_id(["entity", &key.0])
}

impl View {
    /// Enough aliases to give each of `keys` its identity.
    pub(crate) async fn aliases(&mut self, keys: &[EntityKey]) -> Result<Aliases> {
        // A name does not stop being one when the memory that gave it is superseded.
        let lens = Lens { moment: self.lens.moment.with_history(), ..self.lens.clone() };
        let near = self.reader.aliases(&lens, keys).await?;
        if near.is_empty() {
            return Ok(Aliases(near));
        }
        let ends =
            near.into_iter().flat_map(|each| [each.alias, each.entity]).unique().collect_vec();
        self.reader.aliases(&lens, &ends).await.map(Aliases)
    }

    /// The entity that a caller means by `name`. A first name means the one person who has it.
    pub(crate) async fn identify(&mut self, name: &str) -> Result<Identity> {
        limits::check_label("entity", name)?;
        let key = EntityKey::of(name);
        let mut identity = self.aliases(std::slice::from_ref(&key)).await?.identity(&key);
        let first_name = EntityKey(identity.key.0.split(' ').next().unwrap_or_default().to_owned());
        // One at a time, since a second is found only past every mention of the first.
        let prefix = format!("{} ", first_name.0);
        let mut namesakes = self.reader.entities(&self.lens, &prefix, None, 1).await?;
        if let Some(first) = namesakes.first() {
            namesakes.extend(self.reader.entities(&self.lens, &prefix, Some(first), 1).await?);
        }
        if let [full_name] = &namesakes[..]
            && [&first_name, full_name].contains(&&identity.key)
        {
            let mentions = self.reader.mentions_of(&self.lens, &namesakes, MOST_COUNTED).await?;
            if let Some(person) = mentions.iter().find(|each| each.r#type == Entity::PERSON) {
                let name = person.name.split_whitespace().next().unwrap_or_default().to_owned();
                identity = self.aliases(&namesakes).await?.identity(full_name);
                identity.aliases.push(Alias {
                    alias: first_name,
                    entity: identity.key.clone(),
                    name,
                });
            }
        }
        Ok(identity)
    }

    /// Up to `limit` mentions of each entity, newest first, and one for each memory.
    pub(crate) async fn mentions(
        &mut self,
        identities: &[Identity],
        limit: usize,
    ) -> Result<Vec<Vec<Mention>>> {
        let keys = identities.iter().flat_map(Identity::keys).unique().collect_vec();
        let found = self.reader.mentions_of(&self.lens, &keys, limit).await?;
        let by_key = found.into_iter().into_group_map_by(|mention| mention.entity.clone());
        let of = |identity: &Identity| {
            let keys = identity.keys();
            let all = keys.iter().filter_map(|key| by_key.get(key)).flatten();
            let newest = all.sorted_by_key(|mention| Reverse(mention.memory_id));
            newest
                .dedup_by(|left, right| left.memory_id == right.memory_id)
                .take(limit)
                .cloned()
                .collect()
        };
        Ok(identities.iter().map(of).collect())
    }

    /// Those of the entities that have a mention.
    pub(crate) async fn describe(
        &mut self,
        identities: &[Identity],
        mentions: &[Vec<Mention>],
    ) -> Result<Vec<v1::Entity>> {
        let newest =
            self.load(mentions.iter().filter_map(|each| Some(each.first()?.memory_id))).await?;
        let describe = |(identity, mentions): (&Identity, &Vec<Mention>)| {
            let memory = newest.get(&mentions.first()?.memory_id)?;
            let named = mentions.iter().find(|each| each.entity == identity.key);
            let typed = mentions.iter().find(|each| each.r#type != Entity::THING);
            Some(v1::Entity {
                id: id_of(&identity.key),
                name: named.map_or(&identity.key.0, |each| &each.name).clone(),
                r#type: typed.map_or(Entity::THING, |each| &each.r#type).to_owned(),
                aliases: identity.aliases.iter().map(|each| each.name.clone()).collect(),
                mentions: mentions.len().try_into().ok()?,
                summary: preview(&memory.body.content, SUMMARY_CHARS),
                origin: Some(origin(memory)),
            })
        };
        Ok(identities.iter().zip(mentions).filter_map(describe).collect())
    }

    /// The entities that `keys` name, each once and in that order.
    pub(crate) async fn entities_named(&mut self, keys: &[EntityKey]) -> Result<Vec<v1::Entity>> {
        let aliases = self.aliases(keys).await?;
        let identities = keys
            .iter()
            .map(|key| aliases.identity(key))
            .unique_by(|each| each.key.clone())
            .collect_vec();
        let mentions = self.mentions(&identities, MOST_COUNTED).await?;
        self.describe(&identities, &mentions).await
    }
}

pub(crate) fn no_such_entity() -> Error {
    Error::new(ErrorKind::NotFound, "no memory mentions an entity of that name")
        .because("unknown_entity")
}

impl Graph {
    pub(crate) async fn entities(
        &self,
        caller: Principal,
        request: ListEntitiesRequest,
    ) -> Result<ListEntitiesResponse> {
        limits::check_label("prefix", &request.prefix)?;
        let (mut view, prefix) = (view!(self, caller, request), EntityKey::of(&request.prefix).0);
        let page = Page::new(request.page_size, &request.page_token, &(view.arguments(), &prefix))?;
        let mut keys = view
            .reader
            .entities(&view.lens, &prefix, page.after.as_ref(), page.fetch_size())
            .await?;
        let next_page_token = page.cut(&mut keys, EntityKey::clone, |_| SUMMARY_CHARS)?;
        // An alias is listed with its entity, unless the prefix leaves that out.
        let aliases = view.aliases(&keys).await?;
        keys.retain(|key| {
            let entity = aliases.resolve(key);
            entity == *key || !entity.0.starts_with(&prefix)
        });
        Ok(ListEntitiesResponse { entities: view.entities_named(&keys).await?, next_page_token })
    }
}
