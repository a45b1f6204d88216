//! Recall on a large generated store: its time, rate and exactness, and the server's restart and size.

mod backups;
mod exact;
mod fill;
mod passes;
mod recalls;
mod report;
mod vectors;

use std::{fs, path::Path, sync::Arc, time::Duration};

use anyhow::{Context as _, Result, ensure};
use scrubjay_core::embedder::Embedder;

use self::{
    exact::{Neighbours, TOP},
    fill::{Filled, Recipe},
    recalls::Recalls,
    report::{Agreement, Report, Residents, Restart},
};
use super::{Launcher, process::Embedding, texts::Texts};
use crate::{client::User, resident::Resident};

const LARGE_USER: &str = "large";
const SMALL_USER: &str = "small";
const RESTARTS: usize = 3;

/// A benchmark of recall with many memories.
pub struct Scale {
    pub launcher: Launcher,
    /// The server's default model.
    pub embedder: Arc<dyn Embedder>,
    /// How many memories the large user sees.
    pub memories: usize,
    /// How many get the model's own vectors.
    pub embedded: usize,
    /// How many questions are timed.
    pub questions: usize,
    /// How long a rate is measured for.
    pub span: Duration,
    /// Hears of each stage as it begins.
    pub progress: fn(&str),
}

impl Scale {
    /// Makes the store in the folder `store`, or reuses the one there. `empty` is an empty folder.
    pub async fn run(&self, store: &Path, empty: &Path) -> Result<Report> {
        let recipe = Recipe::new(self.memories, self.embedded, self.embedder.model()?);
        let filled = self.find_or_fill(&recipe, store).await?;
        (self.progress)("Waiting for the server to index the store");
        let indexed = self.prepare(store).await?;

        (self.progress)("Restarting");
        self.prepare(empty).await?;
        let (empty_ms, idle) = self.restart(empty).await?;
        let (loaded_ms, _) = self.restart(store).await?;

        (self.progress)("Comparing with the exact scan");
        let process = self.launcher.start(store, Embedding::Default).await?;
        process.first_recall(LARGE_USER, &self.texts().question(0)).await?;
        let (large, small) = (process.user(LARGE_USER)?, process.user(SMALL_USER)?);
        let exact_top_ten = Agreement {
            large_user: agreement(&large, &filled.large_user).await?,
            small_user: agreement(&small, &filled.small_user).await?,
        };

        (self.progress)("Timing recalls");
        let mut recalls = Recalls::new(self.embedder.as_ref(), self.texts());
        let report = Report {
            store: recipe,
            timings: recalls.timings(&large, &small, self.questions).await?,
            exploring: recalls.explore(&large, self.questions).await?,
            exact_top_ten,
            recalls: recalls.rate(&large, self.span).await?,
            restart: Restart { loaded_ms, empty_ms, over_empty: loaded_ms / empty_ms },
            resident: Residents { idle, indexed, loaded: process.resident() },
        };
        process.stop().await?;
        Ok(report)
    }

    fn texts(&self) -> Texts {
        Texts::new(self.memories)
    }

    async fn find_or_fill(&self, recipe: &Recipe, folder: &Path) -> Result<Filled> {
        fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        if let Some(filled) = recipe.find(folder)? {
            return Ok(filled);
        }
        let Recipe { embedded, memories, .. } = recipe;
        (self.progress)(&format!("Embedding {embedded} texts and storing {memories} memories"));
        recipe.fill(folder, self.embedder.as_ref()).await
    }

    /// Runs a server until it has nothing left to do, so that later starts are true restarts.
    async fn prepare(&self, folder: &Path) -> Result<Option<Resident>> {
        let process = self.launcher.start(folder, Embedding::Default).await?;
        for user in [LARGE_USER, SMALL_USER] {
            process.user(user)?.settle().await?;
        }
        let resident = process.resident();
        process.stop().await.map(|()| resident)
    }

    /// The median milliseconds to the first recall, and the server's size after it.
    async fn restart(&self, folder: &Path) -> Result<(f64, Option<Resident>)> {
        let mut runs = Vec::new();
        for number in 0..RESTARTS {
            let process = self.launcher.start(folder, Embedding::Default).await?;
            let took = process.first_recall(LARGE_USER, &self.texts().question(number)).await?;
            runs.push((took, process.resident()));
            process.stop().await?;
        }
        runs.sort_by_key(|&(took, _)| took);
        let (took, resident) = runs[RESTARTS / 2];
        Ok((took.as_secs_f64() * 1e3, resident))
    }
}

/// The mean share of each memory's true neighbours that the server finds.
async fn agreement(user: &User<'_>, truths: &[Neighbours]) -> Result<f64> {
    let mut sum = 0.0;
    for truth in truths {
        let found = user.similar(truth.of, TOP).await?;
        ensure!(!found.is_empty(), "the server does not use the stored vectors: make a new store");
        sum += truth.share_in(&found);
    }
    Ok(sum / truths.len() as f64)
}
