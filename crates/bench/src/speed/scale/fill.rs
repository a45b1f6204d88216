//! Filling a data folder's database directly, which spares embedding and linking each memory.

use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use scrubjay_core::{
    Digest, Memory, MemoryId, Principal, TenantId,
    embedder::{Embedder, Embedding, Model},
};
use scrubjay_store::{Durability, Store, StoredEmbedding};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::{
    LARGE_USER, SMALL_USER,
    exact::{Neighbours, Scan, TOP},
    vectors::Vectors,
};
use crate::speed::{
    principal,
    texts::{RARITY, Texts},
};

const MEMORIES_PER_TRANSACTION: usize = 5_000;
/// How many of each user's memories have their neighbours found exactly.
const SCANS: usize = 100;

/// What a store is made from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Recipe {
    /// The large user's.
    pub(super) memories: usize,
    pub(super) small_user_memories: usize,
    /// How many of them all have the model's own vectors.
    pub(super) embedded: usize,
    pub(super) synthetic: usize,
    pub(super) model: Model,
}

/// What is known about a filled store. It is saved last, so it also marks the store as whole.
#[derive(Serialize, Deserialize)]
pub(super) struct Filled {
    recipe: Recipe,
    pub(super) large_user: Vec<Neighbours>,
    pub(super) small_user: Vec<Neighbours>,
}

type Batch = (Vec<Memory>, Vec<(MemoryId, StoredEmbedding)>);

impl Recipe {
    pub(super) fn new(memories: usize, embedded: usize, model: Model) -> Self {
        // With fewer, any answer would be the top ten.
        let small_user_memories = (memories / RARITY).max(2 * TOP);
        let all = memories + small_user_memories;
        let embedded = embedded.clamp(1, all);
        Self { memories, small_user_memories, embedded, synthetic: all - embedded, model }
    }

    /// The store that an earlier run left in `folder`, unless the folder is empty.
    pub(super) fn find(&self, folder: &Path) -> Result<Option<Filled>> {
        let name = folder.display();
        if fs::read_dir(folder)?.next().is_none() {
            return Ok(None);
        }
        let saved = fs::read(manifest(folder)).ok();
        let filled: Filled = saved
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .with_context(|| format!("{name} is neither empty nor a benchmark's whole store"))?;
        let Self { memories, embedded, model, .. } = &filled.recipe;
        ensure!(
            filled.recipe == *self,
            "{name} holds another store: {memories} memories, {embedded} embedded by {model}"
        );
        Ok(Some(filled))
    }

    pub(super) async fn fill(&self, folder: &Path, embedder: &dyn Embedder) -> Result<Filled> {
        let vectors = Vectors::embed(embedder, Texts::new(self.memories), self.embedded).await?;
        let (batches, mut made) = mpsc::channel(1);
        let maker = Maker { recipe: self.clone(), vectors, batches };
        let making = tokio::task::spawn_blocking(|| maker.make_all());

        let store = Store::open_sqlite(&folder.join("scrubjay.db"), 1).await?;
        let (texts, mut numbers) = (Texts::new(self.memories), 0..);
        while let Some((memories, embeddings)) = made.recv().await {
            let found = memories
                .iter()
                .zip(&mut numbers)
                .map(|(memory, number)| (memory.id, texts.statements(number)));
            let mut writer = store.write(&TenantId::default(), Durability::Repeatable).await?;
            writer.insert_memories(&Vec::from_iter(&memories)).await?;
            writer.save_embeddings(&embeddings).await?;
            writer.save_statements(&Vec::from_iter(found)).await?;
            _ = writer.commit().await?;
        }
        store.close().await;
        let filled = making.await??;
        fs::write(manifest(folder), serde_json::to_vec(&filled)?)?;
        Ok(filled)
    }
}

fn manifest(folder: &Path) -> PathBuf {
    folder.join("benchmark.json")
}

/// Makes the next batch while the last is written, and scans it on the way.
struct Maker {
    recipe: Recipe,
    vectors: Vectors,
    batches: mpsc::Sender<Batch>,
}

impl Maker {
    fn make_all(self) -> Result<Filled> {
        let Recipe { memories, small_user_memories, .. } = self.recipe;
        let large_user = self.make(&principal(LARGE_USER)?, 0..memories)?;
        let numbers = memories..memories + small_user_memories;
        let small_user = self.make(&principal(SMALL_USER)?, numbers)?;
        Ok(Filled { recipe: self.recipe, large_user, small_user })
    }

    fn make(&self, owner: &Principal, numbers: Range<usize>) -> Result<Vec<Neighbours>> {
        let stride = numbers.len().div_ceil(SCANS);
        let numbered = Vec::from_iter(numbers.map(|number| (number, MemoryId::generate())));
        let scan = |&(number, id)| Scan::new(id, self.vectors.of(number));
        let mut scans: Vec<_> = numbered.iter().step_by(stride).map(scan).collect();
        for numbered in numbered.chunks(MEMORIES_PER_TRANSACTION) {
            let row = |&(number, id)| {
                let (memory, vector) = (self.memory(owner, number, id), self.vectors.of(number));
                Scan::offer(&mut scans, id, &vector);
                let text_digest = Digest::of(memory.body.passage_texts());
                let embedding =
                    Embedding { model: self.recipe.model.clone(), vectors: vec![vector] };
                (memory, (id, StoredEmbedding { text_digest, embedding }))
            };
            let sent = self.batches.blocking_send(numbered.iter().map(row).unzip());
            ensure!(sent.is_ok(), "the store is no longer being written");
        }
        Ok(scans.into_iter().map(Scan::finish).collect())
    }

    fn memory(&self, owner: &Principal, number: usize, id: MemoryId) -> Memory {
        let body = Texts::new(self.recipe.memories).memory(number);
        let (position, now) = (Texts::position(number).unwrap_or(0) as u32, body.occurred_at);
        Memory { position, ..Memory::new(id, owner.tenant.clone(), owner.user.clone(), body, now) }
    }
}
