//! A reranking API in Cohere's form, as Jina, vLLM and llama.cpp also serve it.

use std::{
    ops::RangeInclusive,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use async_trait::async_trait;
use scrubjay_core::{Result, reranker::Reranker};
use scrubjay_provider::Provider;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Account, Endpoint, with_route};
use crate::reranker::sigmoid;

/// A recall would rather keep its own order than wait longer.
const TIMEOUT: Duration = Duration::from_secs(2);
/// From 0 to 1, with room for a server's rounding.
const PROBABILITIES: RangeInclusive<f32> = -0.01..=1.01;

pub(crate) struct RemoteReranker {
    endpoint: Endpoint,
    model: Option<String>,
    /// No reply says whether its scores are logits, and a few logits may all lie between 0 and 1.
    /// So one score outside that range settles it for all later replies too.
    gives_logits: AtomicBool,
}

#[derive(Deserialize)]
struct Reply {
    results: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: usize,
    relevance_score: f32,
}

impl RemoteReranker {
    pub(crate) fn new(base: &Url, account: Account) -> Result<Self> {
        let url = with_route(base, "/rerank");
        Ok(Self {
            endpoint: Endpoint::new("reranker", Provider::OpenAi, url, account.key)?,
            model: account.model,
            gives_logits: AtomicBool::new(false),
        })
    }

    /// The server's own score for each passage, in order.
    async fn request(&self, query: &str, passages: &[String]) -> Result<Vec<f32>> {
        let count = passages.len();
        let mut body = json!({ "query": query, "documents": passages, "top_n": count });
        // A server with one model needs no name, and may refuse a guess.
        if let Some(model) = &self.model {
            body["model"] = model.as_str().into();
        }
        let Reply { mut results } = self.endpoint.post(&body, TIMEOUT, "scores").await?;
        results.sort_by_key(|item| item.index);
        let scored =
            results.iter().map(|item| item.relevance_score.is_finite().then_some(item.index));
        if !scored.eq((0..count).map(Some)) {
            let cause = format!("did not give one score for each of {count} passages");
            return Err(self.endpoint.refused(cause));
        }
        Ok(results.iter().map(|item| item.relevance_score).collect())
    }
}

#[async_trait]
impl Reranker for RemoteReranker {
    async fn score(&self, query: &str, passages: Vec<String>) -> Result<Vec<f32>> {
        // Servers refuse an empty list.
        if passages.is_empty() {
            return Ok(Vec::new());
        }
        let scores = self.request(query, &passages).await?;
        if !scores.iter().all(|score| PROBABILITIES.contains(score)) {
            self.gives_logits.store(true, Relaxed);
        }
        let logits = self.gives_logits.load(Relaxed);
        let to_unit = |score: f32| if logits { sigmoid(score) } else { score.clamp(0.0, 1.0) };
        Ok(scores.into_iter().map(to_unit).collect())
    }
}
