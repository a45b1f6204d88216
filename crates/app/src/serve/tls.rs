//! TLS on the port, and trust in other roles' certificates.

use std::{net::SocketAddr, path::Path, sync::Arc, time::Duration};

use anyhow::{Context as _, Result, ensure};
use axum::serve::Listener;
use tokio::{net::TcpStream, task::JoinSet, time::timeout};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::CryptoProvider,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject as _},
    },
    server::TlsStream,
};
use tonic::transport::{Certificate, ClientTlsConfig};

use super::settings::Tls;
use crate::input::{self, invalid};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn trust(settings: &Tls) -> Result<ClientTlsConfig> {
    let Some(path) = &settings.tls_ca else {
        return Ok(ClientTlsConfig::new().with_native_roots());
    };
    let pem = read("--tls-ca", path)?;
    certificates("--tls-ca", &pem)?;
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)))
}

pub(super) fn acceptor(settings: &Tls) -> Result<Option<TlsAcceptor>> {
    let (Some(chain), Some(key)) = (&settings.tls_cert, &settings.tls_key) else { return Ok(None) };
    let chain = certificates("--tls-cert", &read("--tls-cert", chain)?)?;
    let key = PrivateKeyDer::from_pem_slice(read("--tls-key", key)?.as_bytes())
        .map_err(|_| invalid("--tls-key holds no private key in PEM"))?;
    let provider = CryptoProvider::get_default().context("TLS has no provider")?;
    let mut config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(chain, key)
        .map_err(|error| invalid(format!("--tls-key does not suit --tls-cert: {error}")))?;
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Some(Arc::new(config).into()))
}

fn read(flag: &str, path: &Path) -> Result<String> {
    input::from_file(path, format!("{flag} {}", path.display()))
}

fn certificates(flag: &str, pem: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found = CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>();
    let found = found.unwrap_or_default();
    ensure!(!found.is_empty(), invalid(format!("{flag} holds no certificate in PEM")));
    Ok(found)
}

/// Shakes hands in the background, so that a silent client holds up nobody else.
pub(super) struct TlsListener<Plain> {
    plain: Plain,
    acceptor: TlsAcceptor,
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl<Plain> TlsListener<Plain> {
    pub(super) fn new(plain: Plain, acceptor: TlsAcceptor) -> Self {
        Self { plain, acceptor, handshakes: JoinSet::new() }
    }
}

impl<Plain: Listener<Io = TcpStream, Addr = SocketAddr>> Listener for TlsListener<Plain> {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                (stream, address) = self.plain.accept() => {
                    let handshake = timeout(HANDSHAKE_TIMEOUT, self.acceptor.accept(stream));
                    self.handshakes.spawn(async move { Some((handshake.await.ok()?.ok()?, address)) });
                }
                Some(finished) = self.handshakes.join_next() => {
                    if let Ok(Some(connection)) = finished {
                        return connection;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.plain.local_addr()
    }
}
