//! Domain types, errors and the traits that back ends implement. Nothing here does I/O.

pub mod bus;
pub mod embedder;
mod error;
mod filter;
mod identity;
mod ids;
pub mod index;
pub mod language_model;
pub mod limits;
mod memory;
pub mod page;
#[cfg(test)]
mod properties;
pub mod reranker;
pub mod text;
pub mod time;
pub mod token;
mod vector;

pub use error::{Error, ErrorKind, Result};
pub use filter::{Filter, ProjectFilter};
pub use identity::{Pool, Principal, Role};
pub use ids::{Digest, MemoryId, ProjectId, TenantId, UserId};
pub use memory::{Body, Details, Facets, Kind, Memory, Source, State, Visibility};
pub use vector::Vector;
