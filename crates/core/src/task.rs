//! Work items that agents share, with their locks and their log.

mod path;

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use serde::Serialize;
use uuid::Uuid;

pub use self::path::LockPath;
use crate::{Error, ProjectId, Result, UserId, limits};

/// A task's name within its tenant, which its writer may choose.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct TaskId(String);

impl TaskId {
    pub fn generate() -> Self {
        Self(Uuid::now_v7().to_string())
    }
}

impl FromStr for TaskId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        limits::check_label("a task's id", text.trim())?;
        match text.trim() {
            "" => Err(Error::invalid("a task's id is required").because("invalid_id")),
            id => Ok(Self(id.to_owned())),
        }
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum TaskStatus {
    Todo,
    InProgress,
    Blocked,
    Done,
    Failed,
    Canceled,
}

impl TaskStatus {
    pub fn may_become(self, next: Self) -> bool {
        use TaskStatus::*;
        self == next
            || match self {
                Todo | Blocked => next != Done,
                InProgress => next != Todo,
                Done | Failed | Canceled => false,
            }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    pub id: TaskId,
    pub title: String,
    pub description: String,
    pub project: Option<ProjectId>,
    pub status: TaskStatus,
    /// Empty while it is anyone's.
    pub assignee: String,
    pub retry_count: i32,
    pub version: i32,
    pub depends_on: Vec<TaskId>,
    pub creator: UserId,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Only a task in progress has one.
    pub lease_expires_at: Option<Timestamp>,
}

impl Task {
    /// Whether it was claimed by someone who has stopped renewing the lease.
    pub fn has_lapsed(&self, now: Timestamp) -> bool {
        self.lease_expires_at.is_some_and(|end| end <= now)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lock {
    pub id: String,
    pub task_id: TaskId,
    pub path: LockPath,
    pub is_released: bool,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
}

impl Lock {
    pub fn is_held(&self, now: Timestamp) -> bool {
        !self.is_released && self.expires_at.is_none_or(|end| end > now)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskEvent {
    pub id: String,
    pub event_type: String,
    /// Whoever the writer said was acting.
    pub actor: String,
    /// The writer, as verified.
    pub user: UserId,
    /// JSON.
    pub payload: String,
    pub created_at: Timestamp,
}
