//! A TCP proxy on loopback, which stands for a network that can fail.

use tokio::{
    io::{AsyncWriteExt as _, copy_bidirectional},
    net::{TcpListener, TcpStream},
    sync::watch,
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

/// AMQP's `connection.blocked`. A real alarm would hold up every test that shares the broker.
const BLOCKED: &[u8] = b"\x01\0\0\0\0\0\x12\0\x0a\0\x3c\x0dlow on memory\xce";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Network {
    Up,
    /// Connections are closed.
    Cut,
    /// Connections stay open, and carry nothing ever again.
    Silent,
    /// Silent, once the client has been told that the broker is short of memory.
    Blocked,
}

pub(super) struct Proxy {
    /// The broker's URL, by way of the proxy.
    pub(super) url: Url,
    network: watch::Sender<Network>,
    accepted: watch::Receiver<usize>,
    _listener: AbortOnDropHandle<()>,
}

impl Proxy {
    pub(super) async fn to(broker: &Url, network: Network) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let target = format!("{}:{}", broker.host_str().unwrap(), broker.port().unwrap_or(5672));
        let mut url = broker.clone();
        url.set_host(Some("127.0.0.1")).unwrap();
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let ((network, state), (count, accepted)) = (watch::channel(network), watch::channel(0));
        let listener = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                count.send_modify(|count| *count += 1);
                tokio::spawn(carry(client, target.clone(), state.clone()));
            }
        });
        Self { url, network, accepted, _listener: AbortOnDropHandle::new(listener) }
    }

    pub(super) fn set(&self, network: Network) {
        self.network.send_replace(network);
    }

    pub(super) fn accepted(&self) -> usize {
        *self.accepted.borrow()
    }
}

async fn carry(mut client: TcpStream, target: String, mut network: watch::Receiver<Network>) {
    let mut broker = TcpStream::connect(target).await.unwrap();
    tokio::select! {
        biased;
        _ = network.wait_for(|&network| network != Network::Up) => {}
        _ = copy_bidirectional(&mut client, &mut broker) => {}
    }
    let outage = *network.borrow();
    if outage == Network::Blocked {
        _ = client.write_all(BLOCKED).await;
    }
    if matches!(outage, Network::Silent | Network::Blocked) {
        _ = network.wait_for(|&network| network == Network::Cut).await;
    }
}
