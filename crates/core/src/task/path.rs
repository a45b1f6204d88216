//! The names that locks are taken on. No file system is consulted.

use std::fmt;

use crate::{Error, Result, limits, text::preview};

const MAX_CHARS: usize = 1_000;
/// PostgreSQL indexes no row of over 2,704 bytes.
const MAX_BYTES: usize = 2_500;
const ROOT: &str = "/";
const HERE: &str = ".";

/// A path in normal form. Letter case counts, and no character is a wildcard.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LockPath(String);

impl LockPath {
    /// Gives `None` for a blank.
    pub fn read(text: &str) -> Result<Option<Self>> {
        limits::check_text("a path", text, MAX_CHARS)?;
        limits::check("a path", text.len(), MAX_BYTES, "bytes")?;
        let text = text.trim();
        if text.is_empty() {
            return Ok(None);
        }
        let is_absolute = text.starts_with(['/', '\\']);
        let mut segments = Vec::new();
        for segment in text.split(['/', '\\']).map(str::trim) {
            match segment {
                "" | HERE => {}
                // What lies above the working folder has no known name, so overlaps would be missed.
                ".." if segments.is_empty() && !is_absolute => {
                    let message = format!("{:?} leads out of its folder", preview(text, 60));
                    return Err(Error::invalid(message).because("invalid_path"));
                }
                ".." => _ = segments.pop(),
                name => segments.push(name),
            }
        }
        Ok(Some(Self(match (is_absolute, segments.join("/")) {
            (true, path) => format!("/{path}"),
            (false, path) if path.is_empty() => HERE.to_owned(),
            (false, path) => path,
        })))
    }

    /// A path as it was stored, here or by another system.
    pub fn stored(path: String) -> Self {
        Self(path)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.covers(other) || other.covers(self)
    }

    fn covers(&self, Self(other): &Self) -> bool {
        match self.0.as_str() {
            ROOT => true,
            HERE => !other.starts_with('/'),
            path => other
                .strip_prefix(path)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
        }
    }
}

impl fmt::Display for LockPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
