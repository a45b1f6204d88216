//! Inserting a stream of rows, a bounded batch at a time.

use std::mem;

use itertools::Itertools as _;
use scrubjay_core::Result;
use sqlx::AssertSqlSafe;

use super::{Cell, ColumnType, Link, Table};
use crate::database::{Dialect, fault::fault};

const BATCH_ROWS: usize = 100;
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct Loader<'a> {
    link: &'a mut Link,
    table: &'a Table,
    /// All of one tenant, since row-level security admits no more in a statement.
    batch: Vec<Vec<Cell>>,
    bytes: usize,
    inserted: usize,
}

impl<'a> Loader<'a> {
    pub(super) fn new(link: &'a mut Link, table: &'a Table) -> Self {
        Self { link, table, batch: Vec::new(), bytes: 0, inserted: 0 }
    }

    pub(super) async fn push(&mut self, row: Vec<Cell>) -> Result<()> {
        let is_full = self.batch.len() == BATCH_ROWS || self.bytes >= BATCH_BYTES;
        if is_full || self.tenant() != self.table.tenant_of(&row) {
            self.flush().await?;
        }
        self.bytes += row.iter().map(size).sum::<usize>();
        self.batch.push(row);
        Ok(())
    }

    pub(super) async fn flush(&mut self) -> Result<()> {
        let (table, batch) = (self.table, self.batch.len());
        if batch == 0 {
            return Ok(());
        }
        let statement = format!(
            "INSERT INTO {} ({}) VALUES ({})",
            table.quoted(),
            table.column_list(),
            self.placeholders(),
        );
        let rows = mem::take(&mut self.batch);
        self.link.act_as(self.table.tenant_of(&rows[0])).await?;
        // Keeping a statement for each size of batch would take much memory.
        let mut query = sqlx::query(AssertSqlSafe(statement)).persistent(batch == BATCH_ROWS);
        for (cell, column) in rows.into_iter().flatten().zip(self.table.columns.iter().cycle()) {
            query = match (cell, column.r#type) {
                (Cell::Integer(value), _) => query.bind(value),
                (Cell::Real(value), _) => query.bind(value),
                (Cell::Text(value), _) => query.bind(value),
                (Cell::Blob(value), _) => query.bind(value),
                (Cell::Null, ColumnType::Integer) => query.bind(None::<i64>),
                (Cell::Null, ColumnType::Real) => query.bind(None::<f64>),
                (Cell::Null, ColumnType::Text) => query.bind(None::<String>),
                (Cell::Null, ColumnType::Blob) => query.bind(None::<Vec<u8>>),
            };
        }
        let (first, last) = (self.inserted + 1, self.inserted + batch);
        let place = || format!("rows {first} to {last} of {}", self.table.name);
        query.execute(&mut self.link.connection).await.map_err(|error| fault(error).at(place()))?;
        (self.inserted, self.bytes) = (last, 0);
        Ok(())
    }

    fn tenant(&self) -> Option<&str> {
        self.table.tenant_of(self.batch.first()?)
    }

    fn placeholders(&self) -> String {
        let width = self.table.columns.len();
        let placeholder = |number| match self.link.dialect {
            Dialect::Sqlite => "?".to_owned(),
            Dialect::Postgres => format!("${number}"),
        };
        let row = |row| (1..=width).map(|column| placeholder(row * width + column)).join(", ");
        (0..self.batch.len()).map(row).join("), (")
    }
}

fn size(cell: &Cell) -> usize {
    match cell {
        Cell::Text(text) => text.len(),
        Cell::Blob(bytes) => bytes.len(),
        Cell::Null | Cell::Integer(_) | Cell::Real(_) => 0,
    }
}
