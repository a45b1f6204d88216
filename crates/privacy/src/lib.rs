//! Finds and redacts secrets, and says which activity is never stored.

mod deny;
mod find;
mod json;
mod kind;
mod redact;

pub use deny::{denies, usual_rules};
pub use kind::Kind;
pub use redact::{Found, Redacted, redact, redact_pieces, redact_value};
