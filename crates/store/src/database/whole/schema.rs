//! The tables of any version, learnt by running its migrations on an empty database.

use itertools::Itertools as _;
use scrubjay_core::{Error, Result};
use sqlx::{AnyConnection, Connection as _};

use crate::database::{
    Dialect,
    fault::fault,
    migrations::{LATEST_VERSION, migrator},
};

const TENANT: &str = "tenant";

#[derive(Debug, Clone)]
pub struct Schema {
    pub version: usize,
    /// Each comes after those that it refers to.
    pub tables: Vec<Table>,
}

#[derive(Debug, Clone)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    pub r#type: ColumnType,
    pub is_required: bool,
    /// Its place in the primary key, from 1, or else 0.
    key_position: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ColumnType {
    Integer,
    Real,
    Text,
    Blob,
}

/// One column of one row.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

impl Schema {
    pub const LATEST: usize = LATEST_VERSION;

    pub async fn at(version: usize) -> Result<Self> {
        if !(1..=Self::LATEST).contains(&version) {
            let message = format!(
                "it has schema version {version}, and this release knows 1 to {}: use a newer release",
                Self::LATEST,
            );
            return Err(Error::invalid(message).because("other_schema"));
        }
        sqlx::any::install_default_drivers();
        let mut model = AnyConnection::connect("sqlite::memory:").await.map_err(fault)?;
        migrate(&mut model, version).await?;
        let names = sqlx::query_scalar(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*' \
             AND name <> '_sqlx_migrations' ORDER BY name",
        );
        let mut tables = Vec::new();
        for name in names.fetch_all(&mut model).await.map_err(fault)? {
            tables.push(describe(&mut model, name).await?);
        }
        Ok(Self { version, tables: parents_first(tables)? })
    }

    /// Takes a name of the form `table.column`.
    pub(super) fn has(&self, name: &str) -> bool {
        let (table, column) = name.split_once('.').unwrap_or_default();
        let table = self.tables.iter().find(|each| each.name == table);
        table.is_some_and(|table| table.columns.iter().any(|each| each.name == column))
    }
}

impl Table {
    pub(super) fn quoted(&self) -> String {
        quoted(&self.name)
    }

    pub(super) fn column_list(&self) -> String {
        self.columns.iter().map(|column| quoted(&column.name)).join(", ")
    }

    pub(super) fn tenant_of<'a>(&self, row: &'a [Cell]) -> Option<&'a str> {
        match row.get(self.columns.iter().position(|column| column.name == TENANT)?)? {
            Cell::Text(tenant) => Some(tenant),
            _ => None,
        }
    }

    /// An order that is the same in every engine: by tenant, then by key, or with none by every column.
    pub(super) fn order(&self, dialect: Dialect) -> String {
        let has_key = self.columns.iter().any(|column| column.key_position > 0);
        let term = |column: &Column| {
            let by_locale = dialect == Dialect::Postgres && column.r#type == ColumnType::Text;
            let collation = if by_locale { r#" COLLATE "C""# } else { "" };
            let nulls = if has_key { "" } else { " NULLS FIRST" };
            format!("{}{collation}{nulls}", quoted(&column.name))
        };
        self.columns
            .iter()
            .filter(|column| !has_key || column.key_position > 0 || column.name == TENANT)
            .sorted_by_key(|column| (column.name != TENANT, column.key_position))
            .map(term)
            .join(", ")
    }
}

/// Brings a SQLite database up to `version`.
pub(super) async fn migrate(connection: &mut AnyConnection, version: usize) -> Result<()> {
    let version = version.try_into().map_err(Error::internal)?;
    let migrator = migrator(Dialect::Sqlite);
    migrator.run_direct(Some(version), connection, false).await.map_err(Error::internal)
}

/// A table, and the names of the others that it refers to.
async fn describe(model: &mut AnyConnection, name: String) -> Result<(Table, Vec<String>)> {
    let columns = sqlx::query_as(r#"SELECT name, type, "notnull", pk FROM pragma_table_info(?)"#);
    let columns = columns.bind(&name).fetch_all(&mut *model).await.map_err(fault)?;
    let column = |(name, r#type, not_null, key_position): (String, String, i64, i64)| {
        let r#type = r#type.parse().map_err(|_| Error::internal(format!("{name} is a {type}")))?;
        Ok(Column { name, r#type, is_required: not_null != 0, key_position })
    };
    let columns = columns.into_iter().map(column).collect::<Result<_>>()?;
    let parents = sqlx::query_scalar(r#"SELECT "table" FROM pragma_foreign_key_list(?)"#);
    let parents = parents.bind(&name).fetch_all(model).await.map_err(fault)?;
    Ok((Table { name, columns }, parents))
}

fn parents_first(mut waiting: Vec<(Table, Vec<String>)>) -> Result<Vec<Table>> {
    let mut tables: Vec<Table> = Vec::new();
    while !waiting.is_empty() {
        let is_placed = |name: &String| tables.iter().any(|table| table.name == *name);
        let next = waiting.iter().position(|(_, parents)| parents.iter().all(is_placed));
        let next = next.ok_or_else(|| Error::internal("tables refer to each other in a circle"))?;
        tables.push(waiting.remove(next).0);
    }
    Ok(tables)
}

/// Names come from the migrations, never from a backup.
fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}
