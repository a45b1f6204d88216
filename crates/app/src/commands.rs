//! Every command but `serve`, one to a module.

pub(crate) mod bench;
pub(crate) mod conflicts;
pub(crate) mod explore;
mod fields;
pub(crate) mod forget;
pub(crate) mod graph;
pub(crate) mod jobs;
pub(crate) mod list;
pub(crate) mod mcp;
mod pages;
pub(crate) mod recall;
pub(crate) mod reindex;
pub(crate) mod remember;
pub(crate) mod show;
pub(crate) mod status;
pub(crate) mod token;
