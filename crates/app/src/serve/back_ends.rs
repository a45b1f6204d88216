//! Opening the database, the bus and the index, and electing a leader.

use std::{future::ready, sync::Arc, time::Duration};

use anyhow::Result;
use async_trait::async_trait;
use futures::{FutureExt as _, TryFutureExt as _};
use scrubjay_bus::{LocalBus, RabbitBus};
use scrubjay_core::{
    Error, Vector,
    bus::Bus,
    embedder::{Embedder, Model},
    index::Index,
};
use scrubjay_embed::{Options, Probes};
use scrubjay_index::{LocalIndex, QdrantIndex};
use scrubjay_runtime::Need;
use scrubjay_store::Store;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};

use super::{Process, lease};
use crate::secrets::secret_in;

const RETRY_INTERVAL: Duration = Duration::from_millis(500);
/// How long a lock that is free can take to get.
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

impl Process {
    pub(super) async fn open_store(&self) -> Result<Store> {
        let connections = self.args.database_connections;
        let store = match &self.args.back_ends.database_url {
            Some(url) => self.await_postgres(url).await?,
            None => {
                let path = self.args.data.folder()?.database_file();
                Store::open_sqlite(&path, connections).await?
            }
        };
        let checked = store.clone();
        let check = move || {
            let store = checked.clone();
            async move { store.ping().await }
        };
        self.health.depend_on("database", Need::Vital, &self.tasks, check).await;
        Ok(store.with_quotas(self.args.access.quotas()))
    }

    /// A database that starts late is waited for. One that refuses us will not change its mind.
    async fn await_postgres(&self, url: &str) -> Result<Store> {
        let migration_url = self.args.back_ends.migration_url.as_deref();
        let mut reported = None;
        loop {
            match Store::open_postgres(url, migration_url, self.args.database_connections).await {
                Err(error) if error.is_transient() => {
                    if reported.as_ref() != Some(&error) {
                        tracing::warn!(%error, "waiting for the database");
                    }
                    reported = Some(error);
                    sleep(RETRY_INTERVAL).await;
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    pub(super) async fn open_bus(&self) -> Result<Arc<dyn Bus>> {
        let url = self.args.back_ends.bus_url.as_ref().filter(|_| self.layout.needs_bus());
        let Some(url) = url else { return Ok(Arc::new(LocalBus::default())) };
        let bus = Arc::new(RabbitBus::new(url).map_err(|error| error.at("--bus-url"))?);
        let checked = bus.clone();
        let check = move || {
            let lost = || Error::unavailable("it is not connected");
            ready(checked.is_connected().then_some(()).ok_or_else(lost))
        };
        self.health.depend_on("bus", Need::Helpful, &self.tasks, check).await;
        Ok(bus)
    }

    pub(super) async fn open_index(&self, store: &Store) -> Result<Arc<dyn Index>> {
        let Some(url) = &self.args.back_ends.index_url else {
            self.become_only_searcher(store).await?;
            let folder = self.args.data.folder()?.path().join("index");
            return Ok(Arc::new(LocalIndex::open(folder).await?));
        };
        let key = secret_in("SCRUBJAY_INDEX_KEY")?;
        let index =
            QdrantIndex::new(url, key.as_deref()).map_err(|error| error.at("--index-url"))?;
        let index = Arc::new(index);
        let checked = index.clone();
        let check = move || {
            let index = checked.clone();
            async move { index.stamp().map_ok(drop).await }
        };
        self.health.depend_on("index", Need::Helpful, &self.tasks, check).await;
        Ok(index)
    }

    /// Two replicas with an index each would each get half of the writes.
    async fn become_only_searcher(&self, store: &Store) -> Result<()> {
        let (sender, mut holding) = watch::channel(false);
        self.tasks.spawn_abortable(store.clone().lead("local-index", sender).map(drop));
        if timeout(LOCK_PATIENCE, holding.wait_for(|&holds| holds)).await.is_err() {
            tracing::warn!("waiting for another search replica to stop: several need --index-url");
            holding.wait_for(|&holds| holds).await?;
        }
        Ok(())
    }

    pub(super) async fn open_embedder(&self, store: &Store) -> Result<Option<Arc<dyn Embedder>>> {
        let options = Options {
            provider: self.args.embedder_provider,
            dimensions: self.args.embedder_dimensions,
            probes: Some(Arc::new(StoredProbes(store.clone()))),
        };
        let embedder = scrubjay_embed::start(self.args.embedder.clone(), options).await?;
        let Some(embedder) = embedder else { return Ok(None) };
        let checked = embedder.clone();
        let check = move || ready(checked.model().map(drop));
        self.health.depend_on("embedder", Need::Helpful, &self.tasks, check).await;
        Ok(Some(embedder))
    }

    /// True while this process is the one to run the consolidator's schedule.
    pub(super) fn elect(&self, store: &Store) -> watch::Receiver<bool> {
        let (sender, leading) = watch::channel(false);
        match self.args.back_ends.lease.clone() {
            Some(name) => self.tasks.spawn(|shutdown| lease::lead(name, sender, shutdown)),
            None => {
                self.tasks.spawn_abortable(store.clone().lead("consolidator", sender).map(drop))
            }
        }
        let mut changes = leading.clone();
        let gauge = metrics::gauge!("scrubjay_leader");
        self.tasks.spawn_abortable(async move {
            while changes.changed().await.is_ok() {
                let leading = *changes.borrow_and_update();
                gauge.set(u8::from(leading));
                tracing::debug!(leading, "the consolidator's leadership changed");
            }
        });
        leading
    }
}

struct StoredProbes(Store);

#[async_trait]
impl Probes for StoredProbes {
    async fn first(&self, model: &Model, offered: &Vector) -> Result<Vector, Error> {
        self.0.first_probe(model, offered).await
    }
}
