//! The one error type. Every protocol derives its status from [`ErrorKind`].

use std::{borrow::Cow, fmt::Display, time::Duration};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, worded for the caller. It never holds memory text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    /// A stable snake_case name that programs can match on.
    pub reason: Cow<'static, str>,
    pub message: String,
    /// How long whoever refused asked us to wait.
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ErrorKind {
    InvalidArgument,
    /// A request past a limit of size.
    TooLarge,
    Unauthenticated,
    PermissionDenied,
    NotFound,
    /// The request disagrees with what is stored by now.
    Conflict,
    /// The caller is past a rate limit or a quota.
    Exhausted,
    /// A dependency is down or the server is full. The same request may work later.
    Unavailable,
    DeadlineExceeded,
    /// Our own fault. The message is logged, and callers are told nothing of it.
    Internal,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        let (reason, message) = (Cow::Borrowed(kind.into()), message.to_string());
        Self { kind, reason, message, retry_after: None }
    }

    pub fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub fn unavailable(message: impl Display) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn internal(message: impl Display) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    pub fn exhausted(message: impl Display, retry_after: Duration) -> Self {
        Self { retry_after: Some(retry_after), ..Self::new(ErrorKind::Exhausted, message) }
    }

    pub fn overloaded() -> Self {
        Self::unavailable("the server has more work than it can take: try again shortly")
            .because("overloaded")
    }

    pub fn token_revoked() -> Self {
        Self::new(ErrorKind::Unauthenticated, "the token has been revoked").because("token_revoked")
    }

    /// The answer both for a memory that does not exist and for one that the caller may not see.
    pub fn no_such_memory(id: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, format!("no memory has the id {id}"))
    }

    /// Replaces the kind's general reason with a more exact one.
    #[must_use]
    pub fn because(mut self, reason: impl Into<Cow<'static, str>>) -> Self {
        self.reason = reason.into();
        self
    }

    /// Names the field or item that the error is about.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// Whether waiting, with nothing else changed, can cure it.
    pub fn is_transient(&self) -> bool {
        matches!(self.kind, ErrorKind::Unavailable | ErrorKind::DeadlineExceeded)
    }
}
