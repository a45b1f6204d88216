//! Every row of a database as it stood at one instant. Writers do not wait for it.

use futures::TryStreamExt as _;
use scrubjay_core::Result;
use sqlx::{AssertSqlSafe, Row as _, any::AnyRow};

use super::{Cell, ColumnType, Database, LAST_BACKUP, Link, Schema, Table};
use crate::database::{Dialect, fault::fault};

pub struct Snapshot {
    link: Link,
    schema: Schema,
    tenants: Vec<String>,
}

impl Database {
    /// It migrates nothing, so a new release can back up a database before it first serves it.
    pub async fn snapshot(&self) -> Result<Snapshot> {
        let mut link = self.connect().await?;
        let begin = match link.dialect {
            Dialect::Sqlite => "BEGIN",
            Dialect::Postgres => "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        };
        link.run(begin).await?;
        Ok(Snapshot { schema: link.schema().await?, tenants: link.tenants().await?, link })
    }
}

impl Snapshot {
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Hands over the rows of `table` one at a time, in an order that is the same in every engine.
    pub async fn read(
        &mut self,
        table: &Table,
        mut take: impl AsyncFnMut(Vec<Cell>) -> Result<()>,
    ) -> Result<()> {
        // These describe one database, and are not true of its copy. Lacking an epoch, a copy makes
        // its own, and so has its index rebuilt.
        let condition = match table.name.as_str() {
            "settings" => format!("WHERE name NOT IN ('epoch', '{LAST_BACKUP}')"),
            _ => String::new(),
        };
        let query = format!(
            "SELECT {} FROM {} {condition} ORDER BY {}",
            table.column_list(),
            table.quoted(),
            table.order(self.link.dialect),
        );
        for tenant in self.link.turns(table, &self.tenants).await? {
            self.link.act_as(tenant).await?;
            let mut rows =
                sqlx::query(AssertSqlSafe(query.as_str())).fetch(&mut self.link.connection);
            while let Some(row) = rows.try_next().await.map_err(fault)? {
                take(cells(table, &row).map_err(fault)?).await?;
            }
        }
        Ok(())
    }

    pub async fn close(self) -> Result<()> {
        self.link.close().await
    }
}

fn cells(table: &Table, row: &AnyRow) -> sqlx::Result<Vec<Cell>> {
    let cell = |(index, column): (usize, &super::Column)| {
        let cell = match column.r#type {
            ColumnType::Integer => row.try_get::<Option<_>, _>(index)?.map(Cell::Integer),
            ColumnType::Real => row.try_get::<Option<_>, _>(index)?.map(Cell::Real),
            ColumnType::Text => row.try_get::<Option<_>, _>(index)?.map(Cell::Text),
            ColumnType::Blob => row.try_get::<Option<_>, _>(index)?.map(Cell::Blob),
        };
        Ok(cell.unwrap_or(Cell::Null))
    };
    table.columns.iter().enumerate().map(cell).collect()
}
