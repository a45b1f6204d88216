//! Deleting old receipts, jobs, activity events, token records and audit entries.

use std::time::Duration;

use scrubjay_core::time;
use scrubjay_runtime::persist;
use scrubjay_store::{Durability, Store};

const RECEIPTS_KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const JOBS_KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const TOKENS_KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const INTERVAL: Duration = Duration::from_hours(1);

pub(crate) async fn keep_pruning(store: Store, audit_kept_for: Duration) {
    let prune = || async {
        for tenant in store.tenants().await? {
            let mut writer = store.write(&tenant, Durability::Repeatable).await?;
            writer.delete_receipts_before(time::now() - RECEIPTS_KEPT_FOR).await?;
            writer.delete_jobs_finished_before(time::now() - JOBS_KEPT_FOR).await?;
            writer.delete_lapsed_events(time::now()).await?;
            writer.delete_tokens_expired_before(time::now() - TOKENS_KEPT_FOR).await?;
            writer.delete_audit_before(time::now() - audit_kept_for).await?;
            _ = writer.commit().await?;
        }
        Ok(())
    };
    loop {
        persist("prune old rows", prune).await;
        tokio::time::sleep(INTERVAL).await;
    }
}
