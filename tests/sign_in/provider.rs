//! The two documents that a provider publishes, and the ways in which that goes wrong.

use std::{
    convert::Infallible,
    future::pending,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse as _, Redirect, Response},
    routing::get,
};
use serde_json::{Value, json};

use super::changed;
use crate::harness::MockServer;

pub(super) struct MockProvider {
    server: MockServer,
    state: Shared,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    Failing,
    Hanging,
    Endless,
    Garbled,
    Redirecting,
    Misnamed,
    KeysInTheClear,
}

type Shared = Arc<Mutex<Published>>;

#[derive(Default)]
struct Published {
    keys: Vec<Value>,
    fault: Option<Fault>,
    discoveries: usize,
    key_fetches: usize,
}

impl MockProvider {
    pub(super) async fn start() -> Self {
        let state = Shared::default();
        let routes = Router::new()
            .route("/heron/.well-known/openid-configuration", get(discovery))
            .route("/keys", get(keys));
        Self { server: MockServer::start(routes.with_state(state.clone())).await, state }
    }

    /// It has a path, as Keycloak's has, and a last slash, as Auth0's has.
    pub(super) fn issuer(&self) -> String {
        format!("{}/heron/", self.server.url())
    }

    pub(super) fn publish(&self, keys: impl IntoIterator<Item = Value>) {
        self.state.lock().unwrap().keys = keys.into_iter().collect();
    }

    pub(super) fn set_fault(&self, fault: Option<Fault>) {
        self.state.lock().unwrap().fault = fault;
    }

    pub(super) fn discoveries(&self) -> usize {
        self.state.lock().unwrap().discoveries
    }

    pub(super) fn key_fetches(&self) -> usize {
        self.state.lock().unwrap().key_fetches
    }
}

async fn discovery(State(state): State<Shared>, headers: HeaderMap) -> Json<Value> {
    let mut state = state.lock().unwrap();
    state.discoveries += 1;
    let host = headers["host"].to_str().unwrap();
    let changes = match state.fault {
        Some(Fault::Misnamed) => json!({"issuer": format!("http://{host}/egret/")}),
        Some(Fault::KeysInTheClear) => json!({"jwks_uri": format!("ftp://{host}/keys")}),
        _ => json!({}),
    };
    let (issuer, keys) = (format!("http://{host}/heron/"), format!("http://{host}/keys"));
    Json(changed(json!({"issuer": issuer, "jwks_uri": keys}), changes))
}

async fn keys(State(state): State<Shared>) -> Response {
    let (keys, fault) = {
        let mut state = state.lock().unwrap();
        state.key_fetches += 1;
        (state.keys.clone(), state.fault)
    };
    match fault {
        Some(Fault::Failing) => StatusCode::BAD_GATEWAY.into_response(),
        Some(Fault::Hanging) => pending().await,
        Some(Fault::Endless) => {
            let spaces = futures::stream::repeat(Ok::<_, Infallible>(" ".repeat(4096)));
            Body::from_stream(spaces).into_response()
        }
        Some(Fault::Garbled) => "<h1>Back soon</h1>".into_response(),
        Some(Fault::Redirecting) => Redirect::temporary("/keys").into_response(),
        _ => Json(json!({"keys": keys})).into_response(),
    }
}
