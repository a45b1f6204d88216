//! The queries, a module for each table.

pub(crate) mod access;
pub(crate) mod directory;
pub(crate) mod facts;
pub(crate) mod jobs;
pub(crate) mod links;
mod memories;
mod memory_writes;
pub(crate) mod mentions;
pub(crate) mod model_usage;
pub(crate) mod outbox;
pub(crate) mod receipts;
pub(crate) mod runs;
pub(crate) mod selection;
pub(crate) mod supersessions;
pub(crate) mod vectors;
