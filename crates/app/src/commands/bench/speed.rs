//! The commands of `scrubjay bench` that start servers of their own.

use std::{
    env,
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context as _, Result, bail};
use clap::builder::RangedU64ValueParser;
use scrubjay_bench::{Crawl, Hook, Launcher, Neighbours, Scale, Writes};
use scrubjay_core::embedder::Embedder;
use serde::Serialize;
use tempfile::TempDir;

use crate::{input, output, secrets::random_secret};

const EMBEDDED: usize = 2_000;
const QUESTIONS: usize = 500;

#[derive(clap::Args)]
pub(crate) struct ScaleArgs {
    #[command(flatten)]
    store: StoreArgs,
    /// How many questions to time
    #[arg(long, value_name = "N", value_parser = at_least(1), default_value_t = QUESTIONS)]
    questions: usize,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args)]
#[command(mut_arg("seconds", |seconds| seconds.hide(true)))]
pub(crate) struct BackupArgs {
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args)]
#[command(mut_arg("seconds", |seconds| seconds.hide(true)))]
pub(crate) struct PassesArgs {
    /// How many memories one user owns
    #[arg(long, value_name = "N", value_parser = at_least(100))]
    memories: usize,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args)]
struct StoreArgs {
    /// How many memories one user sees
    #[arg(long, value_name = "N", value_parser = at_least(100))]
    memories: usize,
    /// How many of them the model embeds; the rest get synthetic vectors
    #[arg(long, value_name = "N", value_parser = at_least(1), default_value_t = EMBEDDED)]
    embedded: usize,
    /// Make the store in this folder and keep it, or reuse the one there
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct WritesArgs {
    /// How many memories to index
    #[arg(long, value_name = "N", value_parser = at_least(1), default_value_t = 2_000)]
    memories: usize,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args)]
#[command(mut_arg("seconds", |seconds| seconds.hide(true)))]
pub(crate) struct CrawlArgs {
    /// The folder to serve, with an `index.html`
    #[arg(long, value_name = "DIR")]
    site: PathBuf,
    /// A JSON list of `{question, page}` [default: thirty about the Rust book]
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// The most pages to take
    #[arg(long, value_name = "N", value_parser = at_least(1), default_value_t = 1_000)]
    limit: usize,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args)]
#[command(mut_arg("seconds", |seconds| seconds.hide(true)))]
pub(crate) struct HookArgs {
    /// How many memories the project has
    #[arg(long, value_name = "N", value_parser = at_least(1), default_value_t = EMBEDDED)]
    memories: usize,
    /// How many prompts to time
    #[arg(long, value_name = "N", value_parser = at_least(1), default_value_t = 200)]
    prompts: usize,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(clap::Args)]
struct CommonArgs {
    /// How long each rate, and each floor, is measured for
    #[arg(long, value_name = "N", value_parser = at_least(1), default_value_t = 6)]
    seconds: usize,
    /// Where to put temporary stores [default: the system's temporary folder]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn scale(ScaleArgs { store, questions, common }: ScaleArgs) -> Result<()> {
    on_store(store, questions, common, async |scale, store, scratch| {
        scale.run(store, &scratch.join("empty")).await
    })
    .await
}

pub(super) async fn backup(BackupArgs { store, common }: BackupArgs) -> Result<()> {
    on_store(store, 0, common, async |scale, store, scratch| scale.back_up(store, scratch).await)
        .await
}

pub(super) async fn passes(PassesArgs { memories, common }: PassesArgs) -> Result<()> {
    let store = StoreArgs { memories, embedded: EMBEDDED, keep: None };
    on_store(store, QUESTIONS, common, async |scale, store, _| scale.consolidate(store).await).await
}

/// `bench` is given the store's folder and a scratch folder.
async fn on_store<Report: Display + Serialize>(
    StoreArgs { memories, embedded, keep }: StoreArgs,
    questions: usize,
    common: CommonArgs,
    bench: impl AsyncFnOnce(&Scale, &Path, &Path) -> Result<Report> + Send + 'static,
) -> Result<()> {
    on_one_thread(async move || {
        let (scratch, span) = (common.scratch()?, common.span());
        let (launcher, embedder) = (launcher()?, default_embedder().await?);
        let scale = Scale { launcher, embedder, memories, embedded, questions, span, progress };
        let store = keep.unwrap_or_else(|| scratch.path().join("store"));
        super::print(&bench(&scale, &store, scratch.path()).await?, common.json)
    })
    .await
}

pub(super) async fn writes(WritesArgs { memories, common }: WritesArgs) -> Result<()> {
    on_one_thread(async move || {
        let (scratch, span) = (common.scratch()?, common.span());
        let (launcher, embedder) = (launcher()?, default_embedder().await?);
        let writes = Writes { launcher, embedder, memories, span, progress };
        super::print(&writes.run(scratch.path()).await?, common.json)
    })
    .await
}

pub(super) async fn neighbours(WritesArgs { memories, common }: WritesArgs) -> Result<()> {
    on_one_thread(async move || {
        let neighbours =
            Neighbours { launcher: launcher()?, memories, span: common.span(), progress };
        super::print(&neighbours.run(common.scratch()?.path()).await?, common.json)
    })
    .await
}

pub(super) async fn crawl(CrawlArgs { site, questions, limit, common }: CrawlArgs) -> Result<()> {
    let questions = questions.map(|file| input::from_file(&file, file.display())).transpose()?;
    on_one_thread(async move || {
        let (scratch, launcher, embedder) =
            (common.scratch()?, launcher()?, default_embedder().await?);
        let crawl = Crawl { launcher, embedder, site, limit, questions, progress };
        super::print(&crawl.run(scratch.path()).await?, common.json)
    })
    .await
}

pub(super) async fn hook(HookArgs { memories, prompts, common }: HookArgs) -> Result<()> {
    on_one_thread(async move || {
        let scratch = common.scratch()?;
        let hook = Hook { launcher: launcher()?, memories, prompts, progress };
        super::print(&hook.run(scratch.path()).await?, common.json)
    })
    .await
}

impl CommonArgs {
    fn span(&self) -> Duration {
        Duration::from_secs(self.seconds as u64)
    }

    fn scratch(&self) -> Result<TempDir> {
        let parent = self.scratch.clone().unwrap_or_else(env::temp_dir);
        TempDir::with_prefix_in("scrubjay-bench-", parent).context("cannot make a scratch folder")
    }
}

/// The client shares the cores with the server, and on one thread it wakes no other for a call.
/// Ctrl-C drops the benchmark, which ends its server and removes its scratch folder.
async fn on_one_thread(bench: impl AsyncFnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    let run = || {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            tokio::select! {
                outcome = bench() => outcome,
                _ = tokio::signal::ctrl_c() => bail!("interrupted"),
            }
        })
    };
    tokio::task::spawn_blocking(run).await?
}

fn launcher() -> Result<Launcher> {
    let program = env::current_exe().context("cannot find this program's own file")?;
    Ok(Launcher { program, secret: random_secret()? })
}

async fn default_embedder() -> Result<Arc<dyn Embedder>> {
    let embedder = scrubjay_embed::load(&scrubjay_embed::Source::default()).await?;
    embedder.context("there is no default model")
}

fn progress(stage: &str) {
    output::note(stage);
}

fn at_least(least: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least..)
}
