//! The second step: giving memories their vectors.

use async_trait::async_trait;
use futures::future::join_all;
use scrubjay_core::{
    Digest, Error, MemoryId, Result, TenantId, Vector,
    bus::Step,
    embedder::{self, Embedder},
    time,
};
use scrubjay_runtime::{Failures, Handler, blocking};
use scrubjay_store::{Durability, StoredEmbedding, Work};

use super::entry::current_embedding;
use crate::Search;

pub(super) struct Embedding(pub(super) Search);

#[async_trait]
impl Handler for Embedding {
    const STEP: Step = Step::Embed;
    const NEXT: Option<Step> = Some(Step::Graph);

    fn batch_size(&self) -> usize {
        // With no model there is nothing to do but pass the work on.
        if self.0.embedder.is_some() { 32 } else { 256 }
    }

    fn is_ready(&self) -> bool {
        self.0.embedder_is_ready()
    }

    async fn handle(&self, tenant: &TenantId, work: &[&Work]) -> Result<Failures> {
        let Search { store, embedder, .. } = &self.0;
        let mut failures = Failures::new();
        let Some(embedder) = embedder else { return Ok(failures) };
        let model = embedder.model()?;
        let ids: Vec<MemoryId> = work.iter().map(|work| work.memory_id).collect();
        let sources = store.read(tenant).await?.index_sources(&ids, time::now()).await?;
        let wanted = model.clone();
        let (unembedded, texts): (Vec<_>, Vec<_>) = blocking(move || {
            let lacks =
                |source: &&_| current_embedding(source).is_none_or(|each| each.model != wanted);
            let memories = sources.iter().filter(lacks).map(|source| &source.memory);
            memories.map(|memory| (memory.id, memory.body.passage_texts())).unzip()
        })
        .await?;
        let outcomes = embed_each(embedder.as_ref(), &texts).await;
        if embedder.model().is_ok_and(|current| current != model) {
            return Err(Error::unavailable("the embedder's model has changed"));
        }
        let mut embeddings = Vec::new();
        for ((id, texts), outcome) in unembedded.into_iter().zip(texts).zip(outcomes) {
            match outcome {
                Ok(vectors) => {
                    let embedding = embedder::Embedding { model: model.clone(), vectors };
                    embeddings
                        .push((id, StoredEmbedding { text_digest: Digest::of(texts), embedding }));
                }
                Err(error) => _ = failures.insert(id, error),
            }
        }
        let mut writer = store.write(tenant, Durability::Repeatable).await?;
        writer.save_embeddings(&embeddings).await?;
        _ = writer.commit().await?;
        let embedded = work.iter().copied().filter(|work| !failures.contains_key(&work.memory_id));
        self.0.index_work(tenant, embedded.collect()).await?;
        Ok(failures)
    }
}

/// Embeds all the memories at once or, if that fails, each alone, so that one cannot sink the rest.
async fn embed_each(embedder: &dyn Embedder, memories: &[Vec<String>]) -> Vec<Result<Vec<Vector>>> {
    match embedder.embed_passages(memories.concat()).await {
        Ok(vectors) => {
            let mut vectors = vectors.into_iter();
            memories.iter().map(|texts| Ok(vectors.by_ref().take(texts.len()).collect())).collect()
        }
        Err(error) if memories.len() == 1 => vec![Err(error)],
        Err(_) => {
            join_all(memories.iter().map(|texts| embedder.embed_passages(texts.clone()))).await
        }
    }
}
