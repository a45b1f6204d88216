//! Listing and erasing events.

use jiff::SignedDuration;
use scrubjay_core::{
    Error, Principal, ProjectId, Result, Role,
    activity::{Event, Scene},
    limits,
    page::Page,
    text::{Term, TermCounts, query_terms},
    time,
};
use scrubjay_proto::{
    convert::{read_optional, read_time, timestamp},
    v1::{self, ListEventsRequest, ListEventsResponse, PruneEventsRequest, PruneEventsResponse},
};
use scrubjay_store::{Durability, EventFilter};

use super::Activity;

const SIFTED_AT_ONCE: usize = 200;

impl Activity {
    pub(super) async fn list(
        &self,
        caller: Principal,
        request: ListEventsRequest,
    ) -> Result<ListEventsResponse> {
        limits::check_text("text", &request.text, limits::QUERY_CHARS)?;
        let terms = query_terms(&request.text);
        // Common words and punctuation are not searched, and must not select everything.
        if terms.is_empty() && !request.text.trim().is_empty() {
            return Ok(ListEventsResponse::default());
        }
        let project = match (read_project(request.project)?, &caller.project) {
            (None, None) => None,
            (named, _) => Some(caller.place(named.flatten())?),
        };
        let filter = EventFilter {
            project,
            since: read_time("since", request.since)?,
            until: read_time("until", request.until)?,
            ..EventFilter::all(&caller.user, time::now())
        };
        let arguments =
            (&filter.project, filter.project.is_some(), filter.since, filter.until, &terms);
        let page = Page::new(request.page_size, &request.page_token, &arguments)?;
        let place = |event: &Event| (event.occurred_at, event.id);

        let mut reader = self.ingest.store.read(&caller.tenant).await?;
        let (mut events, mut before) = (Vec::new(), page.after);
        while events.len() < page.fetch_size() {
            let read = reader.events(&filter, before, SIFTED_AT_ONCE).await?;
            let Some(last) = read.last() else { break };
            before = Some(place(last));
            events.extend(read.into_iter().filter(|event| has_all(&event.scene, &terms)));
        }
        let next_page_token = page.cut(&mut events, place, |event| event.scene.size())?;
        Ok(ListEventsResponse {
            events: events.into_iter().map(to_wire).collect(),
            next_page_token,
        })
    }

    pub(super) async fn prune(
        &self,
        caller: Principal,
        request: PruneEventsRequest,
    ) -> Result<PruneEventsResponse> {
        caller.require(Role::Writer)?;
        let before = read_time("before", request.before)?
            .ok_or_else(|| Error::invalid("before is required"))?;
        let filter = EventFilter {
            project: read_project(request.project)?,
            until: Some(before - SignedDuration::from_micros(1)),
            ..EventFilter::all(&caller.user, time::now())
        };
        let mut writer = self.ingest.store.write_as(&caller, Durability::Synced).await?;
        writer.delete_lapsed_events(filter.now).await?;
        let count = writer.delete_events(&filter).await?.try_into().map_err(Error::internal)?;
        self.ingest.relay.commit(writer).await.map(|()| PruneEventsResponse { count })
    }
}

fn read_project(given: Option<String>) -> Result<Option<Option<ProjectId>>> {
    given.map(|project| read_optional("project", &project)).transpose()
}

fn has_all(Scene { app, window, text, url, .. }: &Scene, terms: &[Term]) -> bool {
    terms.is_empty() || {
        let held = TermCounts::of(&[app, window, text, url].map(String::as_str).join("\n"));
        terms.iter().all(|&term| held.weight(term) > 0.0)
    }
}

pub(super) fn to_wire(event: Event) -> v1::Event {
    let Scene { r#type, app, window, text, url, data, screenshot } = event.scene;
    v1::Event {
        id: event.id.to_string(),
        project: event.project.map(|project| project.to_string()).unwrap_or_default(),
        r#type,
        occurred_at: Some(timestamp(event.occurred_at)),
        app,
        window,
        text,
        url,
        data,
        screenshot_hash: screenshot.map(|shot| format!("{:016x}", shot.hash)).unwrap_or_default(),
        duplicate_of: screenshot
            .and_then(|shot| shot.duplicate_of)
            .map(|id| id.to_string())
            .unwrap_or_default(),
    }
}
