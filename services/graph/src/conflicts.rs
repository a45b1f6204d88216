//! Open conflicts, and the review of one memory.

use std::time::Duration;

use itertools::Itertools as _;
use scrubjay_core::{
    Memory, MemoryId, Moment, Principal, Result,
    graph::{Link, Relation},
    page::Page,
    time,
};
use scrubjay_proto::v1::{
    Conflict, ListConflictsRequest, ListConflictsResponse, Review, ReviewMemoryRequest,
};
use scrubjay_runtime::Patience;
use scrubjay_store::Cause;

use crate::{Graph, view::View};

const PATIENCE: Duration = Duration::from_secs(2);
const MOST_SHOWN: usize = 10;

impl View {
    /// Those of the links whose ends both hold for this reader.
    pub(crate) async fn open_conflicts(&mut self, links: Vec<Link>) -> Result<Vec<Conflict>> {
        let links = links.into_iter().unique_by(|link| (link.from, link.to)).collect_vec();
        let memories = self.load(links.iter().flat_map(|link| [link.from, link.to])).await?;
        let holding = Moment { history: false, ..self.lens.moment };
        let end = |id| memories.get(&id).filter(|memory| memory.held_at(&holding));
        let conflict = |link: &Link| {
            let mut ends = [end(link.to)?, end(link.from)?];
            ends.sort_by_key(|memory| memory.seniority());
            let [older, newer] = ends.map(|memory| Some(self.opening(memory.clone())));
            Some(Conflict { older, newer, strength: link.strength })
        };
        Ok(links.iter().filter_map(conflict).collect())
    }
}

impl Graph {
    pub(crate) async fn conflicts(
        &self,
        caller: Principal,
        request: ListConflictsRequest,
    ) -> Result<ListConflictsResponse> {
        let mut view = self.view(&caller, &request.project, Moment::present(time::now())).await?;
        let page = Page::new(request.page_size, &request.page_token, &view.arguments())?;
        let mut links =
            view.reader.list_conflicts(&view.lens, page.after, page.fetch_size()).await?;
        let next_page_token =
            page.cut(&mut links, |link| (link.from, link.to), |_| size_of::<Conflict>())?;
        Ok(ListConflictsResponse { conflicts: view.open_conflicts(links).await?, next_page_token })
    }

    pub(crate) async fn review(
        &self,
        caller: Principal,
        request: ReviewMemoryRequest,
    ) -> Result<Review> {
        let id = request.id.parse()?;
        let complete = self.await_learning(&caller, id).await?;
        let now = time::now();
        let mut view = self.view(&caller, "", Moment::present(now)).await?;
        let memory = view.reader.get(&caller, id, now).await?;
        let replaced = view.reader.supersessions_by(&[id]).await?;
        let mut links = view.reader.links(&[id]).await?;
        links.retain(|link| {
            link.relation == Relation::Contradicts || link.strength >= Link::NEAR_DUPLICATE
        });
        links.sort_by(|left, right| right.strength.total_cmp(&left.strength));

        let by = memory.superseded_by.map(|by| by.id);
        let ids = replaced
            .iter()
            .map(|each| each.old)
            .chain(by)
            .chain(links.iter().map(|link| link.other_than(id)));
        let others = view.load(ids.collect_vec()).await?;
        let superseded = |is_merge: bool| {
            let olds = replaced.iter().filter(move |each| (each.cause == Cause::Merge) == is_merge);
            olds.filter_map(|each| others.get(&each.old))
                .filter(|old| old.superseded_by.is_some_and(|by| by.id == id))
        };
        let linked = |relation| {
            let ends = links.iter().filter(move |link| link.relation == relation);
            ends.filter_map(|link| others.get(&link.other_than(id)))
                .filter(|other| other.is_current(now) && memory.is_current(now))
        };
        let conflicts = linked(Relation::Contradicts).collect_vec();
        let alike = linked(Relation::RelatesTo).filter(|other| !conflicts.contains(other));
        let shown = |memories: Vec<&Memory>| {
            view.openings(memories.into_iter().unique_by(|each| each.id).take(MOST_SHOWN).cloned())
        };
        Ok(Review {
            replaced: shown(superseded(false).collect()),
            replaced_by: by.and_then(|id| others.get(&id)).map(|by| view.opening(by.clone())),
            near_duplicates: shown(superseded(true).chain(alike).collect()),
            conflicts: shown(conflicts),
            complete,
        })
    }

    /// Says whether the memory's graph work is done, after waiting for as long as that is worthwhile.
    async fn await_learning(&self, caller: &Principal, id: MemoryId) -> Result<bool> {
        let memory = self.store.read(&caller.tenant).await?.get(caller, id, time::now()).await?;
        let is_owner = memory.owner == caller.user;
        let mut patience = Patience::lasting(if is_owner { PATIENCE } else { Duration::ZERO });
        loop {
            let steps = self.store.read(&caller.tenant).await?.awaited_steps(id).await?;
            if steps.is_empty()
                || steps.iter().any(|&(_, has_failed)| has_failed)
                || patience.is_spent()
            {
                return Ok(steps.is_empty());
            }
            patience.pause().await;
        }
    }
}
