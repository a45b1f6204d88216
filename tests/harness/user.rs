//! One caller, and their way in over each protocol.

use std::{path::PathBuf, sync::LazyLock};

use reqwest::{Client, ClientBuilder, Method, RequestBuilder};
use scrubjay_runtime::{Clients, Credential, Services};
use serde_json::{Value, json};
use tokio::process::Command;
use tonic::{client::Grpc, service::interceptor::InterceptedService, transport::Channel};
use tonic_prost::ProstCodec;

use super::{Outcome, contents, eventually, path, scrubjay, text, within_patience};

/// Keeps no idle connections, which would outlive a test's runtime or a killed server.
pub(super) static HTTP: LazyLock<Client> =
    LazyLock::new(|| http_client().pool_max_idle_per_host(0).build().unwrap());

pub(super) fn http_client() -> ClientBuilder {
    scrubjay_embed::install_tls();
    Client::builder().no_proxy()
}

#[derive(Clone)]
pub(crate) struct User {
    url: String,
    token: Option<String>,
    /// An empty data folder, so that the CLI has nothing but the URL and the token.
    client_data: PathBuf,
}

impl User {
    pub(crate) fn new(url: String, token: Option<&str>, client_data: PathBuf) -> Self {
        Self { url, token: token.map(str::to_owned), client_data }
    }

