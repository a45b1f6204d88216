//! The graph as one caller sees it at one moment.

use std::collections::HashMap;

use itertools::Itertools as _;
use scrubjay_core::{Digest, Memory, MemoryId, Moment, Principal, ProjectFilter, Result};
use scrubjay_proto::{
    convert::{self, Enumeration as _, read_optional, timestamp},
    v1,
};
use scrubjay_store::{Lens, Reader};

use crate::Graph;

/// Each module adds the queries of its part.
pub(crate) struct View {
    pub(crate) reader: Reader,
    pub(crate) lens: Lens,
}

/// Opens the view that a request asks for with `project`, `as_of`, `known_at` and `history`.
macro_rules! view {
    ($graph:expr, $caller:expr, $request:expr) => {{
        let moment = scrubjay_proto::convert::read_moment(
            $request.as_of,
            $request.known_at,
            $request.history,
        )?;
        $graph.view(&$caller, &$request.project, moment).await?
    }};
}
pub(crate) use view;

impl Graph {
    pub(crate) async fn view(
        &self,
        caller: &Principal,
        project: &str,
        moment: Moment,
    ) -> Result<View> {
        let project = ProjectFilter::around(read_optional("project", project)?);
        let lens = Lens { caller: caller.clone(), moment, project };
        Ok(View { reader: self.store.read(&caller.tenant).await?, lens })
    }
}

impl View {
    /// Those of `ids` that the caller may see, whether or not they hold at the moment.
    pub(crate) async fn load(
        &mut self,
        ids: impl IntoIterator<Item = MemoryId>,
    ) -> Result<HashMap<MemoryId, Memory>> {
        let ids = ids.into_iter().unique().collect_vec();
        self.reader.get_many_at(&self.lens.caller, &ids, &self.lens.moment).await
    }

    /// The same, in the order given.
    pub(crate) async fn load_in_order(&mut self, ids: &[MemoryId]) -> Result<Vec<Memory>> {
        let mut memories = self.load(ids.iter().copied()).await?;
        Ok(ids.iter().filter_map(|id| memories.remove(id)).collect())
    }

    pub(crate) fn admits(&self, memory: &Memory) -> bool {
        memory.held_at(&self.lens.moment) && self.lens.project.admits(memory.body.project.as_ref())
    }

    pub(crate) fn opening(&self, memory: Memory) -> v1::Memory {
        convert::opening(memory, self.lens.moment.at())
    }

    pub(crate) fn openings(&self, memories: impl IntoIterator<Item = Memory>) -> Vec<v1::Memory> {
        memories.into_iter().map(|memory| self.opening(memory)).collect()
    }

    /// What must stay the same between the pages of a list.
    pub(crate) fn arguments(&self) -> (Moment, ProjectFilter) {
        (self.lens.moment, self.lens.project.clone())
    }
}

pub(crate) fn origin(memory: &Memory) -> v1::Origin {
    v1::Origin {
        memory_id: memory.id.to_string(),
        owner: memory.owner.to_string(),
        visibility: memory.body.visibility.to_wire(),
        project: memory.body.project_name().to_owned(),
        recorded_at: Some(timestamp(memory.recorded_at)),
    }
}

/// An id that follows from what a thing is, so that it needs no row to keep it.
pub(crate) fn derived_id<const N: usize>(parts: [&str; N]) -> String {
    Digest::of(parts).to_uuid().to_string()
}
