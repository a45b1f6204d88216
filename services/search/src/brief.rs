//! What to know when starting on a project or a day.

use scrubjay_core::{Filter, Kind, Principal, ProjectFilter, Result, State, limits, time};
use scrubjay_proto::{
    convert::{self, read_optional},
    v1::{GetBriefRequest, GetBriefResponse},
};
use scrubjay_store::Selection;

use crate::Search;

const DEFAULT_LIMIT: usize = 10;
const STANDALONE_KINDS: [Kind; 5] =
    [Kind::Fact, Kind::Insight, Kind::Topic, Kind::Meeting, Kind::Reflection];

impl Search {
    pub(crate) async fn brief(
        &self,
        caller: Principal,
        request: GetBriefRequest,
    ) -> Result<GetBriefResponse> {
        let limit = limits::count_or("limit", request.limit, DEFAULT_LIMIT, limits::HITS)?;
        let project = ProjectFilter::around(read_optional("project", &request.project)?);
        let now = time::now();
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut shown = Vec::new();
        let mut sections = [const { Vec::new() }; 4];
        let kinds: [&[Kind]; 4] = [&[], &[Kind::Commitment], &[Kind::Decision], &STANDALONE_KINDS];
        for (section, kinds) in sections.iter_mut().zip(kinds) {
            let selection = Selection {
                filter: Filter {
                    project: project.clone(),
                    kinds: kinds.to_vec(),
                    ..Filter::default()
                },
                states: vec![State::Active],
                only_pinned: kinds.is_empty(),
                only_holding: true,
                ..Selection::all(&caller.user, now)
            };
            let mut memories = reader.list(&selection, None, limit + shown.len()).await?;
            memories.retain(|memory| !shown.contains(&memory.id));
            for memory in memories.into_iter().take(limit) {
                shown.push(memory.id);
                section.push(convert::opening(memory, now));
            }
        }
        let [pinned, commitments, decisions, recent] = sections;
        Ok(GetBriefResponse { pinned, commitments, decisions, recent })
    }
}
