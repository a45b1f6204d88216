//! The routes.

use axum::{
    Extension, Json, RequestPartsExt as _, Router,
    extract::{FromRequest, FromRequestParts, Path, Query, Request, rejection::QueryRejection},
    http::{StatusCode, request::Parts},
    routing::{get, post},
};
use scrubjay_core::{Error, ErrorKind, Result, text::preview};
use scrubjay_runtime::Report;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{
    Caps, Setup, capture, context, desk::Desk, fault::Fault, graph, recall, search, upkeep,
};
use crate::{Caller, body, mcp::tool::Arguments, profiles::Routes};

pub(super) fn router() -> Routes {
    let bundle = async |Posted(desk, it, caps)| answer(capture::bundle(desk, it, caps).await);
    let event = async |Posted(desk, it, caps)| answer(capture::event(desk, it, caps).await);
    let slice = async |Posted(desk, it, _)| answer(context::add_slice(desk, it).await);
    let search = async |Posted(desk, it, _)| answer(search::by_route(desk, it).await);
    let consolidate = async |desk, Asked(it), Extension(setup)| {
        answer(upkeep::consolidate(desk, it, setup).await)
    };
    let dream = async |desk, Extension(setup)| answer(upkeep::dream(desk, setup).await);
    let reflections = async |desk, Asked(it)| answer(recall::reflections(desk, it).await);
    let briefing = async |desk, Asked(it)| answer(recall::briefing(desk, it).await);
    let commitment =
        async |desk, Path(id), Asked(it)| answer(recall::set_status(desk, id, it).await);
    let graph = async |desk, Asked(it)| answer(graph::data(desk, it).await);
    let config = async |Extension::<Setup>(setup)| Json(setup.config());
    Routes::default()
        .route("/api/ingest/bundle", post(bundle))
        .route("/api/ingest/event", post(event))
        .route("/api/ingest/slice", post(slice))
        .route("/api/search/deep", post(search))
        .route("/api/memory/consolidate", post(consolidate))
        .route("/api/memory/dream", post(dream))
        .route("/api/memory/reflections", get(reflections))
        .route("/api/memory/briefing", get(briefing))
        .route("/api/memory/commitments/{id}", post(commitment))
        .route("/api/graph/data", get(graph))
        .route("/api/config", get(config))
        .viewer("/graph")
        .fallback(async || Fault::from(Error::new(ErrorKind::NotFound, "Not Found")))
}

/// The app attaches only to a server that calls itself by this name.
pub(super) fn health(reports: watch::Receiver<Report>) -> Router {
    let is_ready = move || reports.borrow().is_ready();
    let health = async move || {
        let (code, status) = match is_ready() {
            true => (StatusCode::OK, "ok"),
            false => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
        };
        let version = env!("CARGO_PKG_VERSION");
        (code, Json(json!({"status": status, "service": "neural-memory", "version": version})))
    };
    Router::new().route("/health", get(health))
}

fn answer(outcome: Result<Value>) -> Result<Json<Value>, Fault> {
    Ok(Json(outcome?))
}

/// A request whose fields, its project among them, are in its body.
struct Posted<Fields>(Desk, Fields, Caps);

impl<State: Sync, Fields: DeserializeOwned> FromRequest<State> for Posted<Fields> {
    type Rejection = Fault;

    async fn from_request(request: Request, _: &State) -> Result<Self, Fault> {
        let (mut parts, body) = request.into_parts();
        let Extension::<Caller>(caller) = parts.extract().await.map_err(Error::internal)?;
        let Extension(Setup { caps, .. }) = parts.extract().await.map_err(Error::internal)?;
        let mut fields = body::object(&body::read_up_to(body, caps.request_bytes).await?)?;
        fields.retain(|_, value| !value.is_null());
        let desk = Desk::open(caller, fields.remove("project_id")).await?;
        Ok(Self(desk, Arguments(fields).parse()?, caps))
    }
}

/// The fields of a query string.
struct Asked<Fields>(Fields);

impl<State: Sync, Fields: DeserializeOwned> FromRequestParts<State> for Asked<Fields> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, Fault> {
        let refused = |cause: QueryRejection| Error::invalid(preview(&cause.body_text(), 300));
        Ok(Self(Query::try_from_uri(&parts.uri).map_err(refused)?.0))
    }
}

/// The project is the one that the query string names.
impl<State: Sync> FromRequestParts<State> for Desk {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &State) -> Result<Self, Fault> {
        #[derive(Deserialize)]
        struct Place {
            project_id: Option<String>,
        }
        let Extension::<Caller>(caller) = parts.extract().await.map_err(Error::internal)?;
        let Asked(Place { project_id }) = parts.extract().await?;
        Ok(Self::open(caller, project_id.map(Value::from)).await?)
    }
}
