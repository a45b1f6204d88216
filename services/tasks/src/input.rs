//! Reading the fields of requests, within the limits that `docs/tasks.md` states.

use itertools::Itertools as _;
use jiff::SignedDuration;
use scrubjay_core::{
    Error, Result, UserId, limits,
    task::{LockPath, TaskId},
};

/// Of one task.
pub(crate) const DEPENDENCIES: usize = 1_000;
/// A description, a reason, evidence or a payload.
const TEXT_CHARS: usize = 32_000;
/// In one call.
const PATHS: usize = 1_000;
const LEASE_SECONDS: usize = 7 * 24 * 60 * 60;

pub(crate) fn title(given: String) -> Result<String> {
    required("title", text("title", given)?)
}

pub(crate) fn text(field: &str, given: String) -> Result<String> {
    limits::check_text(field, &given, TEXT_CHARS).map(|()| given)
}

pub(crate) fn label(field: &str, given: &str) -> Result<String> {
    limits::check_label(field, given.trim()).map(|()| given.trim().to_owned())
}

pub(crate) fn required(field: &str, given: String) -> Result<String> {
    if given.trim().is_empty() {
        return Err(Error::invalid(format!("{field} is required")));
    }
    Ok(given)
}

pub(crate) fn actor(given: &str, user: &UserId) -> Result<String> {
    label("actor", if given.trim().is_empty() { user.as_str() } else { given })
}

/// Skips blanks and repeats.
pub(crate) fn dependencies(given: &[String]) -> Result<Vec<TaskId>> {
    limits::check("depends_on", given.len(), DEPENDENCIES, "entries")?;
    given.iter().map(|id| id.trim()).filter(|id| !id.is_empty()).unique().map(str::parse).collect()
}

/// Skips blanks.
pub(crate) fn paths(given: &[String]) -> Result<Vec<LockPath>> {
    limits::check("paths", given.len(), PATHS, "entries")?;
    given.iter().map(|path| LockPath::read(path)).flatten_ok().collect()
}

pub(crate) fn lease(seconds: i32) -> Result<Option<SignedDuration>> {
    let is_given = limits::count_or("lease_seconds", seconds, 0, LEASE_SECONDS)? > 0;
    Ok(is_given.then(|| SignedDuration::from_secs(seconds.into())))
}
