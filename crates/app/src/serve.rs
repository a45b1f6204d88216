//! `scrubjay serve`: starts the roles that it is asked for, and stops them in order.

mod access;
mod activity;
mod back_ends;
mod backups;
mod crawling;
mod language_model;
mod layout;
mod lease;
mod lifecycle;
mod listeners;
mod metrics;
mod port;
mod settings;
mod sign_in;
mod telemetry;
mod tls;
mod wiring;

use std::{io, sync::Arc, thread, time::Duration};

use anyhow::{Result, bail};
use futures::future::join_all;
use scrubjay_runtime::{Health, Phase, Tasks};
use scrubjay_store::Store;
use tokio::{runtime::Runtime, sync::OnceCell};

pub(crate) use self::settings::Args;
use self::{layout::Layout, listeners::ProfilePort, port::Port, telemetry::Telemetry};
use crate::data_folder::FolderLock;

/// How long calls and background work get to finish once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(20);
/// A large batch holds a thread for milliseconds on end. With spare ones, a recall does not wait for it.
const FEWEST_THREADS: usize = 8;

struct Process {
    args: Args,
    layout: Layout,
    health: Health,
    tasks: Tasks,
    /// Empty until the database has been reached, and for good in a gateway.
    store: Arc<OnceCell<Store>>,
}

pub(crate) fn runtime() -> io::Result<Runtime> {
    let threads = thread::available_parallelism().map_or(1, usize::from).max(FEWEST_THREADS);
    tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let layout = Layout::of(&args)?;
    let telemetry = Telemetry::install(&args, layout.name())?;
    let told_to_stop = stop_signal()?;
    let lock = layout.needs_folder.then(|| args.data.folder()?.lock()).transpose()?;
    let (health, tasks, store) = Default::default();
    let process = Process { args, layout, health, tasks, store };

    let metrics = metrics::router(process.store.clone(), &process.tasks)?;
    let Process { args, health, .. } = &process;
    let probes = scrubjay_gateway::probes(health.subscribe()).merge(metrics);
    let port = Port::open(args.listen, &args.tls, health, probes).await?;
    let profiles = process.open_profile_ports().await?;
    tokio::select! {
        outcome = process.serve(&port, &profiles, lock.as_ref()) => outcome?,
        () = told_to_stop => tracing::info!("draining"),
    }
    if tokio::time::timeout(DRAIN, process.drain(port, profiles)).await.is_err() {
        tracing::warn!("stopping with work unfinished; it resumes at the next start");
    }
    telemetry.flush().await;
    Ok(())
}

impl Process {
    /// Returns only with an error.
    async fn serve(
        &self,
        port: &Port,
        profiles: &[ProfilePort],
        lock: Option<&FolderLock>,
    ) -> Result<()> {
        port.serve(self.start_roles(profiles).await?);
        self.health.enter(Phase::Serving);
        let Port { scheme, address, .. } = port;
        lock.map(|lock| lock.announce(*address)).transpose()?;
        tracing::info!(name = self.layout.name(), "listening on {scheme}://{address}");
        self.tasks.panicked().await;
        bail!("a background task panicked")
    }

    async fn drain(&self, port: Port, profiles: Vec<ProfilePort>) {
        self.health.enter(Phase::Stopping);
        let ports = profiles.into_iter().map(|profile| profile.port).chain([port]);
        join_all(ports.map(Port::drained)).await;
        self.tasks.stop().await;
        if let Some(store) = self.store.get() {
            store.close().await;
        }
    }
}

/// Resolves on Ctrl-C or SIGTERM. The handlers are in place when this returns.
#[cfg(unix)]
pub(crate) fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
pub(crate) fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
