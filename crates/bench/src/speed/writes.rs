//! How fast writes become durable, and how fast they are indexed.

mod bare_sqlite;

use std::{
    fmt,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::{Body, embedder::Embedder};
use serde::Serialize;
use serde_json::json;

use super::{
    Launcher,
    process::{Embedding, Process},
    rate::{CLIENTS, Done, Rate},
    texts::Texts,
};

const USER: &str = "writer";
/// Single writes take turns among this many texts, so that making them costs the floor little.
const TEXTS: usize = 10_000;

/// A benchmark of writing.
pub struct Writes {
    pub launcher: Launcher,
    /// The server's default model.
    pub embedder: Arc<dyn Embedder>,
    /// How many memories are indexed.
    pub memories: usize,
    /// How long single writes go on.
    pub span: Duration,
    /// Hears of each stage as it begins.
    pub progress: fn(&str),
}

#[derive(Debug, Serialize)]
pub struct Report {
    no_embedder: Durable,
    default_embedder: Durable,
    indexed_memories: usize,
    indexing: Rate,
    /// The share of the indexing time that was left when the last memory had been embedded.
    graph_lag: f64,
}

#[derive(Debug, Serialize)]
struct Durable {
    #[serde(flatten)]
    rate: Rate,
    floor_writes_per_commit: f64,
}

impl Writes {
    /// Writes under the empty folder `scratch`, whose disk is the one measured.
    pub async fn run(&self, scratch: &Path) -> Result<Report> {
        (self.progress)("Writing with no embedder");
        let no_embedder = self.durable(&scratch.join("keywords"), Embedding::Off).await?;
        (self.progress)("Writing with the default embedder");
        let default_embedder = self.durable(&scratch.join("vectors"), Embedding::Default).await?;
        (self.progress)(&format!("Indexing {} memories", self.memories));
        let (indexing, graph_lag) = self.indexing(&scratch.join("indexing")).await?;
        Ok(Report {
            no_embedder,
            default_embedder,
            indexed_memories: self.memories,
            indexing,
            graph_lag,
        })
    }

    async fn durable(&self, folder: &Path, embedding: Embedding) -> Result<Durable> {
        let texts = Vec::from_iter(bodies(TEXTS).map(|body| body.content));
        // The number keeps a text from being taken for a repeat.
        let request = |number: usize| {
            json!({ "content": format!("{} {number}", texts[number % TEXTS]) }).to_string()
        };
        let file = folder.with_extension("db");
        let (floor, commits) = bare_sqlite::write(&file, self.span, request).await?;

        let process = self.start(folder, embedding).await?;
        let user = process.user(USER)?;
        let write = async |number| user.remember_one(request(number)).await;
        let writes = Done::by_clients(self.span, write).await?;
        process.stop().await?;
        let floor_writes_per_commit = floor.count as f64 / commits as f64;
        Ok(Durable { rate: Rate::of(writes, floor), floor_writes_per_commit })
    }

    async fn indexing(&self, folder: &Path) -> Result<(Rate, f64)> {
        let passages = bodies(self.memories).flat_map(|body| body.passage_texts()).collect();
        let started = Instant::now();
        self.embedder.embed_passages(passages).await?;
        let floor = Done { count: self.memories, took: started.elapsed() };

        let request = |Body { kind, content, speaker, thread, occurred_at, tags, .. }| {
            json!({
                "kind": kind, "content": content, "speaker": speaker, "thread": thread,
                "occurred_at": occurred_at, "tags": tags,
            })
        };
        let requests = Vec::from_iter(bodies(self.memories).map(request));
        let process = self.start(folder, Embedding::Default).await?;
        let (user, started) = (process.user(USER)?, Instant::now());
        let stored = user.remember(&requests).await?.into_iter().unique().count();
        user.await_embedded(stored).await?;
        let embedded = started.elapsed();
        user.settle().await?;
        let indexed = Done { count: self.memories, took: started.elapsed() };
        let lag = 1.0 - embedded.div_duration_f64(indexed.took);
        process.stop().await?;
        Ok((Rate::of(indexed, floor), lag))
    }

    /// Returns once the server's model, if it has one, is loaded.
    async fn start(&self, folder: &Path, embedding: Embedding) -> Result<Process> {
        let process = self.launcher.start(folder, embedding).await?;
        if let Embedding::Default = embedding {
            process.first_recall(USER, &Texts::commonest_word()).await?;
        }
        Ok(process)
    }
}

fn bodies(count: usize) -> impl Iterator<Item = Body> {
    (0..count).map(move |number| Texts::new(count).memory(number))
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "durable writes from {CLIENTS} clients, against bare SQLite")?;
        for (name, durable) in
            [("no embedder", &self.no_embedder), ("default embedder", &self.default_embedder)]
        {
            let Durable { rate, floor_writes_per_commit: group } = durable;
            writeln!(out, "  {name:<18}{rate} at {group:.1} a commit")?;
        }
        writeln!(out, "indexing, against the bare embedder")?;
        writeln!(out, "  {:<18}{}", format!("{} memories", self.indexed_memories), self.indexing)?;
        write!(
            out,
            "  {:<18}{:.1}% of the time, after the last embedding",
            "graph work",
            self.graph_lag * 100.0
        )
    }
}
