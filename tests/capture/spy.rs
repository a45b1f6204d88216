//! A server that keeps every request. The real one drops denied events, and so would hide a leak.

use std::sync::{Arc, Mutex, MutexGuard};

use scrubjay_proto::v1::{
    ActivitySettings, DenyRules, GetActivitySettingsRequest, ListEventsRequest, ListEventsResponse,
    PruneEventsRequest, PruneEventsResponse, RecordEventRequest, RecordEventResponse,
    UpdateActivitySettingsRequest,
    activity_service_server::{ActivityService, ActivityServiceServer},
};
use tempfile::TempDir;
use tonic::{Request, Response, Result, Status, service::Routes};

use crate::harness::{MockServer, User};

#[derive(Clone)]
pub(super) struct Spy {
    state: Arc<Mutex<State>>,
    folder: Arc<TempDir>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) received: Vec<RecordEventRequest>,
    pub(super) server_rules: DenyRules,
    pub(super) own_rules: DenyRules,
    pub(super) is_away: bool,
    /// Its answers to the next events, the last first.
    pub(super) failures: Vec<Status>,
}

impl Spy {
    pub(super) async fn start() -> (Self, User) {
        let spy = Self { state: Arc::default(), folder: Arc::new(TempDir::new().unwrap()) };
        let routes = Routes::new(ActivityServiceServer::new(spy.clone()));
        let server = MockServer::start(routes.into_axum_router()).await;
        let user = User::new(server.url(), Some("any"), spy.folder.path().to_owned());
        (spy, user)
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub(super) fn titles(&self) -> Vec<String> {
        self.state().received.iter().map(|event| event.window.clone()).collect()
    }
}

#[tonic::async_trait]
impl ActivityService for Spy {
    async fn record_event(
        &self,
        request: Request<RecordEventRequest>,
    ) -> Result<Response<RecordEventResponse>> {
        let mut state = self.state();
        state.received.push(request.into_inner());
        state.failures.pop().map_or(Ok(Response::new(RecordEventResponse::default())), Err)
    }

    async fn get_activity_settings(
        &self,
        _: Request<GetActivitySettingsRequest>,
    ) -> Result<Response<ActivitySettings>> {
        let state = self.state();
        if state.is_away {
            return Err(Status::unavailable("the store is down"));
        }
        Ok(Response::new(ActivitySettings {
            server_rules: Some(state.server_rules.clone()),
            own_rules: Some(state.own_rules.clone()),
            ..ActivitySettings::default()
        }))
    }

    async fn list_events(
        &self,
        _: Request<ListEventsRequest>,
    ) -> Result<Response<ListEventsResponse>> {
        unreachable!("capture reads no events")
    }

    async fn prune_events(
        &self,
        _: Request<PruneEventsRequest>,
    ) -> Result<Response<PruneEventsResponse>> {
        unreachable!("capture erases nothing")
    }

    async fn update_activity_settings(
        &self,
        _: Request<UpdateActivitySettingsRequest>,
    ) -> Result<Response<ActivitySettings>> {
        unreachable!("capture changes no settings")
    }
}
