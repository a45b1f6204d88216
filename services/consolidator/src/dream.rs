//! Dream mode: looking over one user's recent memories as a whole.
//!
//! A dream acts as that user, so it reads only what they may and changes only what is theirs. It
//! keeps no state, and each of its steps can be repeated.

mod journal;
mod model;
mod reflection;
mod rules;
mod synonyms;
mod topics;

use foldhash::HashSet;
use jiff::{Timestamp, civil::Date, tz::TimeZone};
use scrubjay_core::{
    Facet, Kind, Memory, MemoryId, Principal, ProjectFilter, ProjectId, Result, Role, State,
    activity, time,
};
use scrubjay_proto::{
    convert::{self, read_optional},
    v1::{self, StartDreamRequest},
};
use scrubjay_runtime::Clients;
use scrubjay_store::{Reader, Selection, Store};

use self::reflection::Author;
use crate::Consolidator;

/// What a dream looks at. Messages, documents and files are only what such records are drawn from.
const KINDS: [Kind; 6] =
    [Kind::Decision, Kind::Commitment, Kind::Meeting, Kind::Insight, Kind::Fact, Kind::Reflection];
const MOST_PROJECTS: usize = 20;

/// Where memories are filed: under a project, or under none.
type Place = Option<ProjectId>;

struct Dream<'a> {
    store: &'a Store,
    caller: Principal,
    clients: Clients,
    now: Timestamp,
    zone: TimeZone,
    considered: HashSet<MemoryId>,
    /// Why the model failed. After that it is not asked again.
    fallback_reason: Option<String>,
}

impl Consolidator {
    pub(crate) async fn dream(
        &self,
        caller: Principal,
        request: StartDreamRequest,
    ) -> Result<v1::Dream> {
        caller.require(Role::Writer)?;
        let place = request.project.map(|name| read_optional("project", &name)).transpose()?;
        let habits = self.store.read(&caller.tenant).await?.habits(&caller.user).await?;
        let mut dream = Dream {
            store: &self.store,
            clients: self.peers.acting_as(caller.clone()),
            caller,
            now: time::now(),
            zone: activity::time_zone(&habits.time_zone)?,
            considered: HashSet::default(),
            fallback_reason: None,
        };
        let merged = dream.merge_topics(place.as_ref()).await?;
        let places = match place {
            _ if request.only_merge => Vec::new(),
            Some(place) => vec![place],
            None => dream.places().await?,
        };
        let mut reflections = Vec::new();
        for place in &places {
            reflections.extend(dream.reflect(place).await?);
        }
        Ok(dream.report(merged, reflections))
    }
}

impl Dream<'_> {
    async fn read(&self) -> Result<Reader> {
        self.store.read(&self.caller.tenant).await
    }

    async fn places(&self) -> Result<Vec<Place>> {
        self.read().await?.projects_of(&self.current(None, &KINDS), MOST_PROJECTS).await
    }

    /// What the dreamer can see of these kinds, in any state, in one place or else in all.
    fn visible(&self, place: Option<&Place>, kinds: &[Kind]) -> Selection {
        let mut selection = Selection::all(&self.caller, self.now);
        selection.filter.kinds = kinds.to_vec();
        match place {
            Some(Some(project)) => {
                selection.filter.project = ProjectFilter::Exactly(project.clone());
            }
            Some(None) => selection.filter.labels = vec![vec![Facet::Scope.label(Facet::GLOBAL)]],
            None => {}
        }
        selection
    }

    fn current(&self, place: Option<&Place>, kinds: &[Kind]) -> Selection {
        Selection { states: vec![State::Active], only_holding: true, ..self.visible(place, kinds) }
    }

    /// The newest of the selected memories, which count as looked at.
    async fn consider(&mut self, selection: &Selection, limit: usize) -> Result<Vec<Memory>> {
        let memories = self.read().await?.list(selection, None, limit).await?;
        let others = memories.iter().filter(|memory| memory.body.kind != Kind::Reflection);
        self.considered.extend(others.map(|memory| memory.id));
        Ok(memories)
    }

    fn date(&self, time: Timestamp) -> Date {
        self.zone.to_datetime(time).date()
    }

    fn report(self, merged_topics: usize, reflections: Vec<Memory>) -> v1::Dream {
        let facts = reflections.iter().flat_map(|each| &each.body.stated.facts);
        v1::Dream {
            started_at: Some(convert::timestamp(self.now)),
            considered: convert::count(self.considered.len()),
            merged_topics: convert::count(merged_topics),
            associations: convert::count(HashSet::from_iter(facts.map(|fact| fact.key())).len()),
            used_model: reflections.iter().any(|each| Author::Model.wrote(each)),
            fallback_reason: self.fallback_reason.unwrap_or_default(),
            reflections: convert::memories(reflections, time::now()),
        }
    }
}
