//! Loads corpora into a server, asks their questions, and erases them again.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, anyhow, ensure};
use scrubjay_core::{MemoryId, Principal, Role, embedder::Embedder};

use crate::{
    Corpus, Question, Report, Server,
    baselines::Baselines,
    client::{Answer, User},
    latency::Latency,
    marks::Marks,
    resident::Resident,
    scoring::{DEPTH, Quality},
};

/// A benchmark of what recall finds, and how fast.
pub struct Retrieval {
    pub server: Server,
    /// The server's process, if it is on this machine.
    pub server_pid: Option<u32>,
    /// Whether the corpora's users share a tenant.
    pub one_tenant: bool,
    /// The model whose bare time to embed a question is the floor under a recall's.
    pub floor: Option<Arc<dyn Embedder>>,
    /// Whether to score BM25 alone too, and the floor's vectors alone.
    pub baselines: bool,
    /// Hears of each stage as it begins.
    pub progress: fn(&str),
}

/// What the questions asked so far have shown.
#[derive(Default)]
struct Tally<'a> {
    rankings: Vec<(&'a Question, Vec<usize>)>,
    marks: Vec<(&'a Question, bool)>,
    recalls: Vec<Duration>,
    floors: Vec<Duration>,
}

impl Retrieval {
    /// What was loaded is erased even after a failure, or when `interrupted` ends the run early.
    pub async fn run(
        &self,
        corpora: &[Corpus],
        interrupted: impl Future<Output = ()>,
    ) -> Result<Report> {
        let users = self.fresh_users(corpora.len())?;
        let report = tokio::select! {
            report = self.measure(corpora, &users) => report,
            () = interrupted => Err(anyhow!("interrupted")),
        };
        (self.progress)("Erasing what was loaded");
        for user in &users {
            if let Err(error) = user.erase_all().await {
                (self.progress)(&format!("warning: {error:#}"));
            }
        }
        report
    }

    fn fresh_users(&self, count: usize) -> Result<Vec<User<'_>>> {
        let run = MemoryId::generate();
        let user = |number| {
            let tenant = format!("bench-{run}-{}", if self.one_tenant { 1 } else { number });
            let (tenant, user) = (tenant.parse()?, format!("user-{number}").parse()?);
            Ok(self.server.user(Principal::new(tenant, user, Role::Writer)))
        };
        (1..=count).map(user).collect()
    }

    async fn measure(&self, corpora: &[Corpus], users: &[User<'_>]) -> Result<Report> {
        let turns = corpora.iter().map(|corpus| corpus.records.len()).sum();
        (self.progress)(&format!("Loading {turns} memories"));
        let started = Instant::now();
        let mut positions = Vec::new();
        for (corpus, user) in corpora.iter().zip(users) {
            let ids = user.remember(&corpus.records).await?;
            let by_id: HashMap<_, _> = ids.into_iter().zip(0..).collect();
            ensure!(by_id.len() == corpus.records.len(), "the server merged some memories");
            positions.push(by_id);
        }
        let stored_seconds = started.elapsed().as_secs_f64();

        (self.progress)("Waiting for the server to index them");
        let mut model = String::new();
        for user in users {
            model = user.settle().await?;
        }
        let indexed_seconds = started.elapsed().as_secs_f64();

        (self.progress)("Asking the questions");
        let mut tally = Tally::default();
        for ((corpus, user), positions) in corpora.iter().zip(users).zip(&positions) {
            for question in &corpus.questions {
                self.ask(user, question, positions, &mut tally).await?;
            }
        }
        let resident = self.server_pid.and_then(Resident::of);

        let baselines = if self.baselines {
            (self.progress)("Scoring the baselines");
            Some(Baselines::of(corpora, self.floor.as_deref()).await?)
        } else {
            None
        };
        let recall = Latency::of(tally.recalls).context("there are no questions")?;
        let floor = Latency::of(tally.floors);
        Ok(Report {
            conversations: corpora.len(),
            turns,
            model,
            quality: Quality::of(tally.rankings),
            baselines,
            marked: Marks::of(&tally.marks),
            stored_seconds,
            indexed_seconds,
            recall,
            floor,
            p50_over_floor: floor.map(|floor| recall.p50_ms / floor.p50_ms),
            resident,
        })
    }

    async fn ask<'a>(
        &self,
        user: &User<'_>,
        question: &'a Question,
        positions: &HashMap<MemoryId, usize>,
        tally: &mut Tally<'a>,
    ) -> Result<()> {
        // Taking turns with the recalls, the floor meets the same load on the machine.
        if let Some(embedder) = &self.floor {
            let started = Instant::now();
            embedder.embed_query(&question.text).await?;
            tally.floors.push(started.elapsed());
        }
        let Answer { ids, low_confidence, took } = user.recall(&question.text, DEPTH).await?;
        tally.recalls.push(took);
        let ranking: Option<Vec<_>> = ids.iter().map(|id| positions.get(id).copied()).collect();
        let ranking = ranking.context("a recall returned a memory that its user never stored")?;
        tally.rankings.push((question, ranking));
        tally.marks.push((question, low_confidence || ids.is_empty()));
        Ok(())
    }
}
