//! Settings of the profiles, and the names that the systems they stand in for give to ours.

use std::env;

use anyhow::Result;
use scrubjay_core::{Error, UserId};

const DEFAULT_USER_ALIAS: &str = "DEFAULT_USER_ID";

#[derive(clap::Args)]
pub(crate) struct DefaultUser {
    /// Whom a profile acts for when no token or request names a user [default: default_user]
    #[arg(long, env = "SCRUBJAY_DEFAULT_USER", value_name = "USER")]
    default_user: Option<UserId>,
}

impl DefaultUser {
    pub(crate) fn name(&self) -> Result<UserId> {
        if let Some(user) = &self.default_user {
            return Ok(user.clone());
        }
        let name = inherited(DEFAULT_USER_ALIAS);
        let user = name.as_deref().unwrap_or("default_user").trim().parse();
        Ok(user.map_err(|error: Error| error.at(DEFAULT_USER_ALIAS))?)
    }
}

/// Another system's variable. Its settings files leave one blank to mean "not set".
pub(crate) fn inherited(variable: &str) -> Option<String> {
    env::var(variable).ok().filter(|value| !value.trim().is_empty())
}
