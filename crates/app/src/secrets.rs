//! Secrets that the user sets, and new ones.

use std::env;

use anyhow::{Context as _, Result};

use crate::{input, profiles};

const SECRET_VARIABLE: &str = "SCRUBJAY_SECRET";
/// Its name in the system that the `team` profile stands in for, whose tokens are the same.
const SECRET_ALIAS: &str = "NEURALSCAPE_USER_TOKEN_SECRET";

/// The secret in an environment variable, if that is set.
pub(crate) fn secret_in(variable: &str) -> Result<Option<String>> {
    let refuse = |fault| Err(input::invalid(format!("{variable} {fault}")));
    match env::var(variable) {
        Ok(secret) if secret.trim().is_empty() => refuse("is set but empty"),
        Ok(secret) => Ok(Some(secret)),
        Err(env::VarError::NotPresent) => Ok(None),
        Err(env::VarError::NotUnicode(_)) => refuse("is not UTF-8"),
    }
}

/// The secret that the user set, as opposed to one that a data folder made for itself.
pub(crate) fn configured_secret() -> Result<Option<String>> {
    Ok(secret_in(SECRET_VARIABLE)?.or_else(|| profiles::inherited(SECRET_ALIAS)))
}

/// 256 random bits, in hexadecimal.
pub(crate) fn random_secret() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).context("the system has no source of randomness")?;
    Ok(hex::encode(bytes))
}
