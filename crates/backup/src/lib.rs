//! Backups of the store: a folder with one file of JSON lines for each table, and a manifest.
//!
//! The format is in `docs/backups.md`. These functions block on files, so a server gives them a
//! thread of their own.

mod backup;
mod disk;
mod lines;
mod manifest;
mod restore;
mod retention;
mod row;
mod shelf;

pub use backup::Backup;
pub use manifest::Manifest;
pub use restore::Site;
pub use shelf::Shelf;

/// The reason of an error in writing a file.
pub const CANNOT_WRITE: &str = "cannot_write";
/// The reason of an error about a backup's version.
pub const OTHER_SCHEMA: &str = "other_schema";
