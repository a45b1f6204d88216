//! What calls to language models and to embedding APIs have in common.

mod failure;
mod pause;
mod provider;

pub use failure::{advice, describe, is_quota_spent};
pub use pause::Pause;
pub use provider::Provider;
