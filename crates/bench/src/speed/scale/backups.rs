//! A backup of the generated store and its restore: their time, their memory, and what is embedded again.

use std::{
    fmt, fs,
    path::Path,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde::Serialize;
use tokio::{process::Command, time::sleep};

use super::{LARGE_USER, SMALL_USER, Scale, fill::Recipe};
use crate::{resident::Resident, speed::process::Embedding};

const POLL: Duration = Duration::from_millis(2);

#[derive(Serialize)]
pub struct BackupReport {
    store: Recipe,
    create: Cost,
    restore: Cost,
    /// What the first server on the restored store put in its index.
    indexed: u64,
    /// How many memories that server took to the embedding step.
    embedded_again: u64,
}

/// Each command is a process of its own, so all of its memory is extra to the server's.
#[derive(Serialize)]
struct Cost {
    seconds: f64,
    peak_mb: Option<f64>,
}

impl Scale {
    /// Makes the store in the folder `store`, or reuses the one there. `scratch` takes its copies.
    pub async fn back_up(&self, store: &Path, scratch: &Path) -> Result<BackupReport> {
        let recipe = Recipe::new(self.memories, self.embedded, self.embedder.model()?);
        self.find_or_fill(&recipe, store).await?;
        (self.progress)("Waiting for the server to index the store");
        self.prepare(store).await?;

        (self.progress)("Backing up while the server runs");
        let server = self.launcher.start(store, Embedding::Default).await?;
        let mut command = self.launcher.program();
        command.args(["backup", "create", "--name", "backup", "--data"]).arg(store);
        let create = Cost::of(command.arg("--backups").arg(scratch)).await?;
        server.stop().await?;

        (self.progress)("Restoring");
        let (restored, mut command) = (scratch.join("restored"), self.launcher.program());
        command.args(["backup", "restore"]).arg(scratch.join("backup"));
        let restore = Cost::of(command.arg("--target").arg(&restored)).await?;

        (self.progress)("Waiting for a server to index the restored store");
        let server = self.launcher.start(&restored, Embedding::Default).await?;
        for user in [LARGE_USER, SMALL_USER] {
            server.user(user)?.settle().await?;
        }
        let metrics = metrics_of(&restored).await?;
        server.stop().await?;
        let (indexed, embedded_again) = (work(&metrics, "index"), work(&metrics, "embed"));
        ensure!(indexed > 0, "the server's metrics count no work, so they prove nothing");
        Ok(BackupReport { store: recipe, create, restore, indexed, embedded_again })
    }
}

impl Cost {
    async fn of(command: &mut Command) -> Result<Self> {
        let (started, mut peak_mb) = (Instant::now(), None);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?;
        loop {
            if let Some(status) = child.try_wait()? {
                ensure!(status.success(), "the command failed ({status})");
                return Ok(Self { seconds: started.elapsed().as_secs_f64(), peak_mb });
            }
            peak_mb = child.id().and_then(Resident::of).map(|size| size.peak_mb).or(peak_mb);
            sleep(POLL).await;
        }
    }
}

async fn metrics_of(folder: &Path) -> Result<String> {
    let url = format!("{}/metrics", fs::read_to_string(folder.join("address"))?.trim());
    let reply = reqwest::Client::builder().no_proxy().build()?.get(url).send().await?;
    Ok(reply.error_for_status()?.text().await?)
}

fn work(metrics: &str, step: &str) -> u64 {
    let label = format!("step=\"{step}\"");
    let lines = metrics.lines().filter(|line| line.starts_with("scrubjay_work_total"));
    let counts =
        lines.filter(|line| line.contains(&label)).filter_map(|line| line.rsplit(' ').next());
    counts.flat_map(str::parse::<u64>).sum()
}

impl fmt::Display for BackupReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            formatter,
            "memories        {}",
            self.store.memories + self.store.small_user_memories
        )?;
        for (name, Cost { seconds, peak_mb }) in
            [("create", &self.create), ("restore", &self.restore)]
        {
            let peak = peak_mb.map(|peak| format!(", {peak:.0} MB at most")).unwrap_or_default();
            writeln!(formatter, "{name:<16}{seconds:.2} s{peak}")?;
        }
        write!(
            formatter,
            "indexed again   {}\nembedded again  {}",
            self.indexed, self.embedded_again
        )
    }
}
