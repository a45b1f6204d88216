//! Sorting a driver's errors into outages, which waiting cures, and faults of ours.

use std::{fmt::Display, time::Duration};

use scrubjay_core::{Error, Result};
use sqlx::{error::DatabaseError, postgres::PgDatabaseError};
use tokio::time::timeout;

/// Busy, an I/O error, and a full disk.
const SQLITE_OUTAGES: [u32; 3] = [5, 10, 13];

/// Prefixes of SQLSTATE codes.
const POSTGRES_OUTAGES: [&str; 9] = [
    "08",    // The connection failed.
    "25006", // The server is a standby, as during a failover.
    "25P03", // The transaction sat idle for too long.
    "25P04", // The transaction took too long.
    "40",    // The transaction was rolled back to let another through.
    "53",    // The server is out of disk, memory or connections.
    "55P03", // The wait for a lock was too long.
    "57",    // The statement took too long, or the server is stopping or starting.
    "58",    // The server met an I/O error.
];

/// The class of errors whose messages quote the offending value.
const POSTGRES_BAD_DATA: &str = "22";

/// Awaits a call to the driver. No answer within `limit` is an outage.
pub(crate) async fn answer<T>(
    limit: Option<Duration>,
    call: impl Future<Output = sqlx::Result<T>>,
) -> Result<T> {
    let outcome = match limit {
        Some(limit) => timeout(limit, call).await.map_err(|_| silence())?,
        None => call.await,
    };
    outcome.map_err(fault)
}

pub(super) fn fault(error: sqlx::Error) -> Error {
    if is_outage(&error) { outage(describe(&error)) } else { Error::internal(describe(&error)) }
}

pub(super) fn outage(cause: impl Display) -> Error {
    Error::unavailable(format!("the database is unavailable: {cause}"))
        .because("database_unavailable")
}

pub(super) fn silence() -> Error {
    outage("it did not answer in time")
}

pub(super) fn is_outage(error: &sqlx::Error) -> bool {
    match error {
        sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => true,
        sqlx::Error::Database(error) => is_server_outage(error.as_ref()),
        _ => false,
    }
}

fn is_server_outage(error: &dyn DatabaseError) -> bool {
    match error.try_downcast_ref::<PgDatabaseError>() {
        Some(error) => POSTGRES_OUTAGES.iter().any(|prefix| error.code().starts_with(prefix)),
        None => {
            let code = error.code().and_then(|code| code.parse::<u32>().ok());
            code.is_some_and(|code| SQLITE_OUTAGES.contains(&(code & 0xff)))
        }
    }
}

/// Words an error without the values of any row, which PostgreSQL puts in an error's details.
pub(super) fn describe(error: &sqlx::Error) -> String {
    match error.as_database_error().and_then(|error| error.try_downcast_ref::<PgDatabaseError>()) {
        Some(error) if error.code().starts_with(POSTGRES_BAD_DATA) => {
            format!("a value was refused (SQLSTATE {})", error.code())
        }
        Some(error) => format!("{} (SQLSTATE {})", error.message(), error.code()),
        None if matches!(error, sqlx::Error::PoolTimedOut) => {
            "no connection could be made, or came free, in time".to_owned()
        }
        None => error.to_string(),
    }
}
