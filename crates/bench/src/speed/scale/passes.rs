//! The consolidator on the generated store: a first run, a later one, and recalls meanwhile.

use std::{cell::Cell, fmt, path::Path, time::Duration};

use anyhow::{Context as _, Result};
use scrubjay_core::time;
use serde::Serialize;
use serde_json::json;
use tokio::time::sleep;

use super::{LARGE_USER, Scale, exact::TOP, fill::Recipe};
use crate::{client::User, latency::Latency, speed::process::Embedding};

const NEW_MEMORIES: usize = 1_000;
const POLL: Duration = Duration::from_millis(500);

#[derive(Serialize)]
pub struct PassesReport {
    store: Recipe,
    idle: Latency,
    full: Run,
    incremental: Run,
}

#[derive(Serialize)]
struct Run {
    seconds: f64,
    merged: u64,
    recall: Latency,
}

impl Scale {
    /// Makes the store in the folder `store`. The runs change it, so it is of no use afterwards.
    pub async fn consolidate(&self, store: &Path) -> Result<PassesReport> {
        let recipe = Recipe::new(self.memories, self.embedded, self.embedder.model()?);
        self.find_or_fill(&recipe, store).await?;
        (self.progress)("Waiting for the server to index the store");
        let server = self.launcher.start(store, Embedding::Default).await?;
        server.first_recall(LARGE_USER, &self.texts().question(0)).await?;
        let (user, asked) = (server.user(LARGE_USER)?, Cell::new(0));
        user.settle().await?;
        let idle = self.recall_until(&user, &asked, || asked.get() >= self.questions).await?;

        (self.progress)("Running the passes over all of it");
        let full = self.time_run(&user, &asked).await?;
        // A merge's survivor is compared again, which is part of the full run's work and not the next's.
        while self.time_run(&user, &asked).await?.merged > 0 {}

        (self.progress)("Adding memories, and running them again");
        let new = |number| json!({"content": self.texts().memory(self.memories * 2 + number).content, "fades": true});
        user.remember(&Vec::from_iter((0..NEW_MEMORIES).map(new))).await?;
        let incremental = self.time_run(&user, &asked).await?;
        server.stop().await?;
        Ok(PassesReport { store: recipe, idle, full, incremental })
    }

    async fn time_run(&self, user: &User<'_>, asked: &Cell<usize>) -> Result<Run> {
        user.settle().await?;
        let has_ended = Cell::new(false);
        let run = async {
            let (mut run, _) = user.post("v1/runs", &json!({"own": true})).await?;
            while run["finished_at"].is_null() {
                sleep(POLL).await;
                run = user
                    .get(&format!("v1/runs/{}", run["id"].as_str().unwrap_or_default()))
                    .await?;
            }
            has_ended.set(true);
            anyhow::Ok(run)
        };
        let (run, recall) =
            tokio::try_join!(run, self.recall_until(user, asked, || has_ended.get()))?;
        let [started, finished] = ["started_at", "finished_at"]
            .map(|name| time::parse(run[name].as_str().unwrap_or_default()));
        let seconds = finished?.duration_since(started?).as_secs_f64();
        Ok(Run { seconds, merged: run["merged"].as_u64().unwrap_or_default(), recall })
    }

    /// A recall that says it is degraded counts too, since a merge gives its owner a backlog.
    async fn recall_until(
        &self,
        user: &User<'_>,
        asked: &Cell<usize>,
        is_done: impl Fn() -> bool,
    ) -> Result<Latency> {
        let mut times = Vec::new();
        while times.is_empty() || !is_done() {
            let query = self.texts().question(asked.replace(asked.get() + 1));
            times.push(user.post("v1/recall", &json!({"query": query, "limit": TOP})).await?.1);
        }
        Latency::of(times).context("there were no recalls")
    }
}

impl fmt::Display for PassesReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { store, idle, full, incremental } = self;
        writeln!(
            out,
            "memories     {}\nidle         recall p95 {:.2} ms",
            store.memories, idle.p95_ms
        )?;
        for (name, Run { seconds, merged, recall }) in
            [("full", full), ("incremental", incremental)]
        {
            let slowdown = recall.p95_ms / idle.p95_ms;
            writeln!(
                out,
                "{name:<13}{seconds:.2} s, {merged} merged; recall p95 {slowdown:.2} times the idle one"
            )?;
        }
        write!(
            out,
            "share        {:.1}% of the full run, for {NEW_MEMORIES} new memories",
            100.0 * incremental.seconds / full.seconds
        )
    }
}
