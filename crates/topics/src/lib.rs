//! Reads and writes topic files and their index. No I/O.
//!
//! People edit these files, so reading never fails. Writing has one form, which reads back the same.

mod file;
mod file_name;
mod front_matter;
pub mod index;
mod keywords;
mod likeness;
mod stored;
mod text;

pub use file::{Scope, TopicFile};
pub use file_name::FileName;
pub use keywords::Keywords;
pub use likeness::Gist;
pub use text::one_line;
