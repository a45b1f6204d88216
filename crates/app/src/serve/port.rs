//! One of the process's ports. It answers probes from the first moment, and the rest once it can.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context as _, Result};
use axum::{Router, extract::Request, response::IntoResponse as _, serve::ListenerExt as _};
use scrubjay_core::Error;
use scrubjay_runtime::{Health, Phase};
use tokio::{net::TcpListener, sync::watch, task::JoinHandle, time::timeout};
use tower::ServiceExt as _;

use super::{
    settings::Tls,
    tls::{self, TlsListener},
};

/// How long a request that comes early waits for the start to end.
const START_PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Port {
    pub(super) address: SocketAddr,
    pub(super) scheme: &'static str,
    roles: watch::Sender<Option<Router>>,
    server: JoinHandle<std::io::Result<()>>,
}

impl Port {
    /// Serves until `health` says that the process is stopping.
    pub(super) async fn open(
        address: SocketAddr,
        tls: &Tls,
        health: &Health,
        probes: Router,
    ) -> Result<Self> {
        let acceptor = tls::acceptor(tls)?;
        let listener = TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        let address = listener.local_addr()?;
        // Without this, each small gRPC frame waits 40 ms for an acknowledgement.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));

        let (roles, started) = watch::channel(None);
        let router = probes.fallback(move |request| pass_on(started.clone(), request));
        let mut reports = health.subscribe();
        let stopping = async move {
            _ = reports.wait_for(|report| report.phase == Phase::Stopping).await;
        };
        let (scheme, server) = match acceptor {
            None => {
                let server = axum::serve(listener, router).with_graceful_shutdown(stopping);
                ("http", tokio::spawn(server.into_future()))
            }
            Some(acceptor) => {
                let server = axum::serve(TlsListener::new(listener, acceptor), router);
                ("https", tokio::spawn(server.with_graceful_shutdown(stopping).into_future()))
            }
        };
        Ok(Self { address, scheme, roles, server })
    }

    pub(super) fn serve(&self, roles: Router) {
        // This builds each route's service now, and not again for every request.
        self.roles.send_replace(Some(roles.with_state(())));
    }

    /// Waits for the calls in flight to end.
    pub(super) async fn drained(self) {
        drop(self.roles);
        _ = self.server.await;
    }
}

async fn pass_on(
    mut started: watch::Receiver<Option<Router>>,
    request: Request,
) -> axum::response::Response {
    let roles = async { started.wait_for(Option::is_some).await.ok()?.clone() };
    let Ok(Some(roles)) = timeout(START_PATIENCE, roles).await else {
        let error = Error::unavailable("the server is starting").because("not_ready");
        return scrubjay_gateway::refuse(request.headers(), error);
    };
    roles.oneshot(request).await.into_response()
}
