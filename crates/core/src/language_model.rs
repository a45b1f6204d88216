//! What extraction needs from a language model.

use async_trait::async_trait;

use crate::Result;

/// The reason of an error that no further try can cure, such as a wrong key.
pub const REFUSED: &str = "llm_refused";
/// The reason of an error that is the provider's or the model's fault, and may not recur.
pub const FAILED: &str = "llm_failed";
/// The reason given when no reply came in time.
pub const TIMED_OUT: &str = "llm_timeout";

#[async_trait]
pub trait LanguageModel: Send + Sync {
    fn name(&self) -> &str;

    /// Makes one call. A provider that is down or busy gives a transient error, with any
    /// `Retry-After`; every other failure has one of this module's reasons.
    async fn complete(&self, prompt: &Prompt) -> Result<Completion>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Prompt {
    pub instructions: String,
    /// Kept apart from the instructions, since it holds users' text.
    pub input: String,
    /// The JSON Schema of the reply. A provider may not enforce it, so the caller checks.
    pub schema: serde_json::Value,
    pub max_reply_tokens: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    /// Prompt and reply together, if the provider counted them.
    pub tokens: Option<u32>,
    /// The reply stopped at `max_reply_tokens`.
    pub was_cut: bool,
}
