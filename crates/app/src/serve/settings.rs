//! The server's flags, each of which is also an environment variable.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use clap::builder::RangedU64ValueParser;
use jiff::SignedDuration;
use scrubjay_core::UserId;
use scrubjay_embed::{RerankerSource, Source};
use scrubjay_gateway::Profile;
use scrubjay_provider::Provider;
use url::Url;

use super::{
    backups::BackupArgs, crawling::CrawlArgs, language_model::LanguageModelArgs,
    lifecycle::LifecycleArgs, sign_in::SignInArgs,
};
use crate::{connection::parse_url, data_folder::DataArgs, input::Unquoted, profiles::DefaultUser};

/// lapin reports each try at connecting, where the bus reports each outage.
const DEFAULT_LOG: &str = "warn,scrubjay=info,lapin=off";

/// Under its own name, clap would take the `Option` for a flag that may be left out.
type IntervalOrOff = Option<Duration>;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    pub(super) data: DataArgs,
    /// The address to serve on
    #[arg(long, env = "SCRUBJAY_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7411")]
    pub(super) listen: SocketAddr,
    /// Run only these roles [default: all]
    #[arg(long = "role", env = "SCRUBJAY_ROLE", value_name = "ROLE", value_delimiter = ',')]
    #[arg(ignore_case = true)]
    pub(super) roles: Vec<Role>,
    /// Also listen for another system's clients, such as `team=127.0.0.1:8199`
    #[arg(long = "profile", env = "SCRUBJAY_PROFILE", value_name = "NAME=ADDR")]
    #[arg(value_delimiter = ',', value_parser = profile_at)]
    pub(super) profiles: Vec<(&'static Profile, SocketAddr)>,
    #[command(flatten)]
    pub(super) default_user: DefaultUser,
    /// On a profile's loopback listener, let a request with no token act as this user
    #[arg(long, env = "SCRUBJAY_TOKENLESS_USER", value_name = "USER")]
    pub(super) tokenless_user: Option<UserId>,
    /// Treat every caller as the local user; only on a loopback address
    #[arg(long)]
    pub(super) no_auth: bool,
    /// Host names that clients may use besides localhost, or `*` for any
    #[arg(long, env = "SCRUBJAY_ALLOWED_HOSTS", value_name = "NAMES", value_delimiter = ',')]
    pub(super) allowed_hosts: Vec<String>,
    /// A model's name, a folder, the URL of an embeddings API, or `none` for keywords alone
    #[arg(
        long,
        env = "SCRUBJAY_EMBEDDER",
        hide_env_values = true,
        default_value = "all-MiniLM-L6-v2"
    )]
    #[arg(value_parser = Unquoted(str::parse::<Source>))]
    pub(super) embedder: Source,
    /// `openai`, `gemini` or `bedrock` [default: by the embedder's host, else openai]
    #[arg(long, env = "SCRUBJAY_EMBEDDER_PROVIDER", value_name = "NAME")]
    pub(super) embedder_provider: Option<Provider>,
    /// The size that vectors must have [default: the model's own]
    #[arg(long, env = "SCRUBJAY_EMBEDDER_DIMENSIONS", value_name = "N")]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=65_536))]
    pub(super) embedder_dimensions: Option<usize>,
    /// A cross-encoder's name, a folder, or the URL of a rerank API, to reorder the best hits
    #[arg(long, env = "SCRUBJAY_RERANKER", hide_env_values = true, default_value = "none")]
    #[arg(value_parser = Unquoted(str::parse::<RerankerSource>))]
    pub(super) reranker: RerankerSource,
    /// How many database connections may be open
    #[arg(long, env = "SCRUBJAY_DATABASE_CONNECTIONS", value_name = "N", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) database_connections: u32,
    /// How often background work may fail before it waits for a retry by hand
    #[arg(long, env = "SCRUBJAY_WORK_TRIES", value_name = "N", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) work_tries: u32,
    /// The time between writes of which memories recalls have used
    #[arg(long, env = "SCRUBJAY_COUNT_USES_EVERY", value_name = "TIME", default_value = "2s")]
    #[arg(value_parser = interval)]
    pub(super) count_uses_every: Duration,
    /// The time between purges of expired memories
    #[arg(long, env = "SCRUBJAY_CONSOLIDATE_EVERY", value_name = "TIME", default_value = "1m")]
    #[arg(value_parser = interval)]
    pub(super) consolidate_every: Duration,
    /// The time between the runs that promote, archive and merge what fades
    #[arg(long, env = "SCRUBJAY_RESHAPE_EVERY", value_name = "TIME", default_value = "24h")]
    #[arg(value_parser = interval)]
    pub(super) reshape_every: Duration,
    /// The time between dreams for users with new activity, or `off`
    #[arg(long, env = "SCRUBJAY_DREAM_EVERY", value_name = "TIME", default_value = "24h")]
    #[arg(value_parser = interval_or_off)]
    pub(super) dream_every: IntervalOrOff,
    #[command(flatten)]
    pub(super) lifecycle: LifecycleArgs,
    #[command(flatten)]
    pub(super) backups: BackupArgs,
    /// How many calls each role serves at once; more are refused as overloaded
    #[arg(long, env = "SCRUBJAY_MAX_IN_FLIGHT", value_name = "N", default_value_t = 512)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..1_000_000))]
    pub(super) max_in_flight: usize,
    /// What to log, such as `debug` or `warn,scrubjay_search=debug`
    #[arg(long, env = "SCRUBJAY_LOG", value_name = "FILTER", default_value = DEFAULT_LOG)]
    pub(super) log: String,
    /// How to write the log
    #[arg(long, env = "SCRUBJAY_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    #[arg(ignore_case = true)]
    pub(super) log_format: LogFormat,
    #[command(flatten)]
    pub(super) language_model: LanguageModelArgs,
    #[command(flatten)]
    pub(super) crawling: CrawlArgs,
    #[command(flatten)]
    pub(super) activity: super::activity::Args,
    #[command(flatten)]
    pub(super) access: super::access::Args,
    #[command(flatten)]
    pub(super) sign_in: SignInArgs,
    #[command(flatten)]
    pub(super) back_ends: BackEnds,
    #[command(flatten)]
    pub(super) peers: PeerUrls,
    #[command(flatten)]
    pub(super) tls: Tls,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Role {
    Gateway,
    Ingest,
    Search,
    Graph,
    Consolidator,
    Tasks,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

// These stay strings because they hold passwords, and clap quotes a value that it cannot parse.
#[derive(clap::Args)]
#[command(next_help_heading = "Back ends")]
pub(super) struct BackEnds {
    /// `postgres://…` [default: SQLite in the data folder]
    #[arg(long, env = "SCRUBJAY_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub(super) database_url: Option<String>,
    /// The same database as its owner, used only to migrate it
    #[arg(long, env = "SCRUBJAY_MIGRATION_URL", value_name = "URL", hide_env_values = true)]
    pub(super) migration_url: Option<String>,
    /// `amqp://…` or `amqps://…` for RabbitMQ [default: within the process]
    #[arg(long, env = "SCRUBJAY_BUS_URL", value_name = "URL", hide_env_values = true)]
    pub(super) bus_url: Option<String>,
    /// `http://…` or `https://…` for Qdrant's gRPC port [default: in the data folder]
    #[arg(long, env = "SCRUBJAY_INDEX_URL", value_name = "URL", hide_env_values = true)]
    pub(super) index_url: Option<String>,
    /// The Kubernetes Lease that elects the consolidator [default: a lock in the database]
    #[arg(long, env = "SCRUBJAY_LEASE", value_name = "NAME")]
    pub(super) lease: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Roles in other processes")]
pub(super) struct PeerUrls {
    /// Where ingest's replicas are; every address of each name is used
    #[arg(long, env = "SCRUBJAY_INGEST_URL", value_name = "URLS", value_delimiter = ',')]
    #[arg(value_parser = Unquoted(parse_url))]
    ingest_url: Vec<Url>,
    /// The same for search
    #[arg(long, env = "SCRUBJAY_SEARCH_URL", value_name = "URLS", value_delimiter = ',')]
    #[arg(value_parser = Unquoted(parse_url))]
    search_url: Vec<Url>,
    /// The same for graph
    #[arg(long, env = "SCRUBJAY_GRAPH_URL", value_name = "URLS", value_delimiter = ',')]
    #[arg(value_parser = Unquoted(parse_url))]
    graph_url: Vec<Url>,
    /// The same for the consolidator
    #[arg(long, env = "SCRUBJAY_CONSOLIDATOR_URL", value_name = "URLS", value_delimiter = ',')]
    #[arg(value_parser = Unquoted(parse_url))]
    consolidator_url: Vec<Url>,
    /// The same for tasks
    #[arg(long, env = "SCRUBJAY_TASKS_URL", value_name = "URLS", value_delimiter = ',')]
    #[arg(value_parser = Unquoted(parse_url))]
    tasks_url: Vec<Url>,
}

impl PeerUrls {
    pub(super) fn of(&self, role: Role) -> &[Url] {
        match role {
            Role::Gateway => &[],
            Role::Ingest => &self.ingest_url,
            Role::Search => &self.search_url,
            Role::Graph => &self.graph_url,
            Role::Consolidator => &self.consolidator_url,
            Role::Tasks => &self.tasks_url,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "TLS")]
pub(super) struct Tls {
    /// Serve TLS with this certificate chain, in PEM
    #[arg(long, env = "SCRUBJAY_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub(super) tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, env = "SCRUBJAY_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub(super) tls_key: Option<PathBuf>,
    /// Trust only this authority for other roles' certificates [default: the system's]
    #[arg(long, env = "SCRUBJAY_TLS_CA", value_name = "FILE")]
    pub(super) tls_ca: Option<PathBuf>,
}

fn profile_at(text: &str) -> Result<(&'static Profile, SocketAddr), String> {
    const FORM: &str = "write it like team=127.0.0.1:8199";
    let (name, address) = text.split_once('=').ok_or(FORM)?;
    let profile = Profile::named(name).map_err(|error| error.message)?;
    Ok((profile, address.trim().parse().map_err(|_| FORM)?))
}

/// Templates leave a variable blank to mean that it is not set.
pub(super) fn given(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !value.is_empty())
}

pub(super) fn interval(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<SignedDuration>().ok().filter(SignedDuration::is_positive);
    duration.map(SignedDuration::unsigned_abs).ok_or("expected a time such as `30s`, `5m` or `1h`")
}

fn interval_or_off(text: &str) -> Result<IntervalOrOff, &'static str> {
    if text.trim().eq_ignore_ascii_case("off") {
        return Ok(None);
    }
    interval(text).map(Some).map_err(|_| "expected a time such as `12h`, or `off`")
}
