//! Language models behind an HTTP API.

mod dialect;
mod failure;
mod remote;

pub use remote::{RemoteModel, Settings};

/// What errors call it.
const ROLE: &str = "language model";
