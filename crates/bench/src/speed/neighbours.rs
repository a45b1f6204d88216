//! How one tenant's recalls and writes fare while another imports as fast as it can.

use std::{
    cell::Cell,
    fmt,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, bail};
use futures::future::try_join_all;
use scrubjay_core::limits;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Launcher, process::Embedding, texts::Texts};
use crate::{client::User, latency::Latency};

const USER: &str = "reader";
/// Each sends its next full batch as soon as the last is acknowledged.
const IMPORTERS: usize = 4;
/// Between the quiet tenant's calls, which are then a sample and no load of their own.
const PAUSE: Duration = Duration::from_millis(10);

/// A benchmark of fairness between tenants.
pub struct Neighbours {
    pub launcher: Launcher,
    /// How many memories the quiet tenant has.
    pub memories: usize,
    /// How long each kind of call is timed for.
    pub span: Duration,
    /// Hears of each stage as it begins.
    pub progress: fn(&str),
}

#[derive(Debug, Serialize)]
pub struct Report {
    idle: Times,
    beside_import: Times,
    recall_p95_over_idle: f64,
    imported_per_second: f64,
}

#[derive(Debug, Serialize)]
struct Times {
    recall: Latency,
    write: Latency,
}

impl Neighbours {
    pub async fn run(&self, scratch: &Path) -> Result<Report> {
        let process = self.launcher.start(&scratch.join("store"), Embedding::Default).await?;
        let (quiet, busy) = (process.user(USER)?, process.user_of("importer", USER)?);
        (self.progress)(&format!("Storing {} memories", self.memories));
        quiet
            .remember(&Vec::from_iter(
                (0..self.memories).map(|number| memory(self.memories, number)),
            ))
            .await?;
        quiet.settle().await?;
        // Its writes are another user's, or the recalls would wait for them.
        let writer = process.user("writer")?;

        (self.progress)("Timing the idle server");
        let idle = self.time(&quiet, &writer, "idle").await?;
        writer.settle().await?;
        (self.progress)("Timing beside an import");
        let (sent, started) = (Cell::new(0), Instant::now());
        let importing = try_join_all((0..IMPORTERS).map(|_| self.import(&busy, &sent)));
        let beside_import = tokio::select! {
            times = self.time(&quiet, &writer, "busy") => times?,
            Err(error) = importing => bail!(error.context("the import failed")),
        };
        let imported = sent.get() - IMPORTERS * limits::BATCH_MEMORIES;
        Ok(Report {
            recall_p95_over_idle: beside_import.recall.p95_ms / idle.recall.p95_ms,
            imported_per_second: imported as f64 / started.elapsed().as_secs_f64(),
            idle,
            beside_import,
        })
    }

    async fn time(&self, reader: &User<'_>, writer: &User<'_>, stage: &str) -> Result<Times> {
        let question = |number| Texts::new(self.memories).question(number);
        let recall =
            self.sample(async |number| Ok(reader.recall(&question(number), 10).await?.took));
        let write = async |number| {
            let note = json!({"content": format!("{} {stage} {number}", question(number))});
            Ok(writer.post("v1/memories", &note).await?.1)
        };
        Ok(Times { recall: recall.await?, write: self.sample(write).await? })
    }

    async fn sample(&self, call: impl AsyncFn(usize) -> Result<Duration>) -> Result<Latency> {
        let (mut times, end) = (Vec::new(), Instant::now() + self.span);
        while Instant::now() < end {
            times.push(call(times.len()).await?);
            tokio::time::sleep(PAUSE).await;
        }
        Latency::of(times).context("no call was timed")
    }

    /// Goes on until it is dropped. Batches are made on another thread, or that would be timed too.
    async fn import(&self, user: &User<'_>, sent: &Cell<usize>) -> Result<()> {
        loop {
            let first = sent.replace(sent.get() + limits::BATCH_MEMORIES);
            let memories = self.memories;
            let batch = move || {
                let numbers = first..first + limits::BATCH_MEMORIES;
                json!({"memories": Value::from_iter(numbers.map(|number| memory(memories, number)))}).to_string()
            };
            user.remember_batch(tokio::task::spawn_blocking(batch).await?).await?;
        }
    }
}

/// The number keeps a text from being taken for a repeat.
fn memory(memories: usize, number: usize) -> Value {
    json!({"content": format!("{} {number}", Texts::new(memories).memory(number % memories).content)})
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "ms               recall p50     p95   write p50     p95")?;
        for (name, Times { recall, write }) in
            [("idle", &self.idle), ("beside an import", &self.beside_import)]
        {
            writeln!(
                out,
                "{name:<17}{:>10.1}{:>8.1}{:>12.1}{:>8.1}",
                recall.p50_ms, recall.p95_ms, write.p50_ms, write.p95_ms
            )?;
        }
        write!(
            out,
            "recall p95 is {:.2} times its idle figure, beside {:.0} memories imported a second",
            self.recall_p95_over_idle, self.imported_per_second,
        )
    }
}
