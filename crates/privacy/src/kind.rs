//! The kinds of secret.

/// What a secret is. Its name, as replies give it, is in snake case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    PrivateKey,
    ApiKey,
    GeminiKey,
    GithubToken,
    Token,
    Password,
    Iban,
    PaymentCard,
}

impl Kind {
    /// What is left in the text where the secret was.
    pub fn placeholder(self) -> &'static str {
        match self {
            Self::PrivateKey => "[REDACTED_PRIVATE_KEY]",
            Self::ApiKey => "[REDACTED_API_KEY]",
            Self::GeminiKey => "[REDACTED_GEMINI_KEY]",
            Self::GithubToken => "[REDACTED_GITHUB_TOKEN]",
            Self::Token => "[REDACTED_TOKEN]",
            Self::Password => "[REDACTED_PASSWORD]",
            Self::Iban => "[REDACTED_IBAN]",
            Self::PaymentCard => "[REDACTED_PAYMENT_CARD]",
        }
    }
}
