//! One process of a deployment, as its operator sees it.

use std::{
    collections::BTreeMap,
    fs,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use reqwest::Client;
use serde_json::Value;
use tokio::process::Command;
use tonic::transport::Channel;

use super::{Authority, Metrics, Port, Process, Reply, items, text, until, user::HTTP};

/// A value of `--role`.
#[derive(Debug, Clone, Copy, PartialEq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Service {
    Ingest,
    Search,
    Graph,
    Consolidator,
    Tasks,
    Gateway,
}

pub(crate) struct Replica {
    /// With none, it plays every role.
    pub(super) role: Option<Service>,
    /// These win over the deployment's.
    pub(super) settings: BTreeMap<String, String>,
    process: Option<Process>,
    port: Port,
    folder: PathBuf,
    scheme: &'static str,
    http: Client,
}

impl Replica {
    pub(super) fn new(role: Option<Service>, scratch: &Path) -> Self {
        let port = Port::reserve();
        let name = role.map_or_else(|| "all".to_owned(), |role| role.to_string());
        let folder = scratch.join(format!("{name}-{}", port.address().port()));
        fs::create_dir(&folder).unwrap();
        let settings = role.iter().map(|_| ("SCRUBJAY_ROLE".to_owned(), name.clone())).collect();
        Self { role, settings, process: None, port, folder, scheme: "http", http: HTTP.clone() }
    }

    /// Sets an environment variable for this process alone, from its next start on.
    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.settings.insert(name.to_owned(), value.to_owned());
    }

    /// Speaks TLS from its next start on, with a certificate from `authority`.
    pub(crate) fn secure(&mut self, authority: &Authority) {
        self.set("SCRUBJAY_TLS_CERT", &authority.file("cert.pem"));
        self.set("SCRUBJAY_TLS_KEY", &authority.file("key.pem"));
        (self.scheme, self.http) = ("https", authority.client());
    }

    pub(super) fn spawn(&mut self, command: Command) {
        assert!(self.process.is_none(), "it is running already");
        self.process = Some(Process::spawn(command, &self.folder.join("log")));
    }

    /// Stops it as a crash would, with no time to tidy up.
    pub(crate) async fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.assert_running();
            process.kill().await;
        }
    }

    pub(crate) fn terminate(&self) {
        self.process.as_ref().unwrap().terminate();
    }

    /// Waits for it to end by itself.
    pub(crate) async fn exit_code(&mut self) -> Option<i32> {
        self.process.take().unwrap().exit_code().await
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.port.address()
    }

    pub(crate) fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.address())
    }

    pub(crate) fn channel(&self) -> Channel {
        Channel::from_shared(self.url()).unwrap().connect_lazy()
    }

    pub(crate) fn data(&self) -> PathBuf {
        self.folder.join("data")
    }

    /// All that it has printed, over all of its starts.
    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.folder.join("log")).unwrap()
    }

    /// The reply to a GET with no token, if it is listening.
    pub(crate) async fn probe(&self, path: &str) -> Option<Reply> {
        Reply::attempt(self.http.get(self.url() + path)).await.ok()
    }

    /// Waits until a probe is answered with `status`.
    pub(crate) async fn answers(&mut self, path: &str, status: u16) {
        until(&format!("{} answers {path} with {status}", self.folder.display()), async || {
            self.assert_running();
            self.probe(path).await.is_some_and(|reply| reply.status == status)
        })
        .await;
    }

    /// Waits until it is ready and the dependencies that it lacks are `as_expected`.
    pub(crate) async fn ready_with(&mut self, as_expected: impl Fn(&[&str]) -> bool) {
        until(&format!("{} lacks only what is expected", self.folder.display()), async || {
            self.assert_running();
            let reply = self.probe("/readyz").await.filter(|reply| reply.status == 200);
            reply.as_ref().map(Reply::ok).is_some_and(|report| as_expected(&lacking(&report)))
        })
        .await;
    }

    pub(crate) async fn metrics(&self) -> Metrics {
        let reply = self.probe("/metrics").await.expect("it is not listening");
        assert_eq!(reply.status, 200, "{}", reply.body);
        Metrics(reply.body)
    }

    fn assert_running(&mut self) {
        self.process.as_mut().expect("it has not been started").assert_running();
    }
}

fn lacking(report: &Value) -> Vec<&str> {
    let down: Vec<_> = items(&report["down"]).iter().map(text).collect();
    assert_eq!(report["status"], if down.is_empty() { "ok" } else { "degraded" }, "{report}");
    down
}
