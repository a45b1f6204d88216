//! Reading a row's columns into the domain's types.

use jiff::Timestamp;
use scrubjay_core::{
    Body, Digest, Error, EventId, JobId, MemoryId, ProjectId, Result, Role, RunId, TenantId,
    TokenId, UserId,
    activity::{Habits, Scene},
    bus::Step,
    graph::{EntityKey, Relation},
    lifecycle::{Deed, Fading},
    task::{TaskId, TaskStatus},
};
use sqlx::{Row as _, ValueRef as _, any::AnyRow};

/// A row, read from left to right.
pub(crate) struct Row {
    row: AnyRow,
    column: usize,
}

impl Row {
    pub(crate) fn new(row: AnyRow) -> Self {
        Self { row, column: 0 }
    }

    pub(crate) fn next<T: Column>(&mut self) -> Result<T> {
        self.column += 1;
        T::read(&self.row, self.column - 1)
    }
}

pub(crate) trait Column: Sized {
    fn read(row: &AnyRow, index: usize) -> Result<Self>;
}

impl<T: Column> Column for Option<T> {
    fn read(row: &AnyRow, index: usize) -> Result<Self> {
        let is_null = row.try_get_raw(index).map_err(Error::internal)?.is_null();
        (!is_null).then(|| T::read(row, index)).transpose()
    }
}

macro_rules! columns {
    ($($($type:ty),+ => |$value:ident: $stored:ty| $convert:expr;)+) => {$($(
        impl Column for $type {
            fn read(row: &AnyRow, index: usize) -> Result<Self> {
                let $value: $stored = row.try_get(index).map_err(Error::internal)?;
                $convert.map_err(|_| {
                    // A parser's own message could quote memory text.
                    Error::internal(format!("column {index} is not a {}", stringify!($type)))
                })
            }
        }
    )+)+};
}

columns! {
    i32, u32, usize => |value: i64| value.try_into();
    bool => |value: i64| Result::<_>::Ok(value != 0);
    f64 => |value: f64| Result::<_>::Ok(value);
    String => |value: String| Result::<_>::Ok(value);
    TaskId, TaskStatus, TokenId, Role => |text: &str| text.parse();
    Vec<u8> => |value: Vec<u8>| Result::<_>::Ok(value);
    Timestamp => |micros: i64| Timestamp::from_microsecond(micros);
    Body, Deed, Habits, Scene, crate::Before, crate::knowledge::Base, serde_json::Value => |json: &str| serde_json::from_str(json);
    EntityKey => |key: String| Result::<_>::Ok(EntityKey(key));
    MemoryId, EventId, JobId, RunId, Fading, TenantId, UserId, ProjectId, Digest, Step, Relation, crate::Cause, uuid::Uuid,
        jiff::civil::Date => |text: &str| text.parse();
}
