//! A process's long-lived tasks, and their orderly end.

use futures::FutureExt as _;
use scrubjay_core::{Error, Result};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    shutdown: CancellationToken,
    panicked: CancellationToken,
}

impl Tasks {
    /// Starts a task that ends by itself, at a safe point, once its token is cancelled.
    pub fn spawn<Task>(&self, task: impl FnOnce(CancellationToken) -> Task)
    where
        Task: Future<Output = ()> + Send + 'static,
    {
        let alarm = self.panicked.clone().drop_guard();
        self.tracker.spawn(task(self.shutdown.clone()).map(|()| _ = alarm.disarm()));
    }

    /// Starts a task that can be dropped wherever it is.
    pub fn spawn_abortable(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.spawn(|shutdown| shutdown.run_until_cancelled_owned(task).map(drop));
    }

    /// Resolves if a task panics. The process should then end, and not run on without it.
    pub async fn panicked(&self) {
        self.panicked.cancelled().await;
    }

    /// Asks every task to end, and waits until they have.
    pub async fn stop(&self) {
        self.shutdown.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}

/// Runs work that only computes, such as text analysis, off the threads that serve calls.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
