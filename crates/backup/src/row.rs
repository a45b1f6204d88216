//! A row as a JSON object. Errors name a column and never quote a value, which may be a memory.

use std::{collections::HashMap, io::Write as _};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use scrubjay_core::{Error, Result};
use scrubjay_store::{Cell, Column, ColumnType, Table};
use serde_json::value::RawValue;

/// Appends the object to `line`, all but its closing brace.
pub(crate) fn write_open(table: &Table, row: &[Cell], line: &mut Vec<u8>) -> Result<()> {
    for (index, (Column { name, .. }, cell)) in table.columns.iter().zip(row).enumerate() {
        write!(line, "{}\"{name}\":", if index == 0 { '{' } else { ',' })
            .map_err(Error::internal)?;
        let line = &mut *line;
        match cell {
            Cell::Null => serde_json::to_writer(line, &()),
            Cell::Integer(number) => serde_json::to_writer(line, number),
            Cell::Real(number) if number.is_finite() => serde_json::to_writer(line, number),
            Cell::Real(_) => return Err(Error::internal(format!("{name} is not a finite number"))),
            Cell::Text(text) => serde_json::to_writer(line, text),
            Cell::Blob(bytes) => serde_json::to_writer(line, &BASE64_STANDARD.encode(bytes)),
        }
        .map_err(Error::internal)?;
    }
    Ok(())
}

/// Reads a line that has each of the table's columns, and its checksum.
pub(crate) fn read(table: &Table, line: &[u8]) -> Result<Vec<Cell>> {
    let members: HashMap<&str, &RawValue> =
        serde_json::from_slice(line).map_err(|_| Error::invalid("it is not a JSON object"))?;
    if members.len() > table.columns.len() + 1 {
        return Err(Error::invalid("it has a column that the table lacks"));
    }
    let cell = |column @ Column { name, r#type, .. }: &Column| {
        let json = members.get(name.as_str()).map(|json| json.get());
        let json = json.ok_or_else(|| Error::invalid(format!("{name} is missing")))?;
        read_cell(column, json).ok_or_else(|| Error::invalid(format!("{name} is not valid {type}")))
    };
    table.columns.iter().map(cell).collect()
}

fn read_cell(column: &Column, json: &str) -> Option<Cell> {
    if json == "null" {
        return (!column.is_required).then_some(Cell::Null);
    }
    let text = || serde_json::from_str::<String>(json).ok();
    match column.r#type {
        ColumnType::Integer => json.parse().ok().map(Cell::Integer),
        // serde_json's own parser can be off in the last digit.
        ColumnType::Real => json.parse().ok().filter(|real: &f64| real.is_finite()).map(Cell::Real),
        ColumnType::Text => text().map(Cell::Text),
        ColumnType::Blob => BASE64_STANDARD.decode(text()?).ok().map(Cell::Blob),
    }
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };
    use scrubjay_store::{Cell, ColumnType, Schema};

    use super::{read, write_open};

    #[tokio::test]
    async fn any_row_of_any_table_reads_back_exactly_and_no_part_of_one_does() {
        let schema = Schema::at(Schema::LATEST).await.unwrap();
        let config =
            Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
        let values = (any::<i64>(), prop::num::f64::NORMAL, "(?s).{0,20}", any::<Vec<u8>>());
        proptest!(config, |((integer, real, text, blob) in values, cut: prop::sample::Index)| {
            for table in &schema.tables {
                let row = Vec::from_iter(table.columns.iter().map(|column| match column.r#type {
                    ColumnType::Integer => Cell::Integer(integer),
                    ColumnType::Real => Cell::Real(real),
                    ColumnType::Text => Cell::Text(text.clone()),
                    ColumnType::Blob => Cell::Blob(blob.clone()),
                }));
                let mut line = Vec::new();
                write_open(table, &row, &mut line).unwrap();
                line.push(b'}');
                prop_assert!(!line.contains(&b'\n'));
                prop_assert_eq!(read(table, &line).unwrap(), row);
                prop_assert!(read(table, &line[..cut.index(line.len())]).is_err());
            }
        });
    }
}
