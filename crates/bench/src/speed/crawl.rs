//! What crawling a site adds to embedding it, and whether recall then finds the right pages.

mod site;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, ensure};
use scrubjay_core::{Body, embedder::Embedder, time};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    Launcher,
    process::{Embedding, Process},
};
use crate::client::User;

const USER: &str = "reader";
const FLAGS: [&str; 4] = ["--crawl-allow", "127.0.0.1", "--crawl-delay", "0"];
const TOP: usize = 5;
const POLL: Duration = Duration::from_millis(50);

/// A benchmark of crawling.
pub struct Crawl {
    pub launcher: Launcher,
    /// The server's default model.
    pub embedder: Arc<dyn Embedder>,
    /// A folder with an `index.html`.
    pub site: PathBuf,
    /// The most pages to take.
    pub limit: usize,
    /// A JSON list of `{question, page}`; those about the Rust book unless given.
    pub questions: Option<String>,
    /// Hears of each stage as it begins.
    pub progress: fn(&str),
}

#[derive(Deserialize)]
struct Question {
    question: String,
    /// Its path within the site.
    page: String,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pages: usize,
    unread_pages: usize,
    chunks: usize,
    passages: usize,
    crawled_seconds: f64,
    embedded_seconds: f64,
    floor_seconds: f64,
    /// What the server took beyond the floor, as a share of it.
    overhead: f64,
    resident_at_quarter_mb: Option<f64>,
    resident_at_end_mb: Option<f64>,
    questions: usize,
    missed: Vec<String>,
}

#[derive(Deserialize)]
struct Job {
    id: String,
    state: String,
    reason: String,
    done: usize,
    stored: usize,
    rejected: usize,
}

#[derive(Deserialize)]
struct Listed {
    memories: Vec<Chunk>,
    next_page_token: String,
}

#[derive(Deserialize)]
struct Chunk {
    title: String,
    content: String,
}

impl Crawl {
    /// Keeps its store in the empty folder `scratch`.
    pub async fn run(&self, scratch: &Path) -> Result<Report> {
        let questions =
            self.questions.as_deref().unwrap_or(include_str!("../../data/book/questions.json"));
        let questions: Vec<Question> = serde_json::from_str(questions).context("the questions")?;
        let url = site::serve(&self.site).await?;
        let process = self.launcher.start_with(scratch, Embedding::Default, &FLAGS).await?;
        process.first_recall(USER, "ready").await?;

        (self.progress)("Crawling and embedding");
        let (user, started) = (process.user(USER)?, Instant::now());
        let request = json!({"url": url, "crawl": true, "limit": self.limit});
        let (mut learned, _) = user.post("v1/knowledge/site/learn", &request).await?;
        let (job, samples) =
            follow(&process, &user, Job::deserialize(learned["job"].take())?).await?;
        let crawled = started.elapsed();
        user.await_embedded(job.stored).await?;
        let embedded = started.elapsed();
        user.settle().await?;

        (self.progress)("Asking");
        let (missed, passages) = (missed(&user, &url, &questions).await?, passages(&user).await?);
        process.stop().await?;

        (self.progress)("Embedding the same passages with the bare model");
        let (count, started) = (passages.len(), Instant::now());
        self.embedder.embed_passages(passages).await?;
        let floor = started.elapsed();
        let resident_at =
            |pages| samples.iter().find(|sample| sample.0 >= pages).map(|sample| sample.1);
        Ok(Report {
            pages: job.done - job.rejected,
            unread_pages: job.rejected,
            chunks: job.stored,
            passages: count,
            crawled_seconds: crawled.as_secs_f64(),
            embedded_seconds: embedded.as_secs_f64(),
            floor_seconds: floor.as_secs_f64(),
            overhead: embedded.div_duration_f64(floor) - 1.0,
            resident_at_quarter_mb: resident_at(job.done.div_ceil(4)),
            resident_at_end_mb: resident_at(job.done),
            questions: questions.len(),
            missed,
        })
    }
}

/// Waits for the job, and notes the server's megabytes against the pages done.
async fn follow(
    process: &Process,
    user: &User<'_>,
    mut job: Job,
) -> Result<(Job, Vec<(usize, f64)>)> {
    let mut samples = Vec::new();
    loop {
        samples.extend(process.resident().map(|resident| (job.done, resident.now_mb)));
        ensure!(job.state != "failed", "the crawl failed: {}", job.reason);
        if matches!(job.state.as_str(), "completed" | "partial") {
            return Ok((job, samples));
        }
        tokio::time::sleep(POLL).await;
        job = Job::deserialize(user.get(&format!("v1/jobs/{}", job.id)).await?)?;
    }
}

/// The questions whose page is that of none of the best chunks.
async fn missed(user: &User<'_>, site: &str, questions: &[Question]) -> Result<Vec<String>> {
    let mut missed = Vec::new();
    for Question { question, page } in questions {
        let (found, _) = user.post("v1/recall", &json!({"query": question, "limit": TOP})).await?;
        let (hits, wanted) =
            (found["hits"].as_array().context("no hits")?, format!("{site}{page}"));
        if !hits.iter().any(|hit| hit["memory"]["source"]["uri"] == wanted) {
            missed.push(question.clone());
        }
    }
    Ok(missed)
}

async fn passages(user: &User<'_>) -> Result<Vec<String>> {
    let (mut passages, mut token) = (Vec::new(), String::new());
    loop {
        let page = Listed::deserialize(
            user.get(&format!("v1/memories?page_size=1000&page_token={token}")).await?,
        )?;
        for Chunk { title, content } in page.memories {
            passages.extend(Body { title, ..Body::new(content, time::now()) }.passage_texts());
        }
        token = page.next_page_token;
        if token.is_empty() {
            return Ok(passages);
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pages, unread_pages, chunks, passages, questions, missed, .. } = self;
        writeln!(
            out,
            "pages     {pages} in {:.1} s, and {unread_pages} unread",
            self.crawled_seconds
        )?;
        writeln!(out, "chunks    {chunks}, in {passages} passages")?;
        writeln!(
            out,
            "embedded  after {:.1} s, {:+.1}% on the bare embedder's {:.1} s",
            self.embedded_seconds,
            self.overhead * 100.0,
            self.floor_seconds,
        )?;
        if let Some((quarter, end)) = self.resident_at_quarter_mb.zip(self.resident_at_end_mb) {
            writeln!(
                out,
                "memory    {quarter:.0} MB at a quarter of the crawl, {end:.0} MB at its end"
            )?;
        }
        write!(out, "answers   {} of {questions} in the top {TOP}", questions - missed.len())?;
        missed.iter().try_for_each(|question| write!(out, "\n  missed: {question}"))
    }
}
