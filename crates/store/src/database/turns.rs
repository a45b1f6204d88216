//! One place for each tenant in the queue for a connection to write on.
//!
//! That queue is first come, first served. So however many writes one tenant has waiting, another's
//! waits for only one of them.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use scrubjay_core::{Error, Result, TenantId};
use tokio::{sync::OwnedMutexGuard, time::timeout};

const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) type Turn = OwnedMutexGuard<()>;

#[derive(Debug, Clone, Default)]
pub(super) struct Turns(Arc<Mutex<HashMap<TenantId, Weak<tokio::sync::Mutex<()>>>>>);

impl Turns {
    pub(super) async fn wait(&self, tenant: &TenantId) -> Result<Turn> {
        let queue = {
            let mut queues = self.0.lock();
            queues.get(tenant).and_then(Weak::upgrade).unwrap_or_else(|| {
                let queue = Arc::default();
                queues.retain(|_, queue| queue.strong_count() > 0);
                queues.insert(tenant.clone(), Arc::downgrade(&queue));
                queue
            })
        };
        timeout(PATIENCE, queue.lock_owned()).await.map_err(|_| Error::overloaded())
    }
}
