//! What search needs from an embedding model.

use std::fmt;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Result, Vector};

#[async_trait]
pub trait Embedder: Send + Sync {
    /// The model in use, or why there is none just now.
    fn model(&self) -> Result<Model>;

    /// Embeds a query. It never waits behind [`Self::embed_passages`].
    async fn embed_query(&self, query: &str) -> Result<Vector>;

    /// Embeds stored text, one vector for each passage.
    async fn embed_passages(&self, passages: Vec<String>) -> Result<Vec<Vector>>;
}

/// Names a vector space. Vectors of different models are never compared.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub dimensions: usize,
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({} dimensions)", self.name, self.dimensions)
    }
}

/// The vectors of one memory's passages, in order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    pub model: Model,
    pub vectors: Vec<Vector>,
}

impl Embedding {
    /// A passage's vector. One that does not fit the model counts as none.
    pub fn vector(&self, passage: usize) -> Option<&Vector> {
        self.vectors.get(passage).filter(|each| each.components().len() == self.model.dimensions)
    }
}
