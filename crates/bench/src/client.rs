//! The few REST calls that benchmarks make.

use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use reqwest::{Method, RequestBuilder, StatusCode, Url, header::CONTENT_TYPE};
use scrubjay_core::{Error, ErrorKind, MemoryId, Principal, limits, time, token::Signer};
use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};

const CALL_TIMEOUT: Duration = Duration::from_secs(150);
/// Longer than any run, so that a user's token is signed once.
const TOKEN_LIFETIME: Duration = Duration::from_hours(12);
const STATUS_POLL: Duration = Duration::from_millis(50);
/// Counting a long backlog is work too, so the pause is this many times what the last count took.
const PAUSE_PER_COUNT: u32 = 10;
/// How long background work may go without finishing anything.
const STALL: Duration = Duration::from_mins(5);

/// A server, over connections that are kept alive.
pub struct Server {
    http: reqwest::Client,
    url: Url,
    signer: Signer,
}

impl Server {
    pub fn new(url: Url, signer: Signer) -> Result<Self> {
        // A proxy would be timed along with the server.
        let http = reqwest::Client::builder().no_proxy().timeout(CALL_TIMEOUT).build()?;
        Ok(Self { http, url, signer })
    }

    pub(crate) fn user(&self, principal: Principal) -> User<'_> {
        let token = self.signer.issue(&principal, Some(time::now() + TOKEN_LIFETIME));
        User { server: self, principal, token }
    }
}

/// The server as one user reaches it.
pub(crate) struct User<'a> {
    server: &'a Server,
    principal: Principal,
    token: String,
}

/// What a recall found.
pub(crate) struct Answer {
    /// Best first.
    pub(crate) ids: Vec<MemoryId>,
    pub(crate) low_confidence: bool,
    /// How long the server took to deliver it.
    pub(crate) took: Duration,
}

#[derive(Deserialize)]
struct Stored {
    id: MemoryId,
}

#[derive(Deserialize)]
struct Batch {
    memories: Vec<Stored>,
}

#[derive(Deserialize)]
struct Recalled {
    hits: Vec<Hit>,
    #[serde(default)]
    low_confidence: bool,
    degraded: bool,
    degraded_reasons: Vec<String>,
}

#[derive(Deserialize)]
struct Similar {
    hits: Vec<Hit>,
}

#[derive(Deserialize)]
struct Hit {
    memory: Stored,
}

#[derive(Deserialize)]
struct Status {
    pending: u32,
    failed: u32,
    failures: Value,
    embedder: EmbedderStatus,
}

#[derive(Deserialize)]
struct EmbedderStatus {
    model: String,
    detail: String,
}

