//! Words for a failed call. They never quote its URL or its reply, which may hold a key or a text.

use std::error::Error as _;

use reqwest::StatusCode;

/// What OpenAI and Anthropic say when an account has no credit, or is at its spending limit.
const SPENT: [&str; 4] = [
    "insufficient_quota",
    "enforced_spend_limit_reached",
    "credit balance is too low",
    "API usage limits",
];

/// The innermost cause, which is the telling one.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or_else(|| error.to_string(), ToString::to_string)
}

/// Its status alone would pass for a rate limit, or for a bad request.
pub fn is_quota_spent(status: StatusCode, body: &str) -> bool {
    matches!(status.as_u16(), 400 | 429) && SPENT.iter().any(|words| body.contains(words))
}

/// What the operator can do about a refusal.
pub fn advice(status: StatusCode) -> &'static str {
    match status.as_u16() {
        401 => "check the key",
        402 => "check the account's credit",
        403 => "check the key, and that it may use the model",
        300..=399 | 404 | 405 => "check the URL and the model's name",
        // Gemini answers 400 to a wrong key, and Bedrock to a wrong model.
        _ => "check the model's name, the key, and that the text fits the model",
    }
}
