//! The few pieces of a query that differ between engines.

use std::time::Duration;

use scrubjay_core::TenantId;

use super::postgres;
use crate::sql::{Sql, sql};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

impl Dialect {
    /// Makes a transaction the tenant's only writer until it ends, and shows it the tenant's rows.
    /// On SQLite every transaction is the only writer already.
    pub(crate) fn enter(self, tenant: &TenantId) -> Option<Sql> {
        (self == Self::Postgres).then(|| {
            sql!(
                "SELECT set_config('scrubjay.tenant', ?, true), pg_advisory_xact_lock(?)",
                tenant,
                postgres::lock_key("tenant", tenant.as_str()),
            )
        })
    }

    /// The condition that `column` is among the rows of `select` that no other transaction is
    /// changing. An update under it never waits.
    pub(crate) fn among_unlocked(self, column: Sql, select: Sql) -> Sql {
        match self {
            Self::Sqlite => sql!("? IN (?)", column, select),
            // An array is made once, where a subquery may be run again for each row.
            Self::Postgres => sql!("? = ANY (ARRAY(? FOR UPDATE SKIP LOCKED))", column, select),
        }
    }

    /// The condition that a row with these key columns is among those that `rest`, a query from its
    /// `FROM` on, finds in the same table.
    pub(crate) fn among(self, key: Sql, rest: Sql) -> Sql {
        match self {
            Self::Sqlite => sql!("(?) IN (SELECT ? ?)", key.clone(), key, rest),
            Self::Postgres => sql!("ctid = ANY (ARRAY(SELECT ctid ?))", rest),
        }
    }

    /// A text column that holds JSON, ready for `->>`.
    pub(crate) fn json(self, column: Sql) -> Sql {
        match self {
            Self::Sqlite => column,
            Self::Postgres => sql!("CAST(? AS json)", column),
        }
    }

    /// Text that tells a database from one restored from its dump, in a query on `settings`.
    pub(crate) fn incarnation(self) -> Sql {
        match self {
            Self::Sqlite => sql!("''"),
            Self::Postgres => sql!(
                "'.' || settings.tableoid || '.' || \
                 (SELECT oid FROM pg_database WHERE datname = current_database())"
            ),
        }
    }

    /// How long to wait for an answer, where a network can lose one.
    pub(crate) fn answer_timeout(self) -> Option<Duration> {
        (self == Self::Postgres).then_some(postgres::ANSWER_TIMEOUT)
    }
}
