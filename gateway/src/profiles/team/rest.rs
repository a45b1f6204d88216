//! The routes.

use axum::{
    Extension, Json, RequestExt as _,
    extract::{FromRequest, RawPathParams, Request},
    http::{Method, StatusCode},
    routing::{get, post},
};
use scrubjay_core::{Category, Error, ErrorKind, text::preview};
use serde_json::{Map, Value, json};
use strum::VariantArray as _;
use url::form_urlencoded;

use super::{
    Call, browse, change,
    fault::{Fault, Flaw, Result},
    graph,
    input::{Input, Place},
    record, search,
    task::{self, Task},
    value, write,
};
use crate::{Caller, body, profiles::Routes};

pub(super) fn router() -> Routes {
    let delete = async |call: Call| change::delete(call).await.map(Json);
    Routes::default()
        .route(
            "/v1/memories",
            post(async |mut call: Call| write::conversation(&mut call).await.map(accepted))
                .get(async |call: Call| browse::list(call).await.map(Json))
                .delete(delete),
        )
        .route(
            "/v1/memories/raw",
            post(async |mut call: Call| write::record(&mut call).await.map(accepted)),
        )
        .route(
            "/v1/memories/{memory_id}",
            get(async |call: Call| browse::get(call).await.map(Json))
                .put(async |call: Call| change::update(call).await.map(Json))
                .delete(delete),
        )
        .route(
            "/v1/memories/status/{task_id}",
            get(async |call: Call| task::status(call).await.map(Json)),
        )
        .route("/v1/search", post(search))
        .route("/v1/context/global", get(global_context))
        .route(
            "/v1/context/{project_id}",
            get(async |call: Call| browse::project_context(call).await.map(ok)),
        )
        .route("/v1/categories", get(categories))
        .route("/v1/graph/search", post(async |call: Call| graph::search(call).await.map(ok)))
        .route("/v1/graph/nodes", get(async |call: Call| graph::nodes(call).await.map(ok)))
        .route("/v1/graph/edges", get(async |call: Call| graph::edges(call).await.map(ok)))
        .route("/v1/graph/episodes", get(async |call: Call| graph::episodes(call).await.map(ok)))
        .route(
            "/v1/graph/communities",
            get(async |call: Call| graph::communities(call).await.map(ok)),
        )
        .fallback(async || Fault::Other(Error::new(ErrorKind::NotFound, "Not Found")))
}

async fn search(call: Call) -> Result<Json<Value>> {
    let search::Found { records, graph_error } = search::search(call).await?;
    let mut reply = json!({"results": records, "graph_results": null});
    if let Some(error) = graph_error {
        reply["graph_error"] = error.into();
    }
    Ok(ok(reply))
}

async fn global_context(call: Call) -> Result<Json<Value>> {
    browse::context(&call.actor, None).await.map(ok)
}

async fn categories() -> Json<Value> {
    let described = Category::VARIANTS.iter().map(|each| (each.to_string(), each.description()));
    ok(json!({"categories": Value::from_iter(described)}))
}

fn ok(reply: Value) -> Json<Value> {
    Json(record::joined([json!({"status": "ok"}), reply]))
}

fn accepted(task: Task) -> (StatusCode, Json<Value>) {
    let mut receipt = task.receipt();
    receipt["poll_url"] = format!("/v1/memories/status/{}", task.id).into();
    (StatusCode::ACCEPTED, Json(receipt))
}

/// Gathers the fields of the path, the query string and the body.
impl<State: Sync> FromRequest<State> for Call {
    type Rejection = Fault;

    async fn from_request(mut request: Request, _: &State) -> Result<Self> {
        let Extension::<Caller>(caller) = request.extract_parts().await.map_err(Error::internal)?;
        let path: RawPathParams = request.extract_parts().await.map_err(Error::invalid)?;
        let (parts, body) = request.into_parts();
        let body = body::read(body).await?;
        // A bulk delete needs its body, so that an address that has lost its id deletes nothing.
        let names_one = parts.method == Method::DELETE && path.iter().next().is_some();
        let place =
            if parts.method == Method::GET || names_one { Place::Query } else { Place::Body };
        let mut fields = match (body.trim_ascii(), place) {
            ([], Place::Body) => return Err(place.missing("")),
            ([], _) => Map::new(),
            (body, _) => object(body).map_err(|flaw| Place::Body.fault("", flaw))?,
        };
        let query = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        for (name, value) in path.iter().map(|(name, text)| (name.into(), text.into())).chain(query)
        {
            let earlier = fields.insert(name.to_string(), value.as_ref().into());
            if earlier.is_some_and(|earlier| !earlier.is_null() && earlier != *value) {
                let message = format!("{} is given twice, and differs", preview(&name, 60));
                return Err(Error::invalid(message).into());
            }
        }
        Self::new(caller, Input::new(place, fields)).await
    }
}

fn object(body: &[u8]) -> Result<Map<String, Value>, Flaw> {
    match serde_json::from_slice(body) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(other) => Err(value::mismatch("dict_type", "an object", &other)),
        Err(error) => Err(Flaw("json_invalid", format!("the body is not JSON: {error}"))),
    }
}
