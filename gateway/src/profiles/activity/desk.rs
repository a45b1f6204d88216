//! One caller in one project. Every read and write goes through here, so none crosses projects.

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use scrubjay_core::{Digest, ProjectId, Result, limits};
use scrubjay_proto::{
    json, reply,
    v1::{
        Event, GetActivitySettingsRequest, Kind, ListEventsRequest, ListMemoriesRequest, Memory,
        Scope,
    },
};
use scrubjay_runtime::Clients;
use serde_json::Value;

use super::value::{order, read_zone};
use crate::{Caller, caller::Actor, profiles::paging};

/// The kinds of memory that are nodes of the other system's graph.
pub(super) const NODE_KINDS: [Kind; 5] =
    [Kind::Decision, Kind::Commitment, Kind::Meeting, Kind::Insight, Kind::Reflection];
/// How many memories of one list are read and put in order of time.
pub(super) const MOST_READ: usize = 5_000;

const DEFAULT_PROJECT: &str = "default";
const PROJECT_ID_CHARS: usize = 128;
/// What is kept of an id that is no native name, before its digest.
const STEM_CHARS: usize = 60;

pub(super) struct Desk {
    pub(super) actor: Actor,
    /// As the client knows it.
    pub(super) project_id: String,
    /// Its native name, which is empty for `default`.
    pub(super) project: String,
}

impl Desk {
    pub(super) async fn open(caller: Caller, project_id: Option<Value>) -> Result<Self> {
        let project_id = match project_id {
            Some(Value::String(id)) if !id.trim().is_empty() => id,
            None | Some(Value::Null | Value::String(_)) => DEFAULT_PROJECT.to_owned(),
            Some(other) => return Err(json::mismatch("a string", &other).at("project_id")),
        };
        limits::check_text("project_id", &project_id, PROJECT_ID_CHARS)?;
        let project = native_name(&project_id);
        Ok(Self { actor: caller.act_for(None).await?, project_id, project })
    }

    pub(super) fn clients(&self) -> &Clients {
        &self.actor.clients
    }

    /// Natively, a search of a project also covers the memories that have none.
    pub(super) fn scope(&self) -> i32 {
        if self.project.is_empty() { Scope::Global } else { Scope::Project }.into()
    }

    /// Selects the project's memories of these kinds, or with none of any kind.
    pub(super) fn all(&self, kinds: &[Kind]) -> ListMemoriesRequest {
        ListMemoriesRequest {
            project: self.project.clone(),
            scope: self.scope(),
            kinds: kinds.iter().map(|&kind| kind.into()).collect(),
            ..ListMemoriesRequest::default()
        }
    }

    /// The memories that occurred last. A bundle that is sent late is not the newest for that.
    pub(super) async fn newest(
        &self,
        filters: ListMemoriesRequest,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let mut memories = paging::memories(self.clients(), &filters, MOST_READ).await?;
        memories.sort_by_key(|memory| Reverse(order(memory.occurred_at)));
        memories.truncate(limit);
        Ok(memories)
    }

    pub(super) async fn events(
        &self,
        filters: ListEventsRequest,
        limit: usize,
    ) -> Result<Vec<Event>> {
        let filters = &ListEventsRequest { project: Some(self.project.clone()), ..filters };
        paging::first(limit, |page_size, page_token| async move {
            let request = ListEventsRequest { page_size, page_token, ..filters.clone() };
            let page = reply(self.clients().activity().list_events(request).await)?;
            Ok((page.events, page.next_page_token))
        })
        .await
    }

    /// The zone that the caller's days follow.
    pub(super) async fn zone(&self) -> Result<TimeZone> {
        let request = GetActivitySettingsRequest {};
        let settings = reply(self.clients().activity().get_activity_settings(request).await)?;
        Ok(read_zone(&settings.time_zone))
    }
}

/// Any text may be an id. One that is no native name gets one, always the same.
fn native_name(id: &str) -> String {
    if id == DEFAULT_PROJECT {
        return String::new();
    }
    if id.parse::<ProjectId>().is_ok() {
        return id.to_owned();
    }
    let plain = |each: char| if each.is_ascii_alphanumeric() { each } else { '_' };
    let stem = String::from_iter(id.chars().take(STEM_CHARS).map(plain));
    format!("{stem}.{}", Digest::of([id]))
}
