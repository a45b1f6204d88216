//! The server that `scrubjay mcp` starts for a data folder, and shares with every other client.

use std::{
    env, fs,
    net::{SocketAddr, TcpListener},
    path::PathBuf,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context as _, Result};
use hyper_util::rt::TokioIo;
use scrubjay_core::Error;
use scrubjay_proto::v1::GetStatusRequest;
use tokio::{
    net::TcpStream,
    process::{Child, Command},
    time::{sleep, timeout},
};
use tonic::transport::{Channel, Endpoint};

use crate::{
    connection::{DEFAULT_ADDRESS, Identity, START_PATIENCE, START_POLL},
    data_folder::DataFolder,
};

const LISTEN_VARIABLE: &str = "SCRUBJAY_LISTEN";
const LOG: &str = "server.log";
const START_LOCK: &str = "start.lock";
/// Another program can take the port between our look at it and the server's bind.
const STARTS: u32 = 2;
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);
#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

pub(crate) struct LocalServer {
    folder: DataFolder,
    identity: Identity,
    /// Found early, because an upgrade can replace the file under a long-lived client.
    program: PathBuf,
}

impl LocalServer {
    /// A channel that finds or starts the server now, and again whenever the connection is lost.
    pub(crate) async fn attach(folder: DataFolder, identity: Identity) -> Result<Channel> {
        let program = env::current_exe().context("cannot find this program's own file")?;
        let server = Arc::new(Self { folder, identity, program });
        let connector = tower::service_fn(move |_| {
            let server = Arc::clone(&server);
            async move { server.connect().await.map(TokioIo::new) }
        });
        // The connector chooses the address. This only names the host in requests.
        let endpoint = Endpoint::from_static("http://localhost");
        let channel = endpoint.connect_with_connector(connector).await;
        Ok(channel.map_err(|error| Error::unavailable(anyhow::Error::from(error).root_cause()))?)
    }

    async fn connect(&self) -> Result<TcpStream, Error> {
        let late = || format!("the local server did not come up: see {}", self.log().display());
        let found = timeout(START_PATIENCE, self.find_or_start()).await.with_context(late);
        found.flatten().map_err(|error| Error::unavailable(format_args!("{error:#}")))
    }

    async fn find_or_start(&self) -> Result<TcpStream> {
        // Clients take turns, so that those launched together start one server between them.
        let turn = self.folder.open(START_LOCK)?;
        let _turn = tokio::task::spawn_blocking(move || turn.lock().map(|()| turn)).await??;

        let (mut child, mut starts) = (None::<Child>, 0);
        loop {
            if let Some(address) = self.folder.server_address()
                && let Ok(stream) = dial(address).await
            {
                return Ok(stream);
            }
            let exit = child.as_mut().map(Child::try_wait).transpose()?;
            let starting = exit == Some(None) || self.folder.is_locked();
            if !starting {
                match exit.flatten() {
                    Some(status) if starts == STARTS => return Err(self.failure(status)),
                    _ if self.default_port_serves_us().await => return dial(DEFAULT_ADDRESS).await,
                    _ => (child, starts) = (Some(self.spawn()?), starts + 1),
                }
            }
            sleep(START_POLL).await;
        }
    }

    /// Whether the other commands would reach a server without the folder, as in a container.
    async fn default_port_serves_us(&self) -> bool {
        if env::var_os(LISTEN_VARIABLE).is_some() || default_port_is_free() {
            return false;
        }
        let probe = async {
            let channel = Endpoint::new(format!("http://{DEFAULT_ADDRESS}")).ok()?.connect_lazy();
            self.identity.on(channel).search().get_status(GetStatusRequest {}).await.ok()
        };
        matches!(timeout(PROBE_TIMEOUT, probe).await, Ok(Some(_)))
    }

    fn spawn(&self) -> Result<Child> {
        let log = self.folder.open(LOG)?;
        let mut command = Command::new(&self.program);
        command.arg("serve").arg("--data").arg(self.folder.path());
        if env::var_os(LISTEN_VARIABLE).is_none() && !default_port_is_free() {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        // Hosts stop a client by signalling its process group, and the server must outlive that.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
        command.spawn().with_context(|| format!("cannot run {}", self.program.display()))
    }

    fn failure(&self, status: ExitStatus) -> anyhow::Error {
        let log = fs::read_to_string(self.log()).unwrap_or_default();
        let last_words = log.lines().rfind(|line| line.starts_with("error")).unwrap_or_default();
        let cause = last_words.strip_prefix("error").unwrap_or_default();
        anyhow::anyhow!("the local server stopped ({status}){cause}; see {}", self.log().display())
    }

    fn log(&self) -> PathBuf {
        self.folder.path().join(LOG)
    }
}

fn default_port_is_free() -> bool {
    TcpListener::bind(DEFAULT_ADDRESS).is_ok()
}

async fn dial(address: SocketAddr) -> Result<TcpStream> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}
