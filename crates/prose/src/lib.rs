//! Reading English by rule, with no model: dates, names, claims, and whether one claim updates another.
//!
//! Everything here is a pure function of its text.

pub mod activity;
mod claim;
mod clause;
mod difference;
mod event;
mod judge;
mod lesson;
mod lexicon;
mod names;
pub mod period;
mod statements;
#[cfg(test)]
mod tests;
mod token;
mod typing;

pub use claim::Claim;
pub use difference::{differ_in_negation, differ_in_substance};
pub use event::{asks_about_past, event_at};
pub use judge::{Verdict, judge};
pub use lesson::{Frame, Lesson};
pub use statements::statements;
pub use typing::{importance, memory_type};
