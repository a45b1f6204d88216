//! Taking in one event: the deny check, the screenshot check, and the commit.

use std::time::Duration;

use jiff::Timestamp;
use scrubjay_core::{
    Error, EventId, MemoryId, Principal, Result, Role,
    activity::{Event, Scene, Screenshot},
    bus::Step,
    limits, time,
};
use scrubjay_privacy::denies;
use scrubjay_proto::{
    convert::{read_optional, read_time},
    v1::{RecordEventRequest, RecordEventResponse},
};
use scrubjay_runtime::{blocking, trace};
use scrubjay_screenshot::{Shot, distance};
use scrubjay_store::{Durability, EventFilter, Reader, Work};

use super::{Activity, events::to_wire, meetings, typing};
use crate::{changes::Changes, receipts};

const USUAL_TYPE: &str = "interaction_bundle";
/// How long the process that holds a screenshot has, before a worker reads the event without it.
const SCREENSHOT_HEAD_START: Duration = Duration::from_mins(2);

impl Activity {
    pub(super) async fn record(
        &self,
        caller: Principal,
        request: RecordEventRequest,
    ) -> Result<RecordEventResponse> {
        caller.require(Role::Writer)?;
        let RecordEventRequest {
            r#type,
            project,
            occurred_at,
            app,
            window,
            text,
            url,
            data,
            screenshot_base64,
            request_id,
        } = request;
        limits::check_label("request_id", &request_id)?;
        let r#type = if r#type.trim().is_empty() { USUAL_TYPE.to_owned() } else { r#type };
        let scene =
            Scene { r#type, app, window, text, url: bare_url(&url), data, screenshot: None };
        scene.validate()?;
        let now = time::now();
        let mut event = Event {
            id: EventId::generate(),
            owner: caller.user.clone(),
            project: caller.place(read_optional("project", &project)?)?,
            occurred_at: read_time("occurred_at", occurred_at)?.unwrap_or(now),
            recorded_at: now,
            scene,
        };
        if self.is_denied(&caller, &event.scene).await? {
            return Ok(RecordEventResponse { ignored: true, ..RecordEventResponse::default() });
        }
        let shot = self.decode(screenshot_base64).await?;

        let mut changes = Changes::begin(&self.ingest.store, caller, Durability::Synced).await?;
        let request_id = Some(request_id).filter(|id| !id.is_empty());
        if let Some(id) = &request_id
            && let Some(earlier) = changes.writer.requested_event(&event.owner, id).await?
        {
            let is_reached = changes.caller.reaches(earlier.project.as_ref());
            return is_reached.then(|| stored(earlier)).ok_or_else(receipts::reused);
        }
        if let Some(Shot { hash, .. }) = shot {
            let duplicate_of = self.repeated(&mut changes.writer, &event, hash).await?;
            event.scene.screenshot = Some(Screenshot { hash, duplicate_of });
        }
        meetings::follow(&mut changes, &event).await?;
        changes.writer.insert_event(&event, request_id).await?;
        self.commit(changes, &event, shot).await?;
        Ok(stored(event))
    }

    async fn is_denied(
        &self,
        caller: &Principal,
        Scene { app, window, url, .. }: &Scene,
    ) -> Result<bool> {
        let own = self.ingest.store.read(&caller.tenant).await?.habits(&caller.user).await?.rules;
        let host = url
            .split_once("://")
            .map_or(&**url, |(_, rest)| rest)
            .split('/')
            .next()
            .unwrap_or_default();
        Ok([&self.policy.rules, &own]
            .into_iter()
            .any(|rules| denies(rules, app, window) || denies(rules, "", host)))
    }

    async fn decode(&self, base64: String) -> Result<Option<Shot>> {
        if base64.is_empty() {
            return Ok(None);
        }
        let turn = self.decoding.clone().acquire_owned().await.map_err(Error::internal)?;
        // The permit goes with the work, which a caller's hanging up does not stop.
        blocking(move || (Shot::read(&base64), turn).0).await?.map(Some)
    }

    /// The project's last screenshot, if this one shows the same.
    async fn repeated(
        &self,
        reader: &mut Reader,
        event: &Event,
        hash: u64,
    ) -> Result<Option<EventId>> {
        let filter = EventFilter {
            project: Some(event.project.clone()),
            since: event.occurred_at.checked_sub(self.policy.duplicate_within).ok(),
            until: Some(event.occurred_at),
            only_screenshots: true,
            ..EventFilter::all(&event.owner, event.recorded_at)
        };
        let is_alike = |last: &Event| {
            last.scene
                .screenshot
                .is_some_and(|shot| distance(shot.hash, hash) <= self.policy.duplicate_bits)
        };
        Ok(reader.events(&filter, None, 1).await?.pop().filter(is_alike).map(|last| last.id))
    }

    /// Queues the enrichment. A screenshot is never stored, so only this process can show it to the model.
    async fn commit(&self, mut changes: Changes, event: &Event, shot: Option<Shot>) -> Result<()> {
        let is_new = event.scene.screenshot.is_some_and(|shot| shot.duplicate_of.is_none());
        let shown = shot.filter(|_| is_new && self.shows_screenshots());
        let shown = shown
            .and_then(|shot| Some((shot.image, self.showing.clone().try_acquire_owned().ok()?)));
        let Some((image, turn)) = shown else {
            if !typing(&event.scene).is_empty() {
                queue(&mut changes, event, event.recorded_at).await?;
            }
            return self.ingest.relay.commit(changes.writer).await;
        };
        queue(&mut changes, event, event.recorded_at + SCREENSHOT_HEAD_START).await?;
        // Unannounced, so that no worker takes it before its time.
        _ = changes.writer.commit().await?;
        let (activity, caller, id) = (self.clone(), changes.caller, event.id);
        self.tasks.spawn(|shutdown| async move {
            let enrich = tokio::time::timeout(
                SCREENSHOT_HEAD_START,
                activity.enrich(&caller, id, Some(image)),
            );
            if let Some(Ok(Err(error))) = shutdown.run_until_cancelled(enrich).await {
                tracing::debug!(%error, "an event will be read without its screenshot");
            }
            drop(turn);
        });
        Ok(())
    }
}

async fn queue(changes: &mut Changes, event: &Event, from: Timestamp) -> Result<()> {
    let (tenant, owner) = (changes.caller.tenant.clone(), event.owner.clone());
    let work = Work {
        step: Step::Activity,
        memory_id: MemoryId(event.id.0),
        tenant,
        owner,
        trace: trace::current(),
    };
    changes.writer.enqueue([work], from).await
}

fn stored(event: Event) -> RecordEventResponse {
    RecordEventResponse { event: Some(to_wire(event)), ..RecordEventResponse::default() }
}

/// Without credentials, query or fragment. What a window shows need not be a valid URL.
fn bare_url(url: &str) -> String {
    let url = url.trim();
    let (scheme, rest) = url.split_at(
        url.find("://").filter(|&at| !url[..at].contains(['/', '?', '#'])).map_or(0, |at| at + 3),
    );
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let authority = rest.split('/').next().unwrap_or_default();
    format!("{scheme}{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}
