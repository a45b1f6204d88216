//! A running Scrubjay. This is the only place that knows which processes make one up.

use std::{
    collections::BTreeMap,
    env,
    ops::{Index, IndexMut},
    path::Path,
};

use futures::future::join_all;
use itertools::Itertools as _;
use strum::VariantArray as _;
use tempfile::TempDir;
use tokio::process::Command;

use super::{Backends, Metrics, MockEmbedder, Replica, Service, scrubjay};

/// The secret of the published token vectors.
pub(crate) const SECRET: &str = "example-secret-not-for-use";
pub(crate) const INTERNAL_KEY: &str = "example-internal-key-not-for-use";
/// For a test that waits until a recall has counted as a use.
pub(crate) const EAGER_COUNTING: (&str, &str) = ("SCRUBJAY_COUNT_USES_EVERY", "50ms");

pub(crate) struct Deployment {
    pub(crate) embedder: MockEmbedder,
    // Fields drop in this order: the processes end before what they use is removed.
    replicas: Vec<Replica>,
    backends: Option<Backends>,
    settings: BTreeMap<String, String>,
    arguments: Vec<String>,
    folder: TempDir,
}

/// An index into a [`Deployment`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ReplicaId(usize);

impl Deployment {
    /// Starts the chosen set-up with the mock embedder.
    pub(crate) async fn start() -> Self {
        Self::start_with(&[]).await
    }

    pub(crate) async fn start_with(settings: &[(&str, &str)]) -> Self {
        Self::stopped().await.started_with(settings).await
    }

    /// The set-up that `SCRUBJAY_TEST_SETUP` chooses, yet to run.
    pub(crate) async fn stopped() -> Self {
        match env::var("SCRUBJAY_TEST_SETUP").unwrap_or_default().as_str() {
            "" | "embedded" => Self::embedded().await,
            "cluster" => Self::cluster(1).await,
            other => panic!("SCRUBJAY_TEST_SETUP is {other:?}, not `embedded` or `cluster`"),
        }
    }

    /// One process on a data folder, yet to run.
    pub(crate) async fn embedded() -> Self {
        let mut deployment = Self::empty().await;
        deployment.replicas.push(Replica::new(None, deployment.folder.path()));
        deployment
    }

    /// So many processes of each role, yet to run. Without Qdrant, search has only one.
    pub(crate) async fn cluster(replicas: usize) -> Self {
        let (mut deployment, backends) = (Self::empty().await, Backends::create().await);
        deployment.set("SCRUBJAY_INTERNAL_KEY", INTERNAL_KEY);
        deployment.set("SCRUBJAY_DATABASE_URL", backends.database_url().as_str());
        // Parallel tests share the server's limit on connections.
        deployment.set("SCRUBJAY_DATABASE_CONNECTIONS", "4");
        deployment.set("SCRUBJAY_BUS_URL", backends.bus_url().as_str());
        if let Some(url) = backends.index_url() {
            deployment.set("SCRUBJAY_INDEX_URL", url.as_str());
        }
        for &role in Service::VARIANTS {
            let alone = role == Service::Search && backends.index_url().is_none();
            for _ in 0..if alone { 1 } else { replicas } {
                deployment.add(role);
            }
        }
        deployment.backends = Some(backends);
        deployment
    }

    async fn empty() -> Self {
        let mut deployment = Self {
            embedder: MockEmbedder::start().await,
            replicas: Vec::new(),
            backends: None,
            settings: BTreeMap::new(),
            arguments: Vec::new(),
            folder: TempDir::new().unwrap(),
        };
        deployment.set("SCRUBJAY_SECRET", SECRET);
        deployment.set("SCRUBJAY_EMBEDDER_MODEL", "bag-of-words");
        // A memory that was recalled would otherwise change at a moment that no test can foresee.
        deployment.set("SCRUBJAY_COUNT_USES_EVERY", "24h");
        deployment.use_mock_embedder();
        deployment
    }

    pub(crate) async fn started(self) -> Self {
        self.started_with(&[]).await
    }

    pub(crate) async fn started_with(mut self, settings: &[(&str, &str)]) -> Self {
        for (name, value) in settings {
            self.set(name, value);
        }
        self.restart().await;
        self
    }

    /// Sets an environment variable from the next start on.
    pub(crate) fn set(&mut self, name: &str, value: &str) {
        self.settings.insert(name.to_owned(), value.to_owned());
    }

    pub(crate) fn unset(&mut self, name: &str) {
        self.settings.remove(name);
    }

