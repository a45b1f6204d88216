//! A deployment with everything that could keep or be sent a secret, and the search through all that.

use std::{
    fs,
    path::Path,
    sync::{Arc, Mutex},
};

use axum::{Json, Router, routing::post};
use itertools::Itertools as _;
use scrubjay_gateway::Profile;
use serde_json::{Value, json};

use super::planted::{KINDS, TRACES, WORD};
use crate::harness::{
    Collector, Deployment, MockModel, MockServer, Outcome, Port, Reply, Service, User, items,
    mcp_path, scrubjay,
};

pub(super) struct Stage {
    pub(super) deployment: Deployment,
    pub(super) model: MockModel,
    pub(super) ilse: User,
    /// Such as `team/remember`.
    pub(super) tools_used: Vec<String>,
    listeners: Vec<(&'static str, Port)>,
    collector: Collector,
    reranked: Arc<Mutex<String>>,
}

impl Stage {
    pub(super) async fn start() -> Self {
        let (mut deployment, model) = (Deployment::stopped().await, MockModel::start().await);
        let collector = Collector::of(&mut deployment).await;
        let reranked = Arc::<Mutex<String>>::default();
        let heard = reranked.clone();
        let rerank = async move |Json(request): Json<Value>| {
            heard.lock().unwrap().push_str(&request.to_string());
            let score = |index| json!({"index": index, "relevance_score": 0.5});
            let count = items(&request["documents"]).len();
            Json(json!({"results": Value::from_iter((0..count).map(score))}))
        };
        let reranker = MockServer::start(Router::new().route("/rerank", post(rerank))).await;
        let listeners = Profile::ALL.iter().map(|each| (each.name, Port::reserve())).collect_vec();
        let profiles =
            listeners.iter().map(|(name, port)| format!("{name}={}", port.address())).join(",");
        let settings = [
            ("SCRUBJAY_LOG", "trace"),
            ("SCRUBJAY_LLM_URL", &model.url()),
            ("SCRUBJAY_LLM_MODEL", "scripted"),
            ("SCRUBJAY_RERANKER", &reranker.url()),
            ("SCRUBJAY_PROFILE", &profiles),
            ("SCRUBJAY_CRAWL_ALLOW", "127.0.0.1"),
            ("SCRUBJAY_CRAWL_DELAY", "0"),
        ];
        let deployment = deployment.started_with(&settings).await;
        let ilse = deployment.user("default", "ilse");
        Self { deployment, model, ilse, tools_used: Vec::new(), listeners, collector, reranked }
    }

    /// The user at a profile's own port.
    pub(super) fn at(&self, profile: &str) -> User {
        let (_, port) = self.listeners.iter().find(|(name, _)| *name == profile).unwrap();
        self.ilse.at(format!("http://{}", port.address()))
    }

    /// Calls a tool such as `team/remember`, which must succeed, and returns its text.
    pub(super) async fn tool(&mut self, tool: &str, arguments: Value) -> String {
        let (set, name) = tool.split_once('/').unwrap();
        let call = json!({"name": name, "arguments": arguments});
        let reply = Reply::to(self.ilse.mcp_request_at(&mcp_path(set), "tools/call", call)).await;
        let result = &reply.ok()["result"];
        let text = result["content"][0]["text"].as_str().unwrap();
        // Some profiles report a failure within their JSON.
        let data: Value = serde_json::from_str(text).unwrap_or_default();
        assert!(result["isError"] != true && data["error"].is_null(), "{tool}: {text}");
        self.tools_used.push(tool.to_owned());
        text.to_owned()
    }

    /// Writes a file for a command to read, and returns its path.
    pub(super) fn file(&self, name: &str, text: &str) -> String {
        let path = self.deployment.scratch().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path.display().to_string()
    }

    pub(super) async fn assert_no_trace(mut self) {
        let mut places = vec![
            ("the tables", self.deployment.dump().await),
            ("a backup", self.backup().await),
            ("the model's input", Value::from(self.model.inputs()).to_string()),
            ("the reranker's input", self.reranked.lock().unwrap().clone()),
        ];
        for ((place, text), kind) in places.iter().cartesian_product(KINDS) {
            assert!(text.to_lowercase().contains(&format!("[redacted_{kind}]")), "{place}: {kind}");
        }
        let embedder = &self.deployment.embedder;
        assert!(embedder.times_asked("[REDACTED_") > 0);
        assert_eq!(TRACES.map(|trace| embedder.times_asked(trace)), [0; 4]);
        places.push(("the metrics", self.deployment.metrics().await.0));

        // The index keeps hashes of words, so it has to be asked.
        assert!(self.is_indexed("redacted").await && !self.is_indexed(WORD).await);

        // A clean exit sends the last spans.
        for id in self.deployment.all().into_iter().rev() {
            let replica = &mut self.deployment[id];
            places.push(("a data folder", files_in(&replica.data())));
            replica.terminate();
            assert_eq!(replica.exit_code().await, Some(0));
            places.push(("a log", replica.log()));
        }
        assert!(self.collector.spans().iter().any(|span| span.name == "tools/call remember"));
        places.push(("the traces", self.collector.dump()));

        let spellings = TRACES.map(|trace| [trace.to_owned(), trace.bytes().join(", ")]).concat();
        for (place, text) in places {
            let text = text.to_ascii_lowercase();
            if let Some(at) = spellings.iter().find_map(|trace| text.find(trace)) {
                let around = &text[text.floor_char_boundary(at.saturating_sub(300))..];
                panic!("a secret is in {place}: {around:.400}");
            }
        }
    }

    async fn is_indexed(&self, word: &str) -> bool {
        let found = self.ilse.search(json!({"query": word, "explain": true})).await;
        let mut signals = items(&found["hits"]).iter().flat_map(|hit| items(&hit["explanation"]));
        signals.any(|signal| signal["name"] == "keywords" && signal["value"].as_f64() > Some(0.0))
    }

    async fn backup(&self) -> String {
        let deployment = &self.deployment;
        let mut command = scrubjay(&deployment[deployment.first(Service::Consolidator)].data());
        if deployment.is_cluster() {
            command.env("SCRUBJAY_DATABASE_URL", deployment.backends().database_url().as_str());
        }
        let folder = Outcome::of(command.args(["backup", "create"]), "").await.ok();
        files_in(Path::new(folder.trim_end()))
    }
}

/// The bytes of every file below a path.
fn files_in(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| files_in(&entry.unwrap().path())).join("\n"),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned(),
    }
}