impl User<'_> {
    /// Stores `memories` in batches, and returns their ids in order.
    pub(crate) async fn remember(&self, memories: &[impl Serialize]) -> Result<Vec<MemoryId>> {
        let mut ids = Vec::with_capacity(memories.len());
        for batch in memories.chunks(limits::BATCH_MEMORIES) {
            let request = self.request(Method::POST, "v1/memories/batch")?;
            let (stored, _) = send::<Batch>(request.json(&json!({ "memories": batch }))).await?;
            ids.extend(stored.memories.into_iter().map(|memory| memory.id));
        }
        Ok(ids)
    }

    /// Stores the memory that `json` describes.
    pub(crate) async fn remember_one(&self, json: String) -> Result<()> {
        let request = self.request(Method::POST, "v1/memories")?;
        send::<IgnoredAny>(request.header(CONTENT_TYPE, "application/json").body(json)).await?;
        Ok(())
    }

    /// Stores the batch that `json` describes. The reply is not parsed, which would hold up the thread.
    pub(crate) async fn remember_batch(&self, json: String) -> Result<()> {
        let request = self.request(Method::POST, "v1/memories/batch")?;
        let response = request.header(CONTENT_TYPE, "application/json").body(json).send().await?;
        let (status, body) = (response.status(), response.bytes().await?);
        ensure!(status.is_success(), refusal(status, &body));
        Ok(())
    }

    /// Waits for the user's background work, and returns the name of the server's model.
    pub(crate) async fn settle(&self) -> Result<String> {
        let (mut fewest, mut progressed) = (u32::MAX, Instant::now());
        loop {
            let (status, took) = send(self.request(Method::GET, "v1/status")?).await?;
            let Status { pending, failed, failures, embedder } = status;
            ensure!(failed == 0, "the server failed on {failed} memories: {}", failures[0]);
            if pending == 0 {
                return Ok(embedder.model);
            }
            if pending < fewest {
                (fewest, progressed) = (pending, Instant::now());
            }
            ensure!(
                progressed.elapsed() < STALL,
                "{pending} memories stay pending. {}",
                embedder.detail
            );
            tokio::time::sleep(STATUS_POLL.max(took * PAUSE_PER_COUNT)).await;
        }
    }

    /// Waits until the server has embedded this many memories since it started.
    pub(crate) async fn await_embedded(&self, count: usize) -> Result<()> {
        let is_counter = |line: &&str| {
            ["scrubjay_work_total{", "\"embed\"", "\"done\""].iter().all(|part| line.contains(part))
        };
        let started = Instant::now();
        loop {
            let metrics = self.request(Method::GET, "metrics")?.send().await?.text().await?;
            let done = metrics
                .lines()
                .find(is_counter)
                .and_then(|line| line.rsplit(' ').next()?.parse().ok());
            if done >= Some(count) {
                return Ok(());
            }
            ensure!(done.is_some() || started.elapsed() < STALL, "the server embeds nothing");
            tokio::time::sleep(2 * STATUS_POLL).await;
        }
    }

    pub(crate) async fn recall(&self, query: &str, limit: usize) -> Result<Answer> {
        self.recall_with(&json!({ "query": query, "limit": limit })).await
    }

    pub(crate) async fn recall_with(&self, body: &Value) -> Result<Answer> {
        let (found, took) =
            send::<Recalled>(self.request(Method::POST, "v1/recall")?.json(body)).await?;
        ensure!(!found.degraded, "a recall was degraded: {}", found.degraded_reasons.join(", "));
        let ids = found.hits.into_iter().map(|hit| hit.memory.id).collect();
        Ok(Answer { ids, low_confidence: found.low_confidence, took })
    }

    /// The memories whose vectors are closest to that of `id`, closest first.
    pub(crate) async fn similar(&self, id: MemoryId, limit: usize) -> Result<Vec<MemoryId>> {
        // With this many the index searches as deeply as for a recall, and takes the same chances.
        const AS_FOR_A_RECALL: usize = 40;
        let path = format!("v1/memories/{id}/similar?limit={AS_FOR_A_RECALL}");
        let (found, _) = send::<Similar>(self.request(Method::GET, &path)?).await?;
        Ok(found.hits.into_iter().map(|hit| hit.memory.id).take(limit).collect())
    }

    pub(crate) async fn get(&self, path: &str) -> Result<Value> {
        Ok(send(self.request(Method::GET, path)?).await?.0)
    }

    /// The reply, and how long it took.
    pub(crate) async fn post(&self, path: &str, body: &Value) -> Result<(Value, Duration)> {
        send(self.request(Method::POST, path)?.json(body)).await
    }

    pub(crate) async fn erase_all(&self) -> Result<()> {
        let request = self.request(Method::POST, "v1/memories/forget")?;
        let erased =
            send::<IgnoredAny>(request.json(&json!({ "all": true, "confirm": true }))).await;
        let Principal { user, tenant, .. } = &self.principal;
        erased.map(drop).with_context(|| format!("cannot erase user {user} of tenant {tenant}"))
    }

    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        let Server { http, url, .. } = self.server;
        Ok(http.request(method, url.join(path)?).bearer_auth(&self.token))
    }
}

/// Times a call from its first byte out to its last byte in.
async fn send<Reply: DeserializeOwned>(request: RequestBuilder) -> Result<(Reply, Duration)> {
    let lost = |error| Error::unavailable(format_args!("{:#}", anyhow::Error::from(error)));
    let started = Instant::now();
    let response = request.send().await.map_err(lost)?;
    let status = response.status();
    let body = response.bytes().await.map_err(lost)?;
    let took = started.elapsed();
    ensure!(status.is_success(), refusal(status, &body));
    Ok((serde_json::from_slice(&body).context("the server's reply is not Scrubjay's")?, took))
}

fn refusal(status: StatusCode, body: &[u8]) -> Error {
    let kind = match status {
        StatusCode::BAD_REQUEST => ErrorKind::InvalidArgument,
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => ErrorKind::Unauthenticated,
        StatusCode::SERVICE_UNAVAILABLE => ErrorKind::Unavailable,
        _ => ErrorKind::Internal,
    };
    let problem: Value = serde_json::from_slice(body).unwrap_or_default();
    let detail = problem["detail"].as_str().unwrap_or("it gave no reason");
    Error::new(kind, format_args!("the server answered {status}: {detail}"))
}
