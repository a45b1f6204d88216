//! What extraction needs from a language model.

use std::{fmt, sync::Arc};

use async_trait::async_trait;
use serde::de::DeserializeOwned;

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
    /// Shown along with the input.
    pub image: Option<Image>,
    /// The JSON Schema of the reply. A provider may not enforce it, so the caller checks.
    pub schema: serde_json::Value,
    pub max_reply_tokens: u32,
}

#[derive(Clone, PartialEq)]
pub struct Image {
    pub media_type: &'static str,
    pub base64: Arc<str>,
}

impl fmt::Debug for Image {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Image({})", self.media_type)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    pub text: String,
    /// Prompt and reply together, if the provider counted them.
    pub tokens: Option<u32>,
    /// The reply stopped at `max_reply_tokens`.
    pub was_cut: bool,
}

/// A reply without the reasoning that some models put before it.
pub fn after_thinking(reply: &str) -> &str {
    reply.rsplit("</think>").next().unwrap_or(reply).trim()
}

/// The first JSON object in a reply, also from behind a code fence or a few words.
pub fn read_answer<Answer: DeserializeOwned>(reply: &str) -> Option<Answer> {
    let reply = after_thinking(reply);
    serde_json::Deserializer::from_str(&reply[reply.find('{')?..]).into_iter().next()?.ok()
}
