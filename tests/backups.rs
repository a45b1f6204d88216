//! Backups, restores and exports.

mod damage;
mod engines;
mod export;
mod keeping;
mod restoring;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::{Deployment, Outcome, Service, scrubjay};

/// Someone with access to a data folder, and perhaps to a database server.
struct Operator {
    data: PathBuf,
    settings: Vec<(&'static str, String)>,
}

impl Operator {
    fn at(data: PathBuf) -> Self {
        Self { data, settings: Vec::new() }
    }

    fn of(deployment: &Deployment) -> Self {
        let operator = Self::at(deployment[deployment.first(Service::Consolidator)].data());
        match deployment.is_cluster() {
            true => operator.with("SCRUBJAY_DATABASE_URL", deployment.backends().database_url()),
            false => operator,
        }
    }

    /// With a new data folder that holds the sample backup's memories.
    async fn with_sample() -> (TempDir, Self) {
        let scratch = TempDir::new().unwrap();
        let operator = Self::at(scratch.path().join("data 100%"));
        operator.restore(&sample(), &[]).await.ok();
        (scratch, operator)
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.settings.push((name, value.to_string()));
        self
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = scrubjay(&self.data);
        command.arg("backup").args(arguments).envs(self.settings.clone());
        command
    }

    async fn run(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(arguments), "").await
    }

    async fn create(&self) -> PathBuf {
        self.run(&["create"]).await.ok().trim_end().into()
    }

    async fn restore(&self, backup: &Path, flags: &[&str]) -> Outcome {
        Outcome::of(self.command(&["restore"]).arg(backup).args(flags), "").await
    }

    async fn verify(&self, backup: &Path, flags: &[&str]) -> Outcome {
        Outcome::of(self.command(&["verify"]).arg(backup).args(flags), "").await
    }

    /// All that the database holds now.
    async fn content(&self) -> BTreeMap<String, String> {
        tables(&self.create().await)
    }
}

/// A backup of the first schema version. It is never rewritten, since every release must read it.
fn sample() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/backups/schema-1")
}

/// Each table's file, by the table's name.
fn tables(backup: &Path) -> BTreeMap<String, String> {
    let table = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.strip_suffix(".ndjson")?.to_owned();
        Some((name, fs::read_to_string(path).unwrap()))
    };
    fs::read_dir(backup).unwrap().filter_map(|entry| table(entry.unwrap().path())).collect()
}
