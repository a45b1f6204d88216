//! Which server a client command talks to, and as whom.

use std::{
    env, io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use anyhow::{Result, ensure};
use http::{HeaderValue, header::AUTHORIZATION};
use scrubjay_core::{Error, ErrorKind, Principal, time, token::Signer};
use scrubjay_runtime::{Clients, Credential, Services, Transport};
use tonic::transport::{Channel, Endpoint};
use tower::ServiceExt as _;
use url::{Host, Url};

use crate::{
    data_folder::{DataArgs, DataFolder},
    input,
};

pub(crate) const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 7411);
/// How long a server may take from claiming its folder to listening.
pub(crate) const START_PATIENCE: Duration = Duration::from_secs(60);
pub(crate) const START_POLL: Duration = Duration::from_millis(25);

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SELF_SIGNED_LIFETIME: Duration = Duration::from_secs(120);

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Server")]
pub(crate) struct ServerArgs {
    /// The server [default: the data folder's, or else http://127.0.0.1:7411]
    #[arg(long, env = "SCRUBJAY_URL", value_parser = input::Unquoted(parse_url))]
    pub(crate) url: Option<Url>,
    #[command(flatten)]
    pub(crate) data: DataArgs,
}

impl ServerArgs {
    pub(crate) async fn locate(&self) -> Result<Url> {
        if let Some(url) = &self.url {
            return Ok(url.clone());
        }
        let folder = self.data.folder()?;
        let address = tokio::time::timeout(START_PATIENCE, address_once_started(&folder)).await;
        let stuck = || format!("the server of {} is not listening yet", folder.path().display());
        let address = address.map_err(|_| Error::unavailable(stuck()))?;
        Ok(format!("http://{}", address.unwrap_or(DEFAULT_ADDRESS)).parse()?)
    }

    /// Whether the server is on this machine, and so may see tokens signed with its secret.
    pub(crate) fn is_local(&self) -> bool {
        self.url.as_ref().and_then(Url::host).is_none_or(|host| match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(ip) => ip.is_loopback(),
            Host::Ipv6(ip) => ip.is_loopback(),
        })
    }

    /// Connects to the server, or explains why that cannot be done.
    pub(crate) async fn dial(&self, url: &Url) -> Result<Channel> {
        endpoint(url)?.connect().await.map_err(|error| {
            let error = anyhow::Error::from(error);
            let (origin, cause) = (url.origin().ascii_serialization(), error.root_cause());
            let refused = cause
                .downcast_ref::<io::Error>()
                .is_some_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused);
            Error::unavailable(if refused && self.is_local() {
                format!("no server is running: start one with `scrubjay serve` (tried {origin})")
            } else {
                format!("cannot reach {origin}: {cause}")
            })
            .into()
        })
    }
}

async fn address_once_started(folder: &DataFolder) -> Option<SocketAddr> {
    while folder.is_locked() {
        if let Some(address) = folder.server_address() {
            return Some(address);
        }
        tokio::time::sleep(START_POLL).await;
    }
    None
}

pub(crate) fn parse_url(text: &str) -> Result<Url, &'static str> {
    let url = input::http_url(text).ok_or("write it like http://127.0.0.1:7411")?;
    let bare = url.path() == "/" && url.query().is_none() && url.username().is_empty();
    bare.then_some(url).ok_or("give only the scheme, host and port")
}

pub(crate) fn endpoint(url: &Url) -> Result<Endpoint> {
    // Unlike the other constructors, `new` turns TLS on for https.
    Ok(Endpoint::new(url.to_string())?.connect_timeout(CONNECT_TIMEOUT))
}

#[derive(clap::Args)]
pub(crate) struct ClientArgs {
    #[command(flatten)]
    pub(crate) server: ServerArgs,
    /// Who you are [default: the local user, signed with the data folder's secret]
    #[arg(long, env = "SCRUBJAY_TOKEN", hide_env_values = true, help_heading = "Server")]
    token: Option<String>,
}

