//! `scrubjay bench`.

mod speed;

use std::{fmt::Display, path::PathBuf};

use anyhow::{Context as _, Result};
use scrubjay_bench::{Corpus, Retrieval, Server, locomo, projects, updates};
use scrubjay_core::{Error, ErrorKind, token::Signer};
use serde::Serialize;
use url::Url;

use crate::{
    connection::ServerArgs,
    input,
    output::{self, Format},
    secrets::configured_secret,
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Load LoCoMo's conversations, ask its questions, and score and time the recalls
    Locomo(LocomoArgs),
    /// Score recall on the built-in set of software projects, beside BM25 and vectors alone
    Projects(ProjectsArgs),
    /// Score how updates are told from look-alikes, on the built-in pairs
    Updates(UpdatesArgs),
    /// Generate a large store, and measure recall's speed, restarts and memory on it
    Scale(speed::ScaleArgs),
    /// Measure a backup and a restore of that same store
    Backup(speed::BackupArgs),
    /// Measure the consolidator's runs on such a store
    Passes(speed::PassesArgs),
    /// Measure durable writes against bare SQLite, and indexing against the bare embedder
    Writes(speed::WritesArgs),
    /// Measure one tenant's recalls and writes while another imports flat out
    Neighbours(speed::WritesArgs),
    /// Crawl a folder of HTML, time that against the bare embedder, and score recall on it
    Crawl(speed::CrawlArgs),
    /// Time the prompt hook against a `recall` process and a bare recall call
    Hook(speed::HookArgs),
}

#[derive(clap::Args)]
pub(crate) struct LocomoArgs {
    /// A file in the layout of LoCoMo's `locomo10.json`
    file: PathBuf,
    /// Put every conversation's user in the same tenant
    #[arg(long)]
    one_tenant: bool,
    #[command(flatten)]
    retrieval: RetrievalArgs,
}

#[derive(clap::Args)]
pub(crate) struct ProjectsArgs {
    /// Ask only the questions of this split
    #[arg(long, value_name = "tune|test")]
    split: Option<projects::Split>,
    #[command(flatten)]
    retrieval: RetrievalArgs,
}

#[derive(clap::Args)]
pub(crate) struct UpdatesArgs {
    /// Which pairs to store
    #[arg(long, value_name = "tuning|held-out", default_value = "held-out")]
    split: updates::Split,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(clap::Args)]
struct RetrievalArgs {
    /// The model whose bare time is the floor; name the server's, or `none` to skip it
    #[arg(long, env = "SCRUBJAY_EMBEDDER", hide_env_values = true)]
    embedder: Option<scrubjay_embed::Source>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: ServerArgs,
}

pub(crate) async fn run(command: Command) -> Result<()> {
    match command {
        Command::Locomo(args) => run_locomo(args).await,
        Command::Projects(args) => run_projects(args).await,
        Command::Updates(args) => run_updates(args).await,
        Command::Scale(args) => speed::scale(args).await,
        Command::Passes(args) => speed::passes(args).await,
        Command::Backup(args) => speed::backup(args).await,
        Command::Neighbours(args) => speed::neighbours(args).await,
        Command::Crawl(args) => speed::crawl(args).await,
        Command::Hook(args) => speed::hook(args).await,
        Command::Writes(args) => speed::writes(args).await,
    }
}

async fn run_locomo(args: LocomoArgs) -> Result<()> {
    let name = args.file.display();
    let text = input::from_file(&args.file, &name)?;
    let corpora = locomo::read(&text).with_context(|| name.to_string())?;
    let retrieval = Retrieval { one_tenant: args.one_tenant, ..args.retrieval.connect().await? };
    args.retrieval.report(&retrieval, &corpora).await
}

async fn run_projects(args: ProjectsArgs) -> Result<()> {
    let corpus = projects::corpus(args.split)?;
    let retrieval = Retrieval { baselines: true, ..args.retrieval.connect().await? };
    args.retrieval.report(&retrieval, &[corpus]).await
}

async fn run_updates(UpdatesArgs { split, format, server }: UpdatesArgs) -> Result<()> {
    let server = Server::new(server.locate().await?, signer(&server)?)?;
    print(&updates::run(&server, split).await?, format.json)
}

fn print(report: &(impl Serialize + Display), json: bool) -> Result<()> {
    if json { output::json(&serde_json::to_string(report)?) } else { output::text(report) }
}

impl RetrievalArgs {
    async fn connect(&self) -> Result<Retrieval> {
        let signer = signer(&self.server)?;
        let url = self.server.locate().await?;
        // Say that there is no server before spending time on a model.
        self.server.dial(&url).await?;
        Ok(Retrieval {
            server_pid: local_pid(&self.server, &url),
            server: Server::new(url, signer)?,
            one_tenant: false,
            floor: scrubjay_embed::load(&self.embedder.clone().unwrap_or_default()).await?,
            baselines: false,
            progress: |step| output::note(step),
        })
    }

    async fn report(&self, retrieval: &Retrieval, corpora: &[Corpus]) -> Result<()> {
        let interrupted = async { drop(tokio::signal::ctrl_c().await) };
        print(&retrieval.run(corpora, interrupted).await?, self.json)
    }
}

fn signer(server: &ServerArgs) -> Result<Signer> {
    let secret = if server.is_local() {
        server.data.secret()?
    } else {
        let advice = "to measure a server on another machine, set SCRUBJAY_SECRET to its secret";
        configured_secret()?.ok_or(Error::new(ErrorKind::Unauthenticated, advice))?
    };
    Ok(Signer::new(&secret)?)
}

/// The server's process, if `url` is the data folder's own server.
fn local_pid(server: &ServerArgs, url: &Url) -> Option<u32> {
    let folder = server.data.folder().ok()?;
    let same_port = url.port_or_known_default()? == folder.server_address()?.port();
    folder.server_pid().filter(|_| server.is_local() && same_port)
}
