//! Measuring requests, and shedding those that there is no room for.

use std::time::Instant;

use axum::{
    BoxError, Router,
    error_handling::HandleErrorLayer,
    extract::{MatchedPath, Request, State},
    http::HeaderMap,
    middleware::Next,
    response::Response,
};
use itertools::Itertools as _;
use scrubjay_core::Error;
use scrubjay_runtime::trace;
use tonic::{Code, Status};
use tower::{ServiceBuilder, limit::GlobalConcurrencyLimitLayer};
use tracing::Instrument as _;

use crate::problem::Refuse;

/// Refuses a request at once, and before reading its body, while there is no room.
pub(crate) fn shed(router: Router, room: GlobalConcurrencyLimitLayer, refuse: Refuse) -> Router {
    let overloaded =
        async move |headers: HeaderMap, _: BoxError| refuse(&headers, Error::overloaded());
    let layers =
        ServiceBuilder::new().layer(HandleErrorLayer::new(overloaded)).load_shed().layer(room);
    router.route_layer(layers)
}

/// A request is named by its route's pattern, so nothing that a caller wrote reaches a label. On
/// a profile's listener, the profile's name comes first.
pub(crate) async fn observe(
    State(profile): State<Option<&'static str>>,
    pattern: MatchedPath,
    request: Request,
    next: Next,
) -> Response {
    let started = Instant::now();
    let method = request.method().as_str();
    let method =
        ["GET", "POST", "PUT", "PATCH", "DELETE"].into_iter().find(|&known| known == method);
    let route = match scrubjay_proto::rpc_at(request.uri().path()) {
        Some(rpc) => format!("POST /{rpc}"),
        None => profile.into_iter().chain([method.unwrap_or("OTHER"), pattern.as_str()]).join(" "),
    };
    let span = trace::serving(&route, request.headers());
    let response = next.run(request).instrument(span.clone()).await;

    // gRPC answers 200 to everything, and only a failure has its status among the headers.
    let status = match response.headers().get(Status::GRPC_STATUS) {
        Some(code) => format!("{:?}", Code::from_bytes(code.as_bytes())),
        None => response.status().as_str().to_owned(),
    };
    trace::conclude(&span, status != "200" && status != "202");
    metrics::histogram!("scrubjay_http_request_seconds", "route" => route.clone())
        .record(started.elapsed());
    metrics::counter!("scrubjay_http_requests_total", "route" => route, "status" => status)
        .increment(1);
    response
}
