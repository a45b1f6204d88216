//! What a sync tells its user.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub events: Vec<Event>,
    /// How many topics the server has afterwards.
    pub topics: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Event {
    pub file: String,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "change", rename_all = "snake_case")]
pub enum Change {
    Sent,
    Received,
    RenamedOnServer {
        to: String,
    },
    RenamedHere {
        to: String,
    },
    Archived,
    Removed,
    /// Both sides had changed, and the folder's version is now the file `copy`.
    KeptBoth {
        copy: String,
    },
    /// The file held text that the server does not, and now has a name that is not synced.
    SetAside {
        to: String,
    },
    Redacted,
    /// A deletion that waits for the user, since it is one of very many.
    Withheld,
    Skipped {
        cause: String,
    },
}

impl Report {
    pub(crate) fn note(&mut self, file: &str, change: Change) {
        self.events.push(Event { file: file.to_owned(), change });
    }

    pub(crate) fn skip(&mut self, file: &str, cause: impl fmt::Display) {
        self.note(file, Change::Skipped { cause: cause.to_string() });
    }
}

impl Change {
    /// Whether the file is still out of step, and will be reported again.
    pub fn is_unsettled(&self) -> bool {
        matches!(self, Self::Withheld | Self::Skipped { .. })
    }

    /// Whether it went as any user would assume.
    pub fn is_routine(&self) -> bool {
        !self.is_unsettled()
            && !matches!(self, Self::KeptBoth { .. } | Self::SetAside { .. } | Self::Redacted)
    }
}

impl fmt::Display for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", self.file)?;
        match &self.change {
            Change::Sent => write!(formatter, "sent"),
            Change::Received => write!(formatter, "received"),
            Change::RenamedOnServer { to } => write!(formatter, "renamed to {to} on the server"),
            Change::RenamedHere { to } => write!(formatter, "renamed to {to} in the folder"),
            Change::Archived => write!(formatter, "archived on the server"),
            Change::Removed => write!(formatter, "removed from the folder"),
            Change::KeptBoth { copy } => {
                write!(formatter, "changed on both sides, and your version is now {copy}")
            }
            Change::SetAside { to } => {
                write!(formatter, "has text that the server lacks, which is kept in {to}")
            }
            Change::Redacted => write!(
                formatter,
                "holds a secret, which the server has redacted; the file still has it"
            ),
            Change::Withheld => write!(formatter, "is missing on one side, and was not deleted"),
            Change::Skipped { cause } => write!(formatter, "skipped: {cause}"),
        }
    }
}
