//! Domain types, errors and the traits that back ends implement. Nothing here does I/O.

pub mod access;
pub mod activity;
pub mod bus;
mod category;
mod digest;
pub mod embedder;
mod error;
mod facets;
mod filter;
pub mod graph;
mod identity;
mod ids;
pub mod index;
pub mod language_model;
pub mod lifecycle;
pub mod limits;
mod memory;
mod moment;
pub mod page;
#[cfg(test)]
mod properties;
pub mod reranker;
pub mod task;
pub mod text;
pub mod time;
pub mod token;
mod vector;

pub use category::Category;
pub use digest::Digest;
pub use error::{Error, ErrorKind, Result};
pub use facets::{Facet, Facets};
pub use filter::{Filter, ProjectFilter};
pub use identity::{Pool, Principal, Role};
pub use ids::{EventId, JobId, MemoryId, ProjectId, RunId, TenantId, TokenId, UserId};
pub use memory::{
    Body, CommitmentStatus, Details, Kind, Memory, Replacement, Source, State, Visibility,
};
pub use moment::Moment;
pub use vector::Vector;