    pub(crate) fn add_argument(&mut self, argument: &str) {
        self.arguments.push(argument.to_owned());
    }

    pub(crate) fn use_mock_embedder(&mut self) {
        self.set("SCRUBJAY_EMBEDDER", &self.embedder.url());
    }

    /// Adds a replica that is yet to run. Only peers that start from now on know of it.
    pub(crate) fn add(&mut self, role: Service) -> ReplicaId {
        self.replicas.push(Replica::new(Some(role), self.folder.path()));
        ReplicaId(self.replicas.len() - 1)
    }

    pub(crate) fn all(&self) -> Vec<ReplicaId> {
        (0..self.replicas.len()).map(ReplicaId).collect()
    }

    pub(crate) fn each(&self, role: Service) -> Vec<ReplicaId> {
        self.all().into_iter().filter(|&id| self[id].role.is_none_or(|own| own == role)).collect()
    }

    pub(crate) fn first(&self, role: Service) -> ReplicaId {
        self.each(role)[0]
    }

    pub(crate) fn is_cluster(&self) -> bool {
        self.backends.is_some()
    }

    pub(crate) fn backends(&self) -> &Backends {
        self.backends.as_ref().expect("only a cluster has servers")
    }

    /// Stops every process as a crash would, with no time to tidy up.
    pub(crate) async fn kill(&mut self) {
        // Gateways go first, so that clients see one crash and no service missing before it.
        for replica in self.replicas.iter_mut().rev() {
            replica.kill().await;
        }
    }

    /// Kills what runs, and starts it all at once on the same data and addresses.
    pub(crate) async fn restart(&mut self) {
        self.kill().await;
        self.all().into_iter().for_each(|id| self.spawn(id));
        self.whole().await;
    }

    /// Stops in good order, and starts again with the clock so many days ahead of the real one.
    pub(crate) async fn live_on_day(&mut self, day: u32) {
        // Search goes before ingest, to which it hands the last recalls.
        for replica in self.replicas.iter_mut().rev() {
            replica.terminate();
            replica.exit_code().await;
        }
        self.set("SCRUBJAY_TEST_CLOCK_AHEAD", &format!("{}h", 24 * day));
        self.restart().await;
    }

    /// Starts one process, and does not wait for it.
    pub(crate) fn spawn(&mut self, id: ReplicaId) {
        let command = self.serve(id, &self[id].address().to_string());
        self[id].spawn(command);
    }

    /// Starts the one process that is down.
    pub(crate) async fn revive(&mut self, id: ReplicaId) {
        self.spawn(id);
        self.whole().await;
    }

    /// Waits until every process has all that it depends on, but for the embedder.
    pub(crate) async fn whole(&mut self) {
        for replica in &mut self.replicas {
            replica.ready_with(|down| down.iter().all(|&name| name == "embedder")).await;
        }
    }

    /// The command that starts a server with a replica's settings and data.
    pub(crate) fn serve(&self, id: ReplicaId, listen: &str) -> Command {
        let mut command = scrubjay(&self[id].data());
        command.args(["serve", "--listen", listen]).args(&self.arguments);
        if self.is_cluster() {
            for &peer in Service::VARIANTS.iter().filter(|&&role| role != Service::Gateway) {
                let urls = self.each(peer).into_iter().map(|id| self[id].url()).join(",");
                command.env(format!("SCRUBJAY_{peer}_URL").to_uppercase(), urls);
            }
        }
        command.envs(&self.settings).envs(&self[id].settings);
        command
    }

    /// Where clients reach it.
    pub(crate) fn url(&self) -> String {
        self[self.first(Service::Gateway)].url()
    }

    /// A folder that goes when the deployment does.
    pub(crate) fn scratch(&self) -> &Path {
        self.folder.path()
    }

    /// The metrics of every process.
    pub(crate) async fn metrics(&self) -> Metrics {
        let scrapes = join_all(self.replicas.iter().map(Replica::metrics)).await;
        Metrics(scrapes.into_iter().map(|scrape| scrape.0).join("\n"))
    }
}

impl Index<ReplicaId> for Deployment {
    type Output = Replica;

    fn index(&self, id: ReplicaId) -> &Replica {
        &self.replicas[id.0]
    }
}

impl IndexMut<ReplicaId> for Deployment {
    fn index_mut(&mut self, id: ReplicaId) -> &mut Replica {
        &mut self.replicas[id.0]
    }
}
