//! Reading English by rule, with no model: dates, names, claims, and whether one claim updates another.
//!
//! Everything here is a pure function of its text.

mod claim;
mod clause;
mod event;
mod judge;
mod lexicon;
mod names;
pub mod period;
#[cfg(test)]
mod tests;
mod token;

pub use claim::{Claim, statements};
pub use event::{asks_about_past, event_at};
pub use judge::{Verdict, judge};
