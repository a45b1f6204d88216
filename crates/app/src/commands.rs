//! Every command but `serve`, one to a module.

pub(crate) mod backup;
pub(crate) mod bench;
pub(crate) mod config;
pub(crate) mod conflicts;
pub(crate) mod consolidate;
pub(crate) mod explore;
pub(crate) mod export;
mod fields;
pub(crate) mod forget;
pub(crate) mod graph;
pub(crate) mod import;
pub(crate) mod jobs;
pub(crate) mod link;
pub(crate) mod list;
pub(crate) mod mcp;
mod pages;
pub(crate) mod recall;
pub(crate) mod reindex;
pub(crate) mod remember;
pub(crate) mod revise;
pub(crate) mod service;
pub(crate) mod show;
pub(crate) mod stats;
pub(crate) mod status;
pub(crate) mod token;