    /// The same caller at another address.
    pub(crate) fn at(&self, url: String) -> Self {
        Self { url, ..self.clone() }
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    pub(crate) fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub(crate) fn token(&self) -> &str {
        self.token.as_deref().unwrap()
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = HTTP.request(method, format!("{}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    pub(crate) async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub(crate) async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub(crate) async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    pub(crate) async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    /// As an admin, restricts a project to these members, each with a role.
    pub(crate) async fn restrict(&self, project: &str, members: &[(&str, &str)]) {
        let path = format!("/v1/projects/{project}");
        for (user, role) in members {
            self.post(&format!("{path}/members"), json!({"user": user, "role": role})).await.ok();
        }
        self.patch(&path, json!({"restricted": true})).await.ok();
    }

    pub(crate) async fn edit(&self, memory: &Value, changes: Value) -> Reply {
        self.patch(&path(memory), changes).await
    }

    pub(crate) async fn erase(&self, memory: &Value) -> Reply {
        self.delete(&path(memory)).await
    }

    /// Stores a memory and returns it.
    pub(crate) async fn store(&self, memory: Value) -> Value {
        self.post("/v1/memories", memory).await.ok()
    }

    pub(crate) async fn remember(&self, content: &str) -> Value {
        self.store(json!({"content": content})).await
    }

    pub(crate) async fn share(&self, content: &str) -> Value {
        self.store(json!({"content": content, "visibility": "shared"})).await
    }

    /// Stores a memory that was said at `time`.
    pub(crate) async fn remember_at(&self, time: &str, content: &str) -> Value {
        self.store(json!({"content": content, "occurred_at": time})).await
    }

    /// Stores a conversation of roles and texts, and returns the reply.
    pub(crate) async fn converse(&self, thread: &str, turns: &[(&str, &str)]) -> Value {
        let message = |(role, content): &(&str, &str)| json!({"kind": "message", "thread": thread, "speaker": role, "content": content});
        self.post(
            "/v1/memories/batch",
            json!({"memories": Value::from_iter(turns.iter().map(message))}),
        )
        .await
        .ok()
    }

    /// Waits until a job is in `state`, and returns it.
    pub(crate) async fn job_reaches(&self, job: &Value, state: &str) -> Value {
        let path = format!("/v1/jobs/{}", text(&job["id"]));
        eventually(&format!("the job is {state}"), async || {
            Some(self.get(&path).await.ok()).filter(|job| job["state"] == state)
        })
        .await
    }

    /// The memory as it stands now.
    pub(crate) async fn reread(&self, memory: &Value) -> Value {
        self.get(&path(memory)).await.ok()
    }

    /// Stores a batch and returns its memories.
    pub(crate) async fn store_all(&self, memories: impl IntoIterator<Item = Value>) -> Value {
        let batch = json!({"memories": Value::from_iter(memories)});
        self.post("/v1/memories/batch", batch).await.ok()["memories"].take()
    }

    pub(crate) async fn remember_all(&self, contents: &[&str]) -> Value {
        self.store_all(contents.iter().map(|content| json!({"content": content}))).await
    }

    /// The whole reply to a recall.
    pub(crate) async fn search(&self, request: Value) -> Value {
        self.post("/v1/recall", request).await.ok()
    }

    /// The content of each hit, best first.
    pub(crate) async fn recall(&self, query: &str) -> Vec<String> {
        contents(&self.search(json!({"query": query, "limit": 100})).await["hits"])
    }

    /// The content of each hit of any recall.
    pub(crate) async fn hits(&self, request: Value) -> Vec<String> {
        contents(&self.search(request).await["hits"])
    }

    /// The content of the best hit.
    pub(crate) async fn best(&self, query: &str) -> String {
        let first = self.recall(query).await.into_iter().next();
        first.unwrap_or_else(|| panic!("{query:?} finds nothing"))
    }

    /// The content of every active memory that the caller can see, newest first.
    pub(crate) async fn list(&self) -> Vec<String> {
        contents(&self.get("/v1/memories?page_size=1000").await.ok()["memories"])
    }

    pub(crate) async fn status(&self) -> Value {
        self.get("/v1/status").await.ok()
    }

    /// Waits until the status has `value` at the JSON pointer, and returns that status.
    pub(crate) async fn status_reaches(&self, pointer: &str, value: impl Into<Value>) -> Value {
        let value = value.into();
        eventually(&format!("the status has {value} at {pointer}"), async || {
            Some(self.status().await).filter(|status| status.pointer(pointer) == Some(&value))
        })
        .await
    }

    /// Waits until all of the caller's background work has succeeded.
    pub(crate) async fn settle(&self) {
        let status = self.status_reaches("/pending", 0).await;
        assert_eq!(status["failed"], 0, "{status}");
    }

    pub(crate) fn authorization(&self) -> String {
        format!("Bearer {}", self.token())
    }

    pub(crate) fn channel(&self) -> Channel {
        Channel::from_shared(self.url.clone()).unwrap().connect_lazy()
    }

    pub(crate) fn grpc(&self) -> Clients {
        Services::behind(self.channel()).with(self.credential())
    }

    /// A gRPC call that the generated clients cannot make.
    pub(crate) async fn call<In, Out>(&self, method: &str, request: In) -> tonic::Result<Out>
    where
        In: prost::Message + 'static,
        Out: prost::Message + Default + 'static,
    {
        let mut client = Grpc::new(InterceptedService::new(self.channel(), self.credential()));
        client.ready().await.unwrap();
        let (request, method) = (tonic::Request::new(request), method.parse().unwrap());
        client.unary(request, method, ProstCodec::default()).await.map(tonic::Response::into_inner)
    }

    fn credential(&self) -> Credential {
        self.token.as_deref().map_or(Credential::None, |token| Credential::bearer(token).unwrap())
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = scrubjay(&self.client_data);
        command.args(arguments).env("SCRUBJAY_URL", &self.url);
        command.envs(self.token.iter().map(|token| ("SCRUBJAY_TOKEN", token)));
        command
    }

    pub(crate) async fn cli(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments), "").await
    }
}

/// An HTTP reply.
#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) content_type: String,
    pub(crate) retry_after: Option<u64>,
    pub(crate) body: String,
}

impl Reply {
    pub(crate) async fn to(request: RequestBuilder) -> Self {
        Self::attempt(request).await.unwrap()
    }

    /// For a server that may be gone.
    pub(crate) async fn attempt(request: RequestBuilder) -> reqwest::Result<Self> {
        let response = within_patience("the server answers", request.send()).await?;
        let content_type = response.headers().get("content-type");
        Ok(Self {
            status: response.status().as_u16(),
            content_type: content_type.map_or("", |value| value.to_str().unwrap()).to_owned(),
            retry_after: response
                .headers()
                .get("retry-after")
                .map(|value| value.to_str().unwrap().parse().unwrap()),
            body: response.text().await?,
        })
    }

    #[track_caller]
    pub(crate) fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    /// Checks for a problem document that names `cause`, and returns its `reason`.
    #[track_caller]
    pub(crate) fn refused(&self, status: u16, cause: &str) -> String {
        assert_eq!(self.status, status, "{:.500}", self.body);
        assert_eq!(self.content_type, "application/problem+json", "{}", self.body);
        let problem: Value = serde_json::from_str(&self.body).unwrap();
        assert!(text(&problem["detail"]).contains(cause), "{cause:?} is not named in {problem}");
        text(&problem["reason"]).to_owned()
    }
}
