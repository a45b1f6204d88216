//! The SQL store, which holds the truth. One set of queries serves every database.
//!
//! [`Store::read`] and [`Store::write`] give a session that is bound to one tenant. Each module
//! under `tables` adds the queries of one table to those sessions.

mod database;
mod row;
mod session;
mod sql;
mod tables;
mod tenant;

pub use database::Store;
pub use session::Durability;
pub use tables::{
    access::Lens,
    directory::Outlook,
    facts::StoredFact,
    jobs::{Job, JobRole, JobStanding},
    links::Link,
    mentions::{Alias, Mention},
    model_usage::DailyUsage,
    outbox::{Backlog, Lease, Leased, Outstanding, QueueDepth, Queued, Verdict, Work},
    receipts::Receipt,
    runs::Run,
    selection::Selection,
    supersessions::{Cause, Supersession},
    vectors::{IndexMark, IndexSource, StoredEmbedding},
};
pub use tenant::{Reader, Writer};
