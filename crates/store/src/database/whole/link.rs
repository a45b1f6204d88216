//! A connection outside the pools, and what it can tell of its database.

use scrubjay_core::{Error, Result};
use sqlx::{AnyConnection, AssertSqlSafe, Connection as _, Executor as _};

use super::{Schema, Table};
use crate::database::{Dialect, fault::fault};

const SQLITE_COLUMNS: &str = "\
    SELECT t.name || '.' || c.name FROM pragma_table_list t, pragma_table_info(t.name) c \
    WHERE t.schema = 'main' AND t.type <> 'view' AND t.name NOT GLOB 'sqlite_*' \
        AND t.name <> '_sqlx_migrations'";
const POSTGRES_COLUMNS: &str = "\
    SELECT t.relname || '.' || attname \
    FROM pg_class history JOIN pg_class t USING (relnamespace, relowner) \
        JOIN pg_attribute ON attrelid = t.oid AND attnum > 0 AND NOT attisdropped \
    WHERE history.oid = to_regclass('_sqlx_migrations') AND t.oid <> history.oid \
        AND t.relkind IN ('r', 'p')";

pub(super) struct Link {
    pub(super) connection: AnyConnection,
    pub(super) dialect: Dialect,
}

impl Link {
    pub(super) async fn run(&mut self, statements: impl Into<String>) -> Result<()> {
        self.connection.execute(AssertSqlSafe(statements.into())).await.map(drop).map_err(fault)
    }

    pub(super) async fn texts(&mut self, query: &'static str) -> Result<Vec<String>> {
        sqlx::query_scalar(query).fetch_all(&mut self.connection).await.map_err(fault)
    }

    pub(super) async fn close(self) -> Result<()> {
        self.connection.close().await.map_err(fault)
    }

    /// How many migrations the database has had.
    pub(super) async fn version(&mut self) -> Result<usize> {
        let history = match self.dialect {
            Dialect::Sqlite => "SELECT name FROM sqlite_schema WHERE name = '_sqlx_migrations'",
            Dialect::Postgres => "SELECT 'found' WHERE to_regclass('_sqlx_migrations') IS NOT NULL",
        };
        if self.texts(history).await?.is_empty() {
            return Ok(0);
        }
        Ok(self.texts("SELECT description FROM _sqlx_migrations WHERE success").await?.len())
    }

    /// The database's schema. What it lacks would be left out of a copy, and so is refused.
    pub(super) async fn schema(&mut self) -> Result<Schema> {
        let version = self.version().await?;
        if version == 0 {
            return Err(Error::unavailable("the database has no tables: no server has used it"));
        }
        let schema = Schema::at(version).await.map_err(|error| error.at("the database"))?;
        let columns = match self.dialect {
            Dialect::Sqlite => SQLITE_COLUMNS,
            Dialect::Postgres => POSTGRES_COLUMNS,
        };
        match self.texts(columns).await?.into_iter().find(|column| !schema.has(column)) {
            None => Ok(schema),
            Some(column) => Err(Error::invalid(format!(
                "the database has a column {column} that no migration made, and a backup would lack it"
            ))),
        }
    }

    pub(super) async fn tenants(&mut self) -> Result<Vec<String>> {
        self.texts("SELECT id FROM tenants ORDER BY id").await
    }

    /// The tenants to act as, in turn, to reach every row of `table`: none where all rows show at once.
    pub(super) async fn turns<'a>(
        &mut self,
        table: &Table,
        tenants: &'a [String],
    ) -> Result<Vec<Option<&'a str>>> {
        let is_walled = self.dialect == Dialect::Postgres && {
            let query = sqlx::query_scalar("SELECT row_security_active($1)").bind(table.quoted());
            query.fetch_one(&mut self.connection).await.map_err(fault)?
        };
        Ok(if is_walled {
            tenants.iter().map(|id| Some(id.as_str())).collect()
        } else {
            vec![None]
        })
    }

    /// Makes row-level security show and admit the rows of `tenant`.
    pub(super) async fn act_as(&mut self, tenant: Option<&str>) -> Result<()> {
        if let (Dialect::Postgres, Some(tenant)) = (self.dialect, tenant) {
            let query = sqlx::query("SELECT set_config('scrubjay.tenant', $1, true)").bind(tenant);
            self.connection.execute(query).await.map_err(fault)?;
        }
        Ok(())
    }
}
