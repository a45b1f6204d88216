//! Finds and redacts secrets, and says which activity is never stored.

mod deny;

pub use deny::{denies, usual_rules};