impl ClientArgs {
    /// Takes what the user gave Claude Code's plugin. An option that they left out arrives blank.
    pub(crate) fn with_plugin_options(mut self) -> Result<Self> {
        let option = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        if let Some(url) = option("CLAUDE_PLUGIN_OPTION_URL") {
            let refuse = |advice| input::invalid(format!("the plugin's URL is invalid: {advice}"));
            self.server.url = Some(parse_url(&url).map_err(refuse)?);
        }
        self.token = option("CLAUDE_PLUGIN_OPTION_TOKEN").or(self.token);
        Ok(self)
    }

    pub(crate) async fn connect(&self) -> Result<Clients> {
        let identity = self.identity()?;
        Ok(identity.on(self.server.dial(&self.server.locate().await?).await?))
    }

    pub(crate) fn token(&self) -> Result<Option<&str>> {
        let Some(token) = &self.token else { return Ok(None) };
        let token = token.trim_start_matches('\u{feff}').trim();
        ensure!(!token.is_empty(), input::invalid("the token is empty"));
        Ok(Some(token))
    }

    pub(crate) fn identity(&self) -> Result<Identity> {
        if let Some(token) = self.token()? {
            return Ok(Identity::Given(Credential::bearer(token)?));
        }
        let advice =
            "a server on another machine needs a token: pass --token or set SCRUBJAY_TOKEN";
        ensure!(self.server.is_local(), Error::new(ErrorKind::Unauthenticated, advice));
        Ok(Identity::Local(Signer::new(&self.server.data.secret()?)?))
    }
}

#[derive(Clone)]
pub(crate) enum Identity {
    Given(Credential),
    /// The local user, with a fresh token for each call: none outlives its use or expires in it.
    Local(Signer),
}

impl Identity {
    pub(crate) fn on(&self, channel: Channel) -> Clients {
        let services = Services::behind(channel);
        match self {
            Self::Given(credential) => services.with(credential.clone()),
            Self::Local(signer) => Services {
                ingest: self_signed(services.ingest, signer.clone()),
                search: self_signed(services.search, signer.clone()),
                graph: self_signed(services.graph, signer.clone()),
                consolidator: self_signed(services.consolidator, signer.clone()),
                tasks: self_signed(services.tasks, signer.clone()),
            }
            .with(Credential::None),
        }
    }
}

fn self_signed(transport: Transport, signer: Signer) -> Transport {
    Transport::new(transport.map_request(move |mut request: http::Request<_>| {
        let token = signer.issue(&Principal::local(), Some(time::now() + SELF_SIGNED_LIFETIME));
        let mut header =
            HeaderValue::try_from(format!("Bearer {token}")).expect("a token is plain ASCII");
        header.set_sensitive(true);
        request.headers_mut().insert(AUTHORIZATION, header);
        request
    }))
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::{ClientArgs, parse_url};

    #[derive(Parser)]
    struct Probe {
        #[command(flatten)]
        client: ClientArgs,
    }

    #[test]
    fn the_local_users_token_stays_on_this_machine() {
        let mut client = Probe::parse_from(["probe", "--url", "https://memory.example"]).client;
        client.token = None;
        assert!(client.identity().is_err_and(|error| error.to_string().contains("needs a token")));
    }

    #[test]
    fn only_loopback_counts_as_this_machine() {
        let is_local = |url| Probe::parse_from(["probe", "--url", url]).client.server.is_local();
        for url in ["http://127.0.0.1:1", "http://[::1]:1", "https://LOCALHOST"] {
            assert!(is_local(url), "{url}");
        }
        for url in ["http://192.0.2.1", "http://localhost.example", "http://127.0.0.1.example"] {
            assert!(!is_local(url), "{url}");
        }
    }

    #[test]
    fn a_url_is_a_scheme_a_host_and_a_port() {
        for url in ["", "localhost:7411", "ftp://a.example", "http://a.example/mcp", "http://u@a"] {
            assert!(parse_url(url).is_err(), "{url}");
        }
    }
}
