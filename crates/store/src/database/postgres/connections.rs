//! Reading a URL, and connecting to it.

use std::{io, time::Duration};

use scrubjay_core::{Error, Result};
use sqlx::{
    AnyConnection, AnyPool, ConnectOptions as _, Connection as _,
    any::{AnyConnectOptions, AnyPoolOptions},
};
use tokio::time::timeout;

use crate::database::fault::{describe, is_outage, outage, silence};

/// The longest wait for a connection, whether it has to be made or to come free.
pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);

/// How long a connection gets to finish an abandoned query and roll back, before it is closed.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(2);

/// The driver ignores any other, and a misspelt `sslmode` must not pass for a secure one.
const PARAMETERS: [&str; 13] = [
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "statement-cache-capacity",
    "user",
];

/// Its errors quote no part of the URL, which may hold a password.
pub(super) fn parse(url: &str) -> Result<AnyConnectOptions> {
    let mut options: AnyConnectOptions = url.parse().map_err(Error::invalid)?;
    let url = &mut options.database_url;
    if !["postgres", "postgresql"].contains(&url.scheme()) {
        return Err(Error::invalid("it must start with postgres://"));
    }
    if url.query_pairs().any(|(name, _)| !PARAMETERS.contains(&name.as_ref())) {
        let known = PARAMETERS.join(", ");
        return Err(Error::invalid(format!("it has a parameter that is not one of {known}")));
    }
    if !url.query_pairs().any(|(name, _)| name == "application_name") {
        url.query_pairs_mut().append_pair("application_name", "scrubjay");
    }
    Ok(options.disable_statement_logging())
}

pub(super) fn pool(options: &AnyConnectOptions, size: u32) -> AnyPool {
    AnyPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(CONNECT_TIMEOUT)
        .after_connect(|connection, _| Box::pin(require_primary(connection)))
        // Beginning a transaction is the test.
        .test_before_acquire(false)
        // The ping follows the rollback of a dropped session. The pool would wait for ever for it.
        .after_release(|connection, _| {
            Box::pin(async {
                timeout(RELEASE_TIMEOUT, connection.ping()).await.map_err(io::Error::from)??;
                Ok(true)
            })
        })
        .connect_lazy_with(options.clone())
}

/// During a failover the address may lead to a standby. A connection that stayed there would read
/// old rows, fail every write, and take locks that the primary knows nothing of. Asking once is
/// enough, since a server becomes a standby only by restarting.
pub(super) async fn require_primary(connection: &mut AnyConnection) -> sqlx::Result<()> {
    let query = sqlx::query_scalar("SELECT pg_is_in_recovery()");
    let is_standby: bool = query.fetch_one(connection).await?;
    if is_standby {
        return Err(io::Error::other("the server is a standby").into());
    }
    Ok(())
}

/// A connection outside the pools. Its locks end with it, however it is dropped.
pub(super) async fn connect(options: &AnyConnectOptions) -> Result<AnyConnection> {
    let connecting = timeout(CONNECT_TIMEOUT, options.connect());
    connecting.await.map_err(|_| silence())?.map_err(refusal)
}

/// While starting, what is not an outage is for the operator to put right.
pub(super) fn refusal(error: sqlx::Error) -> Error {
    use io::ErrorKind::{InvalidData, NotFound, PermissionDenied};
    let refused = |cause| Error::invalid(cause).because("database_refused");
    match &error {
        // The driver reports an untrusted certificate, and an unreadable one, as failures of I/O.
        sqlx::Error::Io(cause) if cause.kind() == InvalidData => {
            refused(format!("TLS with PostgreSQL failed: {cause}"))
        }
        sqlx::Error::Io(cause) if [NotFound, PermissionDenied].contains(&cause.kind()) => {
            refused(format!("cannot open a certificate, key or socket for PostgreSQL: {cause}"))
        }
        _ if is_outage(&error) => outage(describe(&error)),
        _ => refused(format!("cannot use PostgreSQL: {}", describe(&error))),
    }
}
