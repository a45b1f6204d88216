//! Another program's SQLite file, read as rows of JSON.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read as _},
    path::{Path, PathBuf},
    sync::Arc,
};

use futures::executor::block_on;
use itertools::Itertools as _;
use scrubjay_core::{Error, Result};
use serde::de::DeserializeOwned;
use sqlx::{AssertSqlSafe, ConnectOptions as _, SqliteConnection, sqlite::SqliteConnectOptions};
use tempfile::TempDir;

use crate::{Place, input::Input, json};

const MAGIC: &[u8; 16] = b"SQLite format 3\0";
const ROWS_AT_ONCE: i64 = 500;

pub(crate) struct Database<'a> {
    input: &'a Input,
    connection: SqliteConnection,
    _copy: TempDir,
}

pub(crate) fn is_sqlite(input: &Input) -> bool {
    let mut start = [0; MAGIC.len()];
    File::open(&input.path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *MAGIC
}

impl<'a> Database<'a> {
    /// Opens a copy, since even reading a file that has a write-ahead log writes beside it.
    pub(crate) fn open(input: &'a Input) -> Result<Self> {
        let copy = || {
            let folder = TempDir::new()?;
            let file = folder.path().join("copy.db");
            for (from, to) in
                [(input.path.to_path_buf(), file.clone()), (log_of(&input.path), log_of(&file))]
            {
                if from.exists() {
                    io::copy(&mut File::open(from)?, &mut File::create(to)?)?;
                }
            }
            io::Result::Ok((folder, file))
        };
        let (folder, file) = copy().map_err(|error| input.fault(error))?;
        let connection = block_on(SqliteConnectOptions::new().filename(file).connect());
        let mut connection = connection.map_err(|error| input.fault(error))?;
        match block_on(
            sqlx::query_scalar::<_, String>("PRAGMA quick_check(1)").fetch_one(&mut connection),
        ) {
            Ok(verdict) if verdict == "ok" => Ok(Self { input, connection, _copy: folder }),
            _ => Err(input.fault("the database is damaged or cut short")),
        }
    }

    /// Empty if there is no such table.
    pub(crate) fn columns(&mut self, table: &str) -> Result<Vec<String>> {
        let query =
            sqlx::query_scalar("SELECT name FROM pragma_table_info(?) WHERE type <> 'BLOB'")
                .bind(table);
        block_on(query.fetch_all(&mut self.connection)).map_err(|error| self.input.fault(error))
    }

    /// Calls `each` with every row of a table, if it exists. Blobs and nulls are left out.
    pub(crate) fn rows<Row: DeserializeOwned>(
        &mut self,
        table: &'static str,
        mut each: impl FnMut(Place, Result<Row>) -> Result<()>,
    ) -> Result<()> {
        let is_plain =
            |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let pairs = self
            .columns(table)?
            .into_iter()
            .filter(is_plain)
            .map(|name| format!("'{name}', \"{name}\""))
            .join(", ");
        let text = format!(
            "SELECT rowid, json_patch('{{}}', json_object({pairs})) FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
        );
        let (file, mut after) = (Arc::<Path>::from(self.input.path.join(table)), i64::MIN);
        while !pairs.is_empty() {
            let query = sqlx::query_as(AssertSqlSafe(text.clone())).bind(after).bind(ROWS_AT_ONCE);
            let rows: Vec<(i64, Vec<u8>)> = block_on(query.fetch_all(&mut self.connection))
                .map_err(|error| self.input.fault(error))?;
            let Some(&(last, _)) = rows.last() else { break };
            after = last;
            for (number, row) in rows {
                let row = str::from_utf8(&row).map_err(|_| Error::invalid("it is not UTF-8"));
                let place = Place { file: file.clone(), line: number.unsigned_abs() };
                each(place, row.and_then(json::parse).and_then(json::shaped))?;
            }
        }
        Ok(())
    }

    /// A table that others refer to, so that a row which cannot be read is a fault of the whole.
    pub(crate) fn all<Row: DeserializeOwned>(
        &mut self,
        table: &'static str,
    ) -> Result<Vec<(Place, Row)>> {
        let mut rows = Vec::new();
        self.rows(table, |place, row| {
            row.map_err(|error| error.at(&place)).map(|row| rows.push((place, row)))
        })?;
        Ok(rows)
    }
}

fn log_of(file: &Path) -> PathBuf {
    let mut name = OsString::from(file);
    name.push("-wal");
    name.into()
}
