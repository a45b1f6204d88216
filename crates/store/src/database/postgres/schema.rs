//! Readying a database at start, while other processes may be doing the same.

use scrubjay_core::{Error, Result};
use sqlx::{
    AnyConnection, Connection as _, Executor as _, any::AnyConnectOptions, migrate::MigrateError,
};

use super::{
    NO_TRANSACTION_TIMEOUT,
    connections::{connect, refusal},
    lock_key, roles,
};
use crate::database::{
    Dialect,
    migrations::{LATEST_VERSION, migrator},
};

/// The first release with `idle_session_timeout`, which frees the locks of a lost process.
const OLDEST_RELEASE: i64 = 14;

/// A migration may take long, but a process that falls silent in one must not hold up the rest.
const SETTINGS: &str = "SET statement_timeout = 0; SET lock_timeout = 0; \
     SET idle_session_timeout = '30s'; SET idle_in_transaction_session_timeout = '30s'; \
     SET default_transaction_isolation = 'read committed'; SET client_min_messages = warning";

/// Whom sessions act as, and where their tables are. Both are quoted as SQL names.
pub(super) struct Identity {
    pub(super) role: String,
    pub(super) schema: String,
}

/// What a URL leads to.
struct Login {
    role: String,
    database: String,
}

pub(super) async fn prepare(
    service: &AnyConnectOptions,
    owner: Option<&AnyConnectOptions>,
) -> Result<Identity> {
    let mut connection = connect(service).await?;
    let login = inspect(&mut connection).await?;
    if let Some(owner) = owner {
        connection.close().await.map_err(refusal)?;
        connection = connect(owner).await.map_err(|error| error.at("the migration URL"))?;
        if inspect(&mut connection).await?.database != login.database {
            return Err(Error::invalid("the migration URL must name the database URL's database"));
        }
    }
    connection.execute(SETTINGS).await.map_err(refusal)?;
    connection.execute(NO_TRANSACTION_TIMEOUT).await.map_err(refusal)?;
    // The migrator's own lock would end before the grants, which also fail if made twice at once.
    let lock = sqlx::query("SELECT pg_advisory_lock($1)").bind(lock_key("schema", ""));
    connection.execute(lock).await.map_err(refusal)?;

    let role = if is_anothers(&mut connection).await? {
        require_migrated(&mut connection).await?;
        login.role
    } else {
        migrate(&mut connection).await?;
        let role = match owner {
            Some(_) => login.role,
            None => roles::restricted(&mut connection).await?.unwrap_or(login.role),
        };
        roles::grant(&mut connection, &role).await?;
        role
    };
    let names = sqlx::query_as(
        "SELECT quote_ident($1), CAST(CAST(relnamespace AS regnamespace) AS TEXT) FROM pg_class \
         WHERE oid = to_regclass('_sqlx_migrations')",
    );
    let (role, schema) = names.bind(role).fetch_one(&mut connection).await.map_err(refusal)?;
    connection.close().await.map_err(refusal)?;
    Ok(Identity { role, schema })
}

/// Refuses a server that is too old, and a database that cannot hold every character.
async fn inspect(connection: &mut AnyConnection) -> Result<Login> {
    let query = sqlx::query_as(
        "SELECT CAST(current_user AS TEXT), CAST(current_database() AS TEXT), \
            CAST(current_setting('server_version_num') AS BIGINT) / 10000, \
            current_setting('server_encoding')",
    );
    let (role, database, release, encoding): (String, String, i64, String) =
        query.fetch_one(connection).await.map_err(refusal)?;
    if release < OLDEST_RELEASE {
        let message = format!("PostgreSQL {release} is too old: use {OLDEST_RELEASE} or later");
        return Err(Error::invalid(message));
    }
    // SQL_ASCII stores bytes as they come.
    if !["UTF8", "SQL_ASCII"].contains(&encoding.as_str()) {
        return Err(Error::invalid(format!("the database's encoding is {encoding}: use UTF8")));
    }
    Ok(Login { role, database })
}

/// Whether the tables exist, and belong to a role whose rights this one lacks.
async fn is_anothers(connection: &mut AnyConnection) -> Result<bool> {
    let query = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM pg_class WHERE oid = to_regclass('_sqlx_migrations') \
            AND NOT pg_has_role(relowner, 'USAGE'))",
    );
    query.fetch_one(connection).await.map_err(refusal)
}

async fn require_migrated(connection: &mut AnyConnection) -> Result<()> {
    let query = sqlx::query_scalar("SELECT count(*) FROM _sqlx_migrations WHERE success");
    let applied: i64 = query.fetch_one(connection).await.map_err(refusal)?;
    if usize::try_from(applied).is_ok_and(|applied| applied >= LATEST_VERSION) {
        return Ok(());
    }
    Err(Error::invalid("the database needs migrating: give its owner's URL as the migration URL"))
}

async fn migrate(connection: &mut AnyConnection) -> Result<()> {
    let mut migrator = migrator(Dialect::Postgres);
    migrator.set_locking(false);
    // The future of `run` is not `Send` when it borrows a connection.
    migrator.run_direct(None, connection, false).await.map_err(|error| match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => {
            refusal(error).at("migrating")
        }
        error => Error::internal(error),
    })
}
