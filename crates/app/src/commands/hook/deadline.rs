//! The one moment by which every part of a hook has to be done.

use std::time::Duration;

use anyhow::{Context as _, Result};
use tokio::time::{Instant, timeout_at};

#[derive(Clone, Copy)]
pub(super) struct Deadline(Instant);

impl Deadline {
    pub(super) fn after(patience: Duration) -> Self {
        Self(Instant::now() + patience)
    }

    /// Gives up on `work` when the time is over. An error begins with `what`.
    pub(super) async fn bound<Done>(
        self,
        what: &'static str,
        work: impl Future<Output = Result<Done>>,
    ) -> Result<Done> {
        timeout_at(self.0, work).await.ok().context("it took too long").flatten().context(what)
    }
}
