//! PostgreSQL: a server that many processes share.

mod connections;
mod leader;
mod roles;
mod schema;
mod transactions;

use scrubjay_core::{Digest, Error, Result};
use sqlx::{AnyConnection, Executor as _};

pub(super) use self::{
    leader::lead,
    transactions::{ANSWER_TIMEOUT, Transactions},
};
use super::{Engine, Store};
use crate::sql::sql;

impl Store {
    /// Connects to PostgreSQL and migrates it, through `migration_url` if there is one. Any number
    /// of processes may do so at once. It keeps up to `connections` open, and at least two.
    ///
    /// The error is transient only if the server is down, and not if it refuses these settings.
    pub async fn open_postgres(
        url: &str,
        migration_url: Option<&str>,
        connections: u32,
    ) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let service = connections::parse(url).map_err(|error| error.at("the database URL"))?;
        let owner = migration_url.map(connections::parse).transpose();
        let owner = owner.map_err(|error| error.at("the migration URL"))?;
        let identity = schema::prepare(&service, owner.as_ref()).await?;
        let writers = connections.div_ceil(3).max(1);
        let store = Self::new(
            connections::pool(&service, connections.saturating_sub(writers).max(1)),
            connections::pool(&service, writers),
            Engine::Postgres(Transactions::new(&identity)),
        );
        store.require_row_security().await?;
        Ok(store)
    }

    /// Asks from within a real session, so that the answer covers whatever role it ended up with.
    async fn require_row_security(&self) -> Result<()> {
        let query =
            sql!("SELECT CAST(current_user AS TEXT) WHERE NOT row_security_active('memories')");
        let mut session = self.read_across().await?;
        match session.fetch(query, |row| row.next::<String>()).await?.pop() {
            None => Ok(()),
            Some(role) => Err(Error::invalid(format!(
                "row-level security does not bind the role {role}: give the database URL a role \
                 that is not a superuser and lacks BYPASSRLS"
            ))
            .because("unrestricted_role")),
        }
    }
}

/// Servers before PostgreSQL 17 lack the setting, and would refuse a plain `SET`.
const NO_TRANSACTION_TIMEOUT: &str =
    "SELECT set_config(name, '0', false) FROM pg_settings WHERE name = 'transaction_timeout'";

/// A connection for copying a whole database, which no limit meant for a request may cut short.
pub(super) async fn connect_for_long(url: &str) -> Result<AnyConnection> {
    const SETTINGS: &str = "SET statement_timeout = 0; SET lock_timeout = 0; SET jit = off; \
         SET idle_in_transaction_session_timeout = '10min'; SET synchronous_commit = on";
    let options = connections::parse(url).map_err(|error| error.at("the database URL"))?;
    let mut connection = connections::connect(&options).await?;
    connection.execute(SETTINGS).await.map_err(connections::refusal)?;
    connection.execute(NO_TRANSACTION_TIMEOUT).await.map_err(connections::refusal)?;
    Ok(connection)
}

/// The number of an advisory lock. Such locks are the database's own, not the whole server's.
pub(super) fn lock_key(purpose: &str, name: &str) -> i64 {
    Digest::of(["scrubjay", purpose, name]).to_uuid().as_u64_pair().0.cast_signed()
}
