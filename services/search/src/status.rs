//! The caller's background work, the state of the embedder, and the age of the last backup.

use jiff::SignedDuration;
use scrubjay_core::{Principal, Result, time};
use scrubjay_proto::{
    convert,
    v1::{EmbedderState, EmbedderStatus, FailedWork, GetStatusRequest, GetStatusResponse},
};
use scrubjay_store::{Backlog, Selection};

use crate::Search;

const FAILURES_SHOWN: usize = 20;
const BACKUP_FRESHNESS: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Search {
    pub(crate) async fn status(
        &self,
        caller: Principal,
        _: GetStatusRequest,
    ) -> Result<GetStatusResponse> {
        let (last_backup, now) = (self.store.last_backup().await?, time::now());
        let mut reader = self.store.read(&caller.tenant).await?;
        let Backlog { pending, failed, failures } =
            reader.backlog(&caller.user, FAILURES_SHOWN).await?;
        let failures = failures.into_iter().map(|(id, step, reason)| FailedWork {
            memory_id: id.to_string(),
            step: step.to_string(),
            reason,
        });
        Ok(GetStatusResponse {
            pending,
            failed,
            failures: failures.collect(),
            memories: reader.count(&Selection::all(&caller, now)).await?,
            embedder: Some(self.embedder_status()),
            user: caller.user.to_string(),
            tenant: caller.tenant.to_string(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            last_backup_at: last_backup.map(convert::timestamp),
            backup_is_stale: last_backup.is_none_or(|at| now.duration_since(at) > BACKUP_FRESHNESS),
        })
    }

    fn embedder_status(&self) -> EmbedderStatus {
        let (state, model, detail) = match self.embedder.as_ref().map(|embedder| embedder.model()) {
            None => (EmbedderState::Off, String::new(), String::new()),
            Some(Ok(model)) => (EmbedderState::Ready, model.name, String::new()),
            Some(Err(error)) => (EmbedderState::Unavailable, String::new(), error.message),
        };
        EmbedderStatus { state: state.into(), model, detail }
    }
}
