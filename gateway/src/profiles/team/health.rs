//! `/health`, with our dependencies under the names of the stores that they stand in for.

use axum::{Json, Router, extract::State, http::StatusCode, routing::get};
use scrubjay_runtime::Report;
use serde_json::{Value, json};
use tokio::sync::watch;

use super::SERVICE;

const CHECKS: [(&str, &[&str]); 3] = [
    ("redis", &["bus", "ingest"]),
    ("vector_store", &["database", "index", "embedder", "search"]),
    ("graph_store", &["database", "graph"]),
];

pub(super) fn router(reports: watch::Receiver<Report>) -> Router {
    Router::new().route("/health", get(health)).with_state(reports)
}

async fn health(State(reports): State<watch::Receiver<Report>>) -> (StatusCode, Json<Value>) {
    let report = reports.borrow();
    let is_up = |needs: &[&str]| !needs.iter().any(|need| report.down.contains_key(need));
    let (code, status) = if !report.is_ready() {
        (StatusCode::SERVICE_UNAVAILABLE, "unhealthy")
    } else if CHECKS.iter().all(|(_, needs)| is_up(needs)) {
        (StatusCode::OK, "ok")
    } else {
        (StatusCode::OK, "degraded")
    };
    let checks =
        CHECKS.map(|(name, needs)| (name, if is_up(needs) { "ok" } else { "unreachable" }));
    (code, Json(json!({"status": status, "service": SERVICE, "checks": Value::from_iter(checks)})))
}
