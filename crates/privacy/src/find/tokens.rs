//! Keys and tokens that are known by how they begin.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Secret, ascii, look};
use crate::Kind;

/// In each, the secret is the last word. None can fail far from where it began to match, which is
/// what would make a search for all matches quadratic.
const SHAPES: [(Kind, &[&str]); 5] = [
    (
        Kind::ApiKey,
        &[
            r"sk-[\w-]{20,}",                        // OpenAI, Anthropic, OpenRouter, DeepSeek
            r"[sr]k_(?:live|test)_[[:alnum:]]{16,}", // Stripe
            r"whsec_[[:alnum:]+/=]{24,}",            // Stripe's webhooks
            r"A[KS]IA[A-Z0-9]{16}\b",                // AWS
            r"GOCSPX-[\w-]{20,}",                    // Google's OAuth clients
            r"SG\.[\w-]{22}\.[\w-]{40,}",            // SendGrid
            r"(?:gsk_|xai-|pplx-|r8_)[[:alnum:]]{36,}", // Groq, xAI, Perplexity, Replicate
            r"(?:lin_api_|sb_secret_|nvapi-)[\w-]{30,}", // Linear, Supabase, NVIDIA
        ],
    ),
    (Kind::GeminiKey, &[r"AIza[\w-]{30,}"]),
    (Kind::GithubToken, &[r"gh[pousr]_[[:alnum:]]{30,}", r"github_pat_\w{30,}"]),
    (
        Kind::Token,
        &[
            r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{20}[\w.-]*", // GitLab
            r"(?:xox[abeprs]|xapp)-\d[[:alnum:]-]{16,}", // Slack
            r"hooks\.slack\.com/services/T[\w/]{30,}",   // Slack's webhooks
            r"(?:npm|hf|ntn)_[[:alnum:]]{30,}",          // npm, Hugging Face, Notion
            r"pypi-Ag[\w-]{40,}",                        // PyPI
            r"(?:ya29\.|1//0|hvs\.)[\w-]{30}[\w.-]*",    // Google's OAuth tokens, Vault
            r"(?:dop_v1_|shpat_|dckr_pat_)[\w-]{27,}",   // DigitalOcean, Shopify, Docker
            r"eyJ[\w.-]{30,}",                           // JWTs and Scrubjay's own
        ],
    ),
    (
        Kind::Token,
        &[
            r"(?i:bearer) {1,4}[\w.~+/=-]{20,}",
            r#"(?i:authorization["']?: {0,4}["']?(?:basic|token)) [\w.~+/=-]{12,}"#,
        ],
    ),
];

static RULES: LazyLock<[(Kind, Regex); 5]> = LazyLock::new(|| {
    SHAPES.map(|(kind, shapes)| (kind, ascii(&format!(r"\b(?:{})", shapes.join("|")))))
});

pub(super) fn find(text: &str) -> impl Iterator<Item = Secret> {
    RULES.iter().flat_map(move |(kind, rule)| {
        rule.find_iter(text.as_bytes()).filter_map(move |found| {
            let word = text[found.range()].rsplit(' ').next()?;
            let (start, token) = (found.end() - word.len(), word.trim_end_matches('.'));
            let is_secret = if word.len() < found.len() {
                !token.is_empty() && !look::is_phrase(token)
            } else {
                is_credential(token)
            };
            is_secret.then(|| Secret { span: start..start + token.len(), kind: *kind })
        })
    })
}

fn is_credential(token: &str) -> bool {
    // Any JSON object in base64 begins so, but only a token has a signature after it.
    match token.starts_with("eyJ") {
        true => token.split('.').skip(1).any(|part| part.len() >= 16),
        false => !look::is_phrase(token),
    }
}
