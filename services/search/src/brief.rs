//! What to know when starting on a project or a day.

use scrubjay_core::{Filter, Kind, Memory, Principal, ProjectFilter, Result, limits};
use scrubjay_proto::{
    convert::{self, read_optional},
    v1::{GetBriefRequest, GetBriefResponse},
};
use scrubjay_store::Selection;

use crate::{Search, briefing::Desk};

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
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut desk = Desk::new(&mut reader, &caller, Filter { project, ..Filter::default() });
        let (day, now) = (desk.day("", &request.time_zone).await?, desk.selection.now);
        let open = desk.open_commitments().await?;

        let only_pinned = Selection { only_pinned: true, ..desk.of_kinds(&[]) };
        let pinned = desk.reader.list(&only_pinned, None, limit).await?;
        let is_unpinned = |memory: &&Memory| pinned.iter().all(|shown| shown.id != memory.id);
        let section = |memories: &mut dyn Iterator<Item = &Memory>| {
            memories.take(limit).map(|memory| convert::opening(memory.clone(), now)).collect()
        };
        let enough = limit + pinned.len();
        let decisions = desk.reader.list(&desk.of_kinds(&[Kind::Decision]), None, enough).await?;
        let recent = desk.reader.list(&desk.of_kinds(&STANDALONE_KINDS), None, enough).await?;
        Ok(GetBriefResponse {
            pinned: section(&mut pinned.iter()),
            commitments: section(&mut open.iter().filter(is_unpinned)),
            decisions: section(&mut decisions.iter().filter(is_unpinned)),
            recent: section(&mut recent.iter().filter(is_unpinned)),
            today: Some(desk.briefing(&day, open, limit).await?),
        })
    }
}
