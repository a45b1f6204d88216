//! Watches the window in front on a desktop, and decides when that is worth an event.
//!
//! Of the user's input it learns only how long ago the last was, never a key or a click.

mod backlog;
mod cadence;
mod desktop;

pub use backlog::Backlog;
pub use cadence::{Cadence, Reason};
pub use desktop::{Desktop, Glance, Window};
