//! The bus tells workers which memories have work waiting.
//!
//! The work itself is a row in the outbox, so a notice may be lost, repeated or reordered at the
//! cost of time alone.

use async_trait::async_trait;
use futures::stream::BoxStream;

use crate::{MemoryId, Result};

/// A step of the background work on a memory. Each has its own queue.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Step {
    Embed,
    Graph,
    Index,
    /// Its ids are those of jobs.
    Job,
    /// Its ids are those of jobs too. Crawls are long, so they have workers of their own.
    Crawl,
    /// Its ids are those of activity events.
    Activity,
    /// Rewrites the local files after a deletion. Each id stands for one user.
    Scrub,
}

#[async_trait]
pub trait Bus: Send + Sync {
    /// Sends one notice. It reaches one of the step's subscribers.
    async fn publish(&self, step: Step, ids: Vec<MemoryId>) -> Result<()>;

    /// The step's notices. The stream outlives any outage of the bus.
    fn subscribe(&self, step: Step) -> BoxStream<'static, Notice>;

    /// Whether notices can be sent just now.
    fn is_connected(&self) -> bool;
}

/// Ids with work waiting. Dropping a notice settles it with the bus, so a worker holds it until the
/// work is done and is sent no more than it can take.
pub struct Notice {
    pub ids: Vec<MemoryId>,
    _receipt: Box<dyn Send + Sync>,
}

impl Notice {
    pub fn new(ids: Vec<MemoryId>, receipt: impl Send + Sync + 'static) -> Self {
        Self { ids, _receipt: Box::new(receipt) }
    }
}
