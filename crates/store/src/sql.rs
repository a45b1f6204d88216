//! Composing SQL. Only string literals become SQL text; every other value is bound.

use std::fmt::Write as _;

use jiff::Timestamp;
use scrubjay_core::{
    Digest, Error, EventId, JobId, Kind, MemoryId, ProjectId, Result, Role, RunId, TenantId,
    TokenId, UserId, Visibility,
    bus::Step,
    graph::{EntityKey, Relation},
    lifecycle::Fading,
    task::{LockPath, TaskId, TaskStatus},
};
use serde::Serialize;
use sqlx::{Any, AssertSqlSafe, any::AnyArguments, query::Query};

use crate::{Cause, JobRole, database::Dialect};

/// Builds a statement or a fragment. Each `?` takes the next argument: a value or another fragment.
macro_rules! sql {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        $crate::sql::Sql::new($template, [$($crate::sql::Sql::from($argument)),*])
    };
}
pub(crate) use sql;

/// A value for a column that holds JSON.
pub(crate) fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// Both databases take at least 32,766 values a statement.
pub(crate) const ROWS_PER_STATEMENT: usize = 500;

#[derive(Debug, Clone, Default)]
pub(crate) struct Sql(Vec<Piece>);

#[derive(Debug, Clone)]
enum Piece {
    Literal(&'static str),
    Integer(Option<i64>),
    Real(f64),
    Text(Option<String>),
    Blob(Vec<u8>),
}

impl Sql {
    pub(crate) fn new<const N: usize>(template: &'static str, arguments: [Self; N]) -> Self {
        debug_assert_eq!(template.matches('?').count(), N, "{template}");
        let mut arguments = arguments.into_iter();
        let mut pieces = Vec::with_capacity(2 * N + 1);
        for literal in template.split('?') {
            pieces.push(Piece::Literal(literal));
            pieces.extend(arguments.next().into_iter().flat_map(|argument| argument.0));
        }
        Self(pieces)
    }

    pub(crate) fn join(separator: &'static str, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut pieces = Vec::new();
        for part in parts {
            if !pieces.is_empty() {
                pieces.push(Piece::Literal(separator));
            }
            pieces.extend(part.0);
        }
        Self(pieces)
    }

    /// The right side of an `IN`. It is padded to a power of two by repeating its last value, so
    /// that lists of every length share a few prepared statements.
    pub(crate) fn list<Value: Into<Self>>(values: impl IntoIterator<Item = Value>) -> Self {
        let mut values: Vec<Self> = values.into_iter().map(Into::into).collect();
        let Some(last) = values.last().cloned() else { return sql!("(NULL)") };
        values.resize(values.len().next_power_of_two(), last);
        sql!("(?)", Self::join(", ", values))
    }

    pub(crate) fn into_query(self, dialect: Dialect) -> Result<Query<'static, Any, AnyArguments>> {
        let (mut text, mut count) = (String::new(), 0);
        for piece in &self.0 {
            match (piece, dialect) {
                (Piece::Literal(literal), _) => text.push_str(literal),
                // PostgreSQL cannot hold one, and both engines should answer alike.
                (Piece::Text(Some(value)), _) if value.contains('\0') => {
                    return Err(Error::invalid("a value holds a NUL character"));
                }
                // SQLite finds a numbered parameter by a linear search. The plus changes no value,
                // but keeps the planner from peeking at it and then compiling again for each new one.
                (_, Dialect::Sqlite) => text.push_str("+?"),
                (_, Dialect::Postgres) => {
                    count += 1;
                    _ = write!(text, "${count}");
                }
            }
        }
        let query = sqlx::query(AssertSqlSafe(text));
        Ok(self.0.into_iter().fold(query, |query, piece| match piece {
            Piece::Literal(_) => query,
            Piece::Integer(value) => query.bind(value),
            Piece::Real(value) => query.bind(value),
            Piece::Text(value) => query.bind(value),
            Piece::Blob(value) => query.bind(value),
        }))
    }
}

macro_rules! bind {
    ($($($type:ty),+ => |$value:ident| $piece:expr;)+) => {$($(
        impl From<$type> for Sql {
            fn from($value: $type) -> Self {
                use Piece::*;
                Self(vec![$piece])
            }
        }
    )+)+};
}

bind! {
    i64 => |value| Integer(Some(value));
    i32, u32, bool => |value| Integer(Some(value.into()));
    usize => |value| Integer(Some(value.try_into().unwrap_or(i64::MAX)));
    f64 => |value| Real(value);
    &TaskId, &LockPath, TaskStatus, &TokenId, Role => |value| Text(Some(value.to_string()));
    Vec<u8> => |value| Blob(value);
    String => |value| Text(Some(value));
    Timestamp => |time| Integer(Some(time.as_microsecond()));
    Option<Timestamp> => |time| Integer(time.map(Timestamp::as_microsecond));
    Option<Digest>, Option<Role>, Option<&ProjectId>, Option<&TokenId>, Option<&UserId>
        => |value| Text(value.map(|value| value.to_string()));
    Option<String> => |text| Text(text);
    &EntityKey => |key| Text(Some(key.0.clone()));
    Kind, &Kind, Visibility, Step, &Step, Relation, Cause, JobRole, Fading
        => |value| Text(Some(<&str>::from(value).to_owned()));
    &str, &String, &TenantId, &UserId, &ProjectId, MemoryId, &MemoryId, EventId, JobId, RunId, Digest, &Digest,
        uuid::Uuid, jiff::civil::Date        => |value| Text(Some(value.to_string()));
}
