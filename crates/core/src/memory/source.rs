//! Where a memory came from.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::{Error, EventId, MemoryId, Result, limits, task::LockPath, text::preview};

/// From git's shortest usual abbreviation to a whole SHA-256.
const COMMIT_DIGITS: RangeInclusive<usize> = 7..=64;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub client: String,
    pub uri: String,
    pub derived_from: Vec<MemoryId>,
    /// Its id in the system that it was imported from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub former_id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<EventId>,
    /// The git commit at which it was true.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub commit: String,
    /// The files and folders of that commit that it tells of.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

impl Source {
    /// Whether it is a commit's hash, which git cannot take for an option or a range.
    pub fn is_commit(text: &str) -> bool {
        COMMIT_DIGITS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// A cited path in normal form. It has to mean the same in every checkout.
    pub fn read_path(text: &str) -> Result<LockPath> {
        let is_absolute = matches!(
            text.trim_start().as_bytes(),
            [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]
        );
        let refuse = |fault| Error::invalid(format!("{:?} {fault}", preview(text, 60)));
        if is_absolute {
            return Err(refuse("is not relative to the repository's root"));
        }
        if text.contains(char::is_control) {
            return Err(refuse("holds a control character"));
        }
        LockPath::read(text)?.ok_or_else(|| refuse("is blank"))
    }

    /// Moves its citation to the commit of a later one, and to its paths if that names any.
    pub(super) fn cite_as(&mut self, later: &Self) {
        if !later.commit.is_empty() {
            self.commit.clone_from(&later.commit);
        }
        if !later.paths.is_empty() {
            self.paths.clone_from(&later.paths);
        }
    }

    pub(super) fn cites_other_code_than(&self, other: &Self) -> bool {
        let both_cite = !self.commit.is_empty() && !other.commit.is_empty();
        both_cite && (&self.commit, &self.paths) != (&other.commit, &other.paths)
    }

    pub(super) fn validate(&self) -> Result<()> {
        limits::check_text("source.uri", &self.uri, limits::URI_CHARS)?;
        limits::check_label("source.client", &self.client)?;
        limits::check_label("source.former_id", &self.former_id)?;
        for (field, count, limit) in [
            ("source.events", self.events.len(), limits::SOURCE_EVENTS),
            ("source.derived_from", self.derived_from.len(), limits::REFERENCES),
            ("source.paths", self.paths.len(), limits::SOURCE_PATHS),
        ] {
            limits::check(field, count, limit, "entries")?;
        }
        if self.commit.is_empty() && !self.paths.is_empty() {
            return Err(Error::invalid("source.paths needs source.commit"));
        }
        if !self.commit.is_empty() && !Self::is_commit(&self.commit) {
            return Err(Error::invalid(format!(
                "source.commit must be a hash of {} to {} hexadecimal digits",
                COMMIT_DIGITS.start(),
                COMMIT_DIGITS.end(),
            )));
        }
        let check = |path: &String| Self::read_path(path).map(drop);
        self.paths.iter().try_for_each(check).map_err(|error| error.at("source.paths"))
    }
}
