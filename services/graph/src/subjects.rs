//! Memories by their subjects, and the relations between those.

use std::cmp::Reverse;

use itertools::Itertools as _;
use scrubjay_core::{
    Error, Kind, Memory, MemoryId, Moment, Principal, Result,
    graph::{EntityKey, subjects::Connection},
    limits,
    page::Page,
    time,
};
use scrubjay_proto::{
    convert::{self, Enumeration as _},
    v1::{
        FindSharingRequest, FindSharingResponse, Hit, ListMentionsRequest, ListMentionsResponse,
        ListSubjectRelationsRequest, ListSubjectRelationsResponse, SubjectRelation,
    },
};

use crate::{Graph, view::View};

const MEMORIES_PER_READ: usize = 200;
/// How many of each subject's newest memories are counted, and how many of them all are compared.
const MOST_SHARING: usize = 1_000;

impl Graph {
    pub(crate) async fn mentioning(
        &self,
        caller: Principal,
        request: ListMentionsRequest,
    ) -> Result<ListMentionsResponse> {
        let (subject, kinds) = (
            Named::read(&request.name, &request.r#type)?,
            Kind::read_all("kinds", &request.kinds)?,
        );
        let page = Page::new(
            request.page_size,
            &request.page_token,
            &(&subject.key, &subject.r#type, &kinds),
        )?;
        let mut view = self.view(&caller, "", Moment::present(time::now())).await?;
        let (mut memories, mut before) = (Vec::new(), page.after);
        while memories.len() < page.fetch_size()
            && let Some(more) = view.naming(&subject, &kinds, &mut before).await?
        {
            memories.extend(more);
        }
        let next_page_token =
            page.cut(&mut memories, |memory| memory.id, |memory| memory.body.size())?;
        Ok(ListMentionsResponse {
            memories: convert::memories(memories, time::now()),
            next_page_token,
        })
    }

    pub(crate) async fn sharing(
        &self,
        caller: Principal,
        request: FindSharingRequest,
    ) -> Result<FindSharingResponse> {
        let (id, now): (MemoryId, _) = (request.id.parse()?, time::now());
        let limit = limits::count_or("limit", request.limit, 10, limits::HITS)?;
        let mut view = self.view(&caller, "", Moment::present(now)).await?;
        let memory = view.reader.get(&caller, id, now).await?;
        let (subjects, mut mentions) = (memory.body.stated.subjects(), Vec::new());
        for subject in &subjects {
            let key = EntityKey::of(&subject.name);
            mentions.extend(
                view.reader
                    .mentioning(&view.lens, &key, &[memory.body.kind], None, MOST_SHARING)
                    .await?,
            );
        }
        let by_names =
            mentions.iter().map(|each| each.memory_id).filter(|&other| other != id).counts();
        let likeliest = by_names.into_iter().map(|(id, count)| (count, id)).k_largest(MOST_SHARING);
        let others = view.load(likeliest.map(|(_, id)| id).collect_vec()).await?.into_values();
        let shared = |other: &Memory| {
            other.body.stated.subjects().iter().filter(|each| subjects.contains(each)).count()
        };
        let scored = others.map(|other| (shared(&other), other)).filter(|&(count, _)| count > 0);
        let best = scored.sorted_by_key(|(count, other)| Reverse((*count, other.id))).take(limit);
        let hit = |(count, other)| Hit {
            memory: Some(convert::memory(other, now)),
            score: count as f64,
            ..Hit::default()
        };
        Ok(FindSharingResponse { hits: best.map(hit).collect() })
    }

    pub(crate) async fn relations(
        &self,
        caller: Principal,
        request: ListSubjectRelationsRequest,
    ) -> Result<ListSubjectRelationsResponse> {
        let subject = Named::read(&request.name, &request.r#type)?;
        let (limit, wanted) = (
            limits::count_or("limit", request.limit, 50, limits::PAGE_SIZE)?,
            request.relation.trim(),
        );
        let mut view = self.view(&caller, "", Moment::present(time::now())).await?;
        let (mut found, mut before) = (Vec::new(), None);
        while found.len() < limit
            && let Some(memories) = view.naming(&subject, &[], &mut before).await?
        {
            let connections = memories.iter().flat_map(|memory| memory.body.stated.connections());
            let outgoing = connections.filter(|each| each.from.is(&subject.key, &subject.r#type));
            let outgoing = outgoing.filter(|each| wanted.is_empty() || each.relation == wanted);
            found = found.into_iter().chain(outgoing).unique().take(limit).collect();
        }
        let to_wire = |Connection { from, relation, to }| SubjectRelation {
            from_name: from.name,
            from_type: from.r#type,
            relation,
            to_name: to.name,
            to_type: to.r#type,
        };
        Ok(ListSubjectRelationsResponse { relations: found.into_iter().map(to_wire).collect() })
    }
}

/// A subject as a request names it.
struct Named {
    key: EntityKey,
    /// Empty for any.
    r#type: String,
}

impl Named {
    fn read(name: &str, r#type: &str) -> Result<Self> {
        if name.trim().is_empty() {
            return Err(Error::invalid("name is required"));
        }
        limits::check_label("name", name.trim())?;
        Ok(Self { key: EntityKey::of(name), r#type: r#type.trim().to_lowercase() })
    }
}

impl View {
    /// The next memories that name a subject, moving `before` on. Nothing once there are no more.
    async fn naming(
        &mut self,
        subject: &Named,
        kinds: &[Kind],
        before: &mut Option<MemoryId>,
    ) -> Result<Option<Vec<Memory>>> {
        let mentions = self
            .reader
            .mentioning(&self.lens, &subject.key, kinds, *before, MEMORIES_PER_READ)
            .await?;
        let Some(last) = mentions.last() else { return Ok(None) };
        *before = Some(last.memory_id);
        let mut memories =
            self.load(mentions.iter().map(|each| each.memory_id).collect_vec()).await?;
        let named = mentions.iter().filter_map(|mention| {
            // A mention has one type, but a writer may state a name with several.
            let is_stated = |memory: &Memory| {
                memory
                    .body
                    .stated
                    .subjects()
                    .iter()
                    .any(|each| each.is(&subject.key, &subject.r#type))
            };
            let is_typed = subject.r#type.is_empty() || mention.r#type == subject.r#type;
            memories.remove(&mention.memory_id).filter(|memory| is_typed || is_stated(memory))
        });
        Ok(Some(named.collect()))
    }
}
