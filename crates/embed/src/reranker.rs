//! The reranker that a source names.

use std::sync::Arc;

use async_trait::async_trait;
use scrubjay_core::{Result, reranker::Reranker};

use crate::{
    RerankerSource, Source, download,
    local::LocalReranker,
    remote::{Account, RemoteReranker},
    supervisor::{Role, Supervised},
};

/// Loads the reranker now, or says why it cannot be had.
pub async fn load_reranker(source: &RerankerSource) -> Result<Option<Arc<dyn Reranker>>> {
    <dyn Reranker>::load(source).await
}

/// A reranker that may be unavailable for a time, and never stops trying. Scoring no passages
/// costs nothing, and tells whether it is ready.
pub async fn start_reranker(source: RerankerSource) -> Option<Arc<dyn Reranker>> {
    Some(Arc::new(Supervised::<dyn Reranker>::start(source).await?))
}

impl Role for dyn Reranker {
    const NAME: &str = "reranker";
    const MEANWHILE: &str = "recall keeps its own order";

    type Recipe = RerankerSource;

    async fn load(RerankerSource(source): &RerankerSource) -> Result<Option<Arc<Self>>> {
        let reranker: Arc<Self> = match source {
            Source::None => return Ok(None),
            Source::Published(model) => {
                Arc::new(LocalReranker::open(&download::fetch(model).await?).await?)
            }
            Source::Folder(folder) => Arc::new(LocalReranker::open(folder).await?),
            Source::Url(url) => {
                let account = Account::from_env("SCRUBJAY_RERANKER_MODEL", "SCRUBJAY_RERANKER_KEY");
                Arc::new(RemoteReranker::new(url, account)?)
            }
        };
        reranker.probe().await?;
        Ok(Some(reranker))
    }

    /// A plain answer and a plain miss, which also show whether a server's scores are logits.
    async fn probe(&self) -> Result<()> {
        let passages = ["Jays bury acorns.", "The invoice is overdue."].map(String::from);
        self.score("What do jays bury?", passages.into()).await.map(drop)
    }
}

#[async_trait]
impl Reranker for Supervised<dyn Reranker> {
    async fn score(&self, query: &str, passages: Vec<String>) -> Result<Vec<f32>> {
        self.observe(self.current()?.score(query, passages).await)
    }
}

/// Brings a logit to between 0 and 1.
pub(crate) fn sigmoid(logit: f32) -> f32 {
    (1.0 + (-logit).exp()).recip()
}
