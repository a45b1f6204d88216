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

pub use database::{
    Store,
    whole::{Cell, Column, ColumnType, Database, Draft, Schema, Snapshot, Table},
};
pub use session::Durability;
pub use tables::{
    access::Lens,
    accounts::Account,
    actions::{Action, Before},
    audit::{AuditEntry, AuditFilter},
    directory::Outlook,
    dreams, erasure,
    events::EventFilter,
    facts::StoredFact,
    jobs::{Job, JobRole, JobStanding},
    knowledge,
    mentions::{Alias, Mention},
    model_usage::DailyUsage,
    outbox::{Backlog, Lease, Leased, Outstanding, QueueDepth, Queued, Sweep, Verdict, Work},
    preferences::Preferences,
    projects::Project,
    receipts::Receipt,
    retention::Reach,
    selection::Selection,
    sieve::{Fragment, Sieve},
    supersessions::{Cause, Supersession},
    tasks,
    tokens::TokenRecord,
    vectors::{IndexMark, IndexSource, StoredEmbedding},
    walk::{Reached, Walk},
};
pub use tenant::{Reader, Writer};
