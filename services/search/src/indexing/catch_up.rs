//! Queueing the memories that lack the current model's vectors.

use std::time::Duration;

use scrubjay_core::{Result, bus::Step, embedder::Model};
use scrubjay_runtime::persist;

use crate::Search;

/// The setting that names the model which every memory has been queued for.
const EMBEDDED_WITH: &str = "embedded_with";
const MODEL_CHECK_INTERVAL: Duration = Duration::from_millis(250);
const REPLICA_CHECK_INTERVAL: Duration = Duration::from_secs(5);

impl Search {
    /// Catches up each time that a model arrives late or is swapped for another.
    pub(super) async fn follow_model(self) {
        let Some(embedder) = &self.embedder else { return };
        let mut followed = None;
        loop {
            if let Some(model) =
                embedder.model().ok().filter(|model| followed.as_ref() != Some(model))
            {
                if followed.is_some() {
                    // Another replica may have queued it all already, and this one have done some of
                    // that work while it still had the old model.
                    persist("queue missing vectors", || self.queue_for(Some(&model))).await;
                } else {
                    persist("queue missing vectors", || self.queue_missing_vectors()).await;
                }
                followed = Some(model);
            }
            tokio::time::sleep(MODEL_CHECK_INTERVAL).await;
        }
    }

    /// Has the model checked while another replica reports a different one. An embedder notices a
    /// swap only when it is used, and this replica may be idle.
    pub(super) async fn follow_replicas(self) {
        let Some(embedder) = &self.embedder else { return };
        loop {
            tokio::time::sleep(REPLICA_CHECK_INTERVAL).await;
            if let Ok(model) = embedder.model()
                && self.is_queued_for(Some(&model)).await == Ok(false)
            {
                _ = embedder.embed_query("probe").await;
            }
        }
    }

    /// Queues the memories that lack this model's vectors, if the last start had another or none.
    pub(super) async fn queue_missing_vectors(&self) -> Result<()> {
        let model = self.embedder.as_ref().map(|embedder| embedder.model()).transpose()?;
        if self.is_queued_for(model.as_ref()).await? {
            return Ok(());
        }
        self.queue_for(model.as_ref()).await
    }

    async fn is_queued_for(&self, model: Option<&Model>) -> Result<bool> {
        Ok(self.store.setting(EMBEDDED_WITH).await? == Some(label(model)))
    }

    async fn queue_for(&self, model: Option<&Model>) -> Result<()> {
        if model.is_some() {
            for tenant in self.store.tenants().await? {
                self.queue_all(&tenant, Step::Embed, model).await?;
            }
        }
        self.store.set_setting(EMBEDDED_WITH, &label(model)).await
    }
}

fn label(model: Option<&Model>) -> String {
    model.map_or_else(|| "none".to_owned(), Model::to_string)
}
