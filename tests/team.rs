//! The `team` profile, as the clients of the system that it stands in for use it.

mod authentication;
mod conversations;
mod deleting;
mod graph;
mod listener;
mod records;
mod search;
mod tools;

use std::ops::Deref;

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Deployment, Port, Reply, Service, User, eventually, items, text};

const KEY: &str = "example-team-key-not-for-use";

/// A deployment with a `team` listener.
struct Team {
    deployment: Deployment,
    port: Port,
}

impl Team {
    async fn stopped() -> Self {
        let (mut deployment, port) = (Deployment::stopped().await, Port::reserve());
        deployment.set("SCRUBJAY_PROFILE", &format!("team={}", port.address()));
        Self { deployment, port }
    }

    async fn start_with(settings: &[(&str, &str)]) -> Self {
        let Self { deployment, port } = Self::stopped().await;
        Self { deployment: deployment.started_with(settings).await, port }
    }

    async fn with_no_auth(settings: &[(&str, &str)]) -> Self {
        let Self { mut deployment, port } = Self::stopped().await;
        deployment.add_argument("--no-auth");
        Self { deployment: deployment.started_with(settings).await, port }
    }

    fn member(&self, name: &str) -> Member {
        self.join(self.deployment.user("default", name))
    }

    fn caller(&self, token: Option<&str>) -> Member {
        self.join(self.deployment.caller(token))
    }

    fn join(&self, native: User) -> Member {
        Member { listener: native.at(format!("http://{}", self.port.address())), native }
    }

    fn gateway(&mut self) -> &mut crate::harness::Replica {
        let id = self.deployment.first(Service::Gateway);
        &mut self.deployment[id]
    }
}

async fn teammates() -> (Team, Member, Member) {
    let team = Team::start_with(&[]).await;
    let (ilse, bram) = (team.member("ilse"), team.member("bram"));
    (team, ilse, bram)
}

/// One caller at the listener.
struct Member {
    listener: User,
    /// The same caller at the main port.
    native: User,
}

impl Deref for Member {
    type Target = User;

    fn deref(&self) -> &User {
        &self.listener
    }
}

impl Member {
    async fn send(&self, method: Method, path: &str, body: Value) -> Reply {
        Reply::to(self.request(method, path).json(&body)).await
    }

    /// Posts a write, and returns its task once that has ended.
    async fn task(&self, path: &str, body: Value) -> Value {
        let receipt = answered(&self.post(path, body).await, 202);
        assert_eq!(receipt["status"], "accepted");
        let task = eventually("the task ends", async || {
            let task = self.get(text(&receipt["poll_url"])).await.ok();
            (task["status"] != "queued" && task["status"] != "processing").then_some(task)
        });
        let task = task.await;
        assert_eq!(task["task_id"], receipt["task_id"]);
        task
    }

    /// Stores a record and returns it.
    async fn write(&self, record: Value) -> Value {
        self.task("/v1/memories/raw", record).await["result"]["memories"][0].take()
    }

    async fn note(&self, category: &str, content: &str) -> Value {
        self.write(json!({"content": content, "category": category})).await
    }

    async fn note_in(&self, project: &str, category: &str, content: &str) -> Value {
        self.write(json!({"content": content, "category": category, "project_id": project})).await
    }

    async fn listed(&self, query: &str) -> Vec<String> {
        texts(&self.get(&format!("/v1/memories?{query}")).await.ok())
    }

    async fn find(&self, request: Value) -> Value {
        self.post("/v1/search", request).await.ok()["results"].take()
    }

    async fn use_tool(&self, name: &str, arguments: Value) -> Value {
        parsed(&self.tool(name, arguments).await.ok())
    }
}

#[track_caller]
fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

#[track_caller]
fn answered(reply: &Reply, status: u16) -> Value {
    assert_eq!(reply.status, status, "{}", reply.body);
    parsed(&reply.body)
}

#[track_caller]
fn detail(reply: &Reply, status: u16) -> String {
    text(&answered(reply, status)["detail"]).to_owned()
}

/// The text of each record, in alphabetical order.
#[track_caller]
fn texts(records: &Value) -> Vec<String> {
    let texts = items(records).iter().map(|record| text(&record["memory"]).to_owned());
    crate::harness::sorted(texts.collect())
}

/// Checks the fields that `expected` has, and no others.
#[track_caller]
fn assert_has(found: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(found.get(name), Some(value), "{name} in {found}");
    }
}
