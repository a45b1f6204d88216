//! Keeping a model alive: loading it in the background, and noticing when it stops answering.

use std::{sync::Arc, time::Duration};

use scrubjay_core::{Error, Result, embedder::Model};
use tokio::sync::{Notify, watch};

use crate::Source;

/// Long enough to load a model from disk, so that the first recall has it. A download goes on.
const START_WAIT: Duration = Duration::from_secs(5);
const FIRST_RETRY: Duration = Duration::from_millis(250);

/// A kind of model: the embedder or the reranker.
pub(crate) trait Role: Send + Sync + 'static {
    const NAME: &str;
    /// What happens while there is none.
    const MEANWHILE: &str;

    /// All that it takes to load one.
    type Recipe: AsRef<Source> + Send + Sync + 'static;

    fn load(recipe: &Self::Recipe) -> impl Future<Output = Result<Option<Arc<Self>>>> + Send;

    /// Asks for something harmless, which only an outage can fail.
    fn probe(&self) -> impl Future<Output = Result<()>> + Send;

    /// The vector space, for the log, if the model has one.
    fn space(&self) -> Option<Model> {
        None
    }
}

type Current<M> = Result<Arc<M>>;

/// A model that may be unavailable for a time, and never stops trying.
pub(crate) struct Supervised<M: ?Sized> {
    current: watch::Receiver<Current<M>>,
    failed: Arc<Notify>,
}

impl<M: Role + ?Sized> Supervised<M> {
    pub(crate) async fn start(recipe: M::Recipe) -> Option<Self> {
        if matches!(recipe.as_ref(), Source::None) {
            return None;
        }
        let (sender, mut current) = watch::channel(Err(Error::unavailable("the model is loading")));
        let failed = Arc::new(Notify::new());
        tokio::spawn(supervise(recipe, sender, failed.clone()));
        if tokio::time::timeout(START_WAIT, current.changed()).await.is_err() {
            tracing::info!("until the {} has loaded, {}", M::NAME, M::MEANWHILE);
        }
        Some(Self { current, failed })
    }

    pub(crate) fn current(&self) -> Current<M> {
        self.current.borrow().clone()
    }

    /// Passes on the outcome of a call, and has the model checked if it failed.
    pub(crate) fn observe<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.inspect_err(|_| self.failed.notify_one())
    }
}

async fn supervise<M: Role + ?Sized>(
    recipe: M::Recipe,
    current: watch::Sender<Current<M>>,
    failed: Arc<Notify>,
) {
    // A hub is asked less often than a server of the operator's own.
    let longest_retry =
        Duration::from_secs(if matches!(recipe.as_ref(), Source::Published(_)) { 60 } else { 2 });
    let (mut retry, mut reported) = (FIRST_RETRY, None);
    while !current.is_closed() {
        match M::load(&recipe).await {
            Ok(None) => return,
            Ok(Some(model)) => {
                let space = model.space().map(tracing::field::display);
                tracing::info!(model = space, "the {} is ready", M::NAME);
                _ = current.send(Ok(model.clone()));
                (retry, reported) = (FIRST_RETRY, None);
                let error = tokio::select! {
                    error = outage(model.as_ref(), &failed) => error,
                    () = current.closed() => return,
                };
                _ = current.send(Err(Error::unavailable(&error)));
                tokio::time::sleep(error.retry_after.unwrap_or_default()).await;
            }
            Err(error) => {
                if reported.as_ref() != Some(&error.message) {
                    tracing::warn!(%error, "no {}: {}", M::NAME, M::MEANWHILE);
                }
                _ = current.send(Err(Error::unavailable(&error).because(error.reason)));
                reported = Some(error.message);
                tokio::time::sleep(retry.max(error.retry_after.unwrap_or_default())).await;
                retry = longest_retry.min(retry * 2);
            }
        }
    }
}

/// After each failure, tells one bad text from an outage.
async fn outage<M: Role + ?Sized>(model: &M, failed: &Notify) -> Error {
    loop {
        failed.notified().await;
        if let Err(error) = model.probe().await {
            return error;
        }
    }
}
