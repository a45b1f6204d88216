//! The embedder that a source names.

use std::sync::Arc;

use async_trait::async_trait;
use scrubjay_core::{
    Error, Result, Vector,
    embedder::{Embedder, Model},
};
use scrubjay_provider::Provider;

use crate::{
    Probes, Source,
    local::LocalEmbedder,
    remote::{Account, RemoteEmbedder},
    supervisor::{Role, Supervised},
};

/// The reason of an error that only other settings can cure.
const MISCONFIGURED: &str = "embedder_misconfigured";

#[derive(Default)]
pub struct Options {
    /// Told from the URL unless given.
    pub provider: Option<Provider>,
    /// The size that vectors must have. A provider that offers several is asked for it.
    pub dimensions: Option<usize>,
    /// Without them, a URL's model is known by its name and size alone.
    pub probes: Option<Arc<dyn Probes>>,
}

pub(crate) struct Recipe {
    source: Source,
    options: Options,
}

impl AsRef<Source> for Recipe {
    fn as_ref(&self) -> &Source {
        &self.source
    }
}

/// Loads the embedder now, or says why it cannot be had.
pub async fn load(source: &Source) -> Result<Option<Arc<dyn Embedder>>> {
    <dyn Embedder>::load(&Recipe { source: source.clone(), options: Options::default() }).await
}

/// An embedder that may be unavailable for a time, and never stops trying. Only settings that the
/// first try shows to be wrong are an error.
pub async fn start(source: Source, options: Options) -> Result<Option<Arc<dyn Embedder>>> {
    let Some(embedder) = Supervised::<dyn Embedder>::start(Recipe { source, options }).await else {
        return Ok(None);
    };
    match embedder.current() {
        Err(error) if error.reason == MISCONFIGURED => Err(Error::invalid(error)),
        _ => Ok(Some(Arc::new(embedder))),
    }
}

pub(crate) fn misconfigured(error: Error) -> Error {
    error.because(MISCONFIGURED)
}

impl Role for dyn Embedder {
    const NAME: &str = "embedder";
    const MEANWHILE: &str = "recall uses keywords alone, and will catch up";

    type Recipe = Recipe;

    async fn load(Recipe { source, options }: &Recipe) -> Result<Option<Arc<Self>>> {
        let embedder: Arc<Self> = match source {
            Source::None => return Ok(None),
            Source::Published(model) => Arc::new(LocalEmbedder::fetch(model).await?),
            Source::Folder(folder) => Arc::new(LocalEmbedder::open(folder).await?),
            Source::Url(url) => {
                let account = Account::from_env("SCRUBJAY_EMBEDDER_MODEL", "SCRUBJAY_EMBEDDER_KEY");
                Arc::new(RemoteEmbedder::connect(url, account, options).await?)
            }
        };
        let given = embedder.model()?.dimensions;
        match options.dimensions {
            Some(wanted) if wanted != given => Err(misconfigured(Error::invalid(format!(
                "the embedder gives {given} dimensions, but SCRUBJAY_EMBEDDER_DIMENSIONS is {wanted}"
            )))),
            _ => Ok(Some(embedder)),
        }
    }

    async fn probe(&self) -> Result<()> {
        self.embed_query("probe").await.map(drop)
    }

    fn space(&self) -> Option<Model> {
        self.model().ok()
    }
}

#[async_trait]
impl Embedder for Supervised<dyn Embedder> {
    fn model(&self) -> Result<Model> {
        self.current()?.model()
    }

    async fn embed_query(&self, query: &str) -> Result<Vector> {
        self.observe(self.current()?.embed_query(query).await)
    }

    async fn embed_passages(&self, passages: Vec<String>) -> Result<Vec<Vector>> {
        self.observe(self.current()?.embed_passages(passages).await)
    }
}
