//! Activity events and what is drawn from them.

mod enrichment;
mod events;
mod screenshots;
mod working_day;

use serde_json::{Value, json};

use crate::harness::{User, items};

const EVENTS: &str = "/v1/activity/events";
const SETTINGS: &str = "/v1/activity/settings";

/// Records an event, and returns it.
async fn record(user: &User, event: Value) -> Value {
    user.post(EVENTS, event).await.ok()["event"].take()
}

async fn events(user: &User, query: &str) -> Vec<Value> {
    items(&user.get(&format!("{EVENTS}?{query}")).await.ok()["events"]).to_vec()
}

/// The user's memories of one kind, once all events have been read.
async fn drawn(user: &User, kind: &str) -> Vec<Value> {
    user.settle().await;
    items(&user.get(&format!("/v1/memories?kinds={kind}")).await.ok()["memories"]).to_vec()
}

fn under_quote(text: &str) -> Value {
    json!({"app": "Mail", "window": "Re: Quote 4471 for pallets - Odile Varga", "text": text})
}
