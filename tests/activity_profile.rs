//! The `activity` profile, as the capture app and the clients of its tools use it.

mod capture;
mod context;
mod graph;
mod isolation;
mod listener;
mod recall;
mod search;
mod upkeep;

use std::ops::Deref;

use jiff::SignedDuration;
use reqwest::Method;
use scrubjay_core::time;
use serde_json::{Value, json};

use crate::harness::{Deployment, Port, Reply, User, items, text};

/// A deployment with an `activity` listener.
struct Office {
    deployment: Deployment,
    port: Port,
}

impl Office {
    async fn stopped() -> Self {
        let (mut deployment, port) = (Deployment::stopped().await, Port::reserve());
        deployment.set("SCRUBJAY_PROFILE", &format!("activity={}", port.address()));
        deployment.set("TZ", "UTC");
        Self { deployment, port }
    }

    async fn start_with(settings: &[(&str, &str)]) -> Self {
        let Self { deployment, port } = Self::stopped().await;
        Self { deployment: deployment.started_with(settings).await, port }
    }

    fn client(&self, name: &str) -> Client {
        self.join(self.deployment.user("default", name))
    }

    fn caller(&self, token: Option<&str>) -> Client {
        self.join(self.deployment.caller(token))
    }

    fn join(&self, native: User) -> Client {
        Client { listener: native.at(format!("http://{}", self.port.address())), native }
    }
}

async fn one_desk() -> (Office, Client) {
    let office = Office::start_with(&[]).await;
    let ilse = office.client("ilse");
    (office, ilse)
}

/// One caller at the listener.
struct Client {
    listener: User,
    /// The same caller at the main port.
    native: User,
}

impl Deref for Client {
    type Target = User;

    fn deref(&self) -> &User {
        &self.listener
    }
}

impl Client {
    async fn bundle(&self, bundle: Value) -> Value {
        self.post("/api/ingest/bundle", bundle).await.ok()
    }

    async fn event(&self, event: Value) -> Value {
        self.post("/api/ingest/event", event).await.ok()
    }

    /// Posts with no body, as the routes under `/api/memory` are called.
    async fn trigger(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::POST, path)).await
    }

    async fn use_tool(&self, name: &str, arguments: Value) -> Value {
        parsed(&self.tool(name, arguments).await.ok())
    }

    async fn titles(&self, tool: &str, arguments: Value) -> Vec<String> {
        each(&self.use_tool(tool, arguments).await, "title")
    }

    /// Stores a memory as enrichment would, with `more` fields.
    async fn node(&self, kind: &str, title: &str, more: Value) -> Value {
        let mut memory = json!({"kind": kind, "title": title, "content": title});
        memory.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.native.store(memory).await
    }

    async fn stored_events(&self) -> Vec<Value> {
        items(&self.native.get("/v1/activity/events").await.ok()["events"]).to_vec()
    }
}

fn topic(name: &str) -> Value {
    json!({"name": name, "type": "topic"})
}

fn hours_ago(hours: i64) -> String {
    (time::now() - SignedDuration::from_hours(hours)).to_string()
}

#[track_caller]
fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[track_caller]
fn each(list: &Value, field: &str) -> Vec<String> {
    items(list).iter().map(|item| text(&item[field]).to_owned()).collect()
}

/// Checks for an error of this API's form that names `cause`.
#[track_caller]
fn assert_refused(reply: &Reply, status: u16, cause: &str) {
    assert_eq!((reply.status, &*reply.content_type), (status, "application/json"), "{reply:?}");
    assert!(text(&parsed(&reply.body)["detail"]).contains(cause), "{cause}: {reply:?}");
}

/// Checks the fields that `expected` has, and no others.
#[track_caller]
fn assert_has(found: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(found.get(name), Some(value), "{name} in {found}");
    }
}
