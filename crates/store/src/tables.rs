//! The queries, a module for each table.

pub(crate) mod access;
pub(crate) mod actions;
pub(crate) mod directory;
pub mod dreams;
pub(crate) mod events;
pub(crate) mod facts;
mod habits;
pub(crate) mod jobs;
pub mod knowledge;
mod links;
mod memories;
mod memory_writes;
pub(crate) mod mentions;
pub(crate) mod model_usage;
pub(crate) mod outbox;
pub(crate) mod preferences;
pub(crate) mod receipts;
pub(crate) mod retention;
mod runs;
pub(crate) mod selection;
pub(crate) mod sieve;
pub(crate) mod supersessions;
pub mod tasks;
mod topics;
pub(crate) mod vectors;
pub(crate) mod walk;
