//! A table with a header, as spreadsheets save one.

use std::{cmp::Reverse, io::Read};

use csv::{Reader, ReaderBuilder, StringRecord};
use itertools::Itertools as _;
use scrubjay_core::{Error, Result};
use serde_json::{Map, Value};

use super::Format;
use crate::{input::Input, record::Column, sink::Sink};

pub(super) const FORMAT: Format = Format {
    name: "csv",
    recognises: |input| input.has_extension(&["csv", "tsv"]) || Header::find(input).is_some(),
    read,
};

/// The first is in no text. It keeps the commas of a table that has only one column.
const SEPARATORS: [u8; 5] = [0x1f, b',', b';', b'\t', b'|'];
const ROWS_ABOVE_HEADER: usize = 50;
/// Ends a table that was copied out of Markdown.
const FENCE: &str = "```";
/// Follows the file. The parser takes a quote that is never closed to run to the end, and so
/// would put this in a cell.
const END: &str = "\n\0\n";

struct Header {
    separator: u8,
    /// How many rows are above it.
    index: usize,
    cells: StringRecord,
}

impl Header {
    /// The row that names the most fields, which a title such as "Notes" does not.
    fn find(input: &Input) -> Option<Self> {
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            let rows = table(input.head.as_bytes(), separator).into_records().map_while(Result::ok);
            let header = move |(index, cells)| Self { separator, index, cells };
            rows.take(ROWS_ABOVE_HEADER).enumerate().map(header)
        });
        let scored = candidates.filter_map(|header| {
            let known = Column::assign(&header.cells).into_iter().flatten().collect_vec();
            let named = header.cells.iter().filter(|cell| !cell.trim().is_empty()).count();
            let score = (Reverse(known.len()), Reverse(named), header.index);
            known.iter().any(|column| column.is_content()).then_some((score, header))
        });
        scored.min_by_key(|(score, _)| *score).map(|(_, header)| header)
    }

    fn record(&self, cells: &StringRecord) -> Result<Value> {
        if cells.iter().skip(self.cells.len()).any(|cell| !cell.trim().is_empty()) {
            return Err(Error::invalid(format!(
                "it has {} cells and the header has {}: put quotes around text that holds {:?}",
                cells.len(),
                self.cells.len(),
                char::from(self.separator),
            )));
        }
        let mut record = Map::new();
        for (index, name) in self.cells.iter().map(str::trim).enumerate() {
            let name = match name.is_empty() || record.contains_key(name) {
                true => format!("column {}", index + 1),
                false => name.to_owned(),
            };
            record.insert(name, cells.get(index).into());
        }
        Ok(record.into())
    }
}

fn read(input: &Input, sink: &mut Sink) -> Result<()> {
    let missing = || input.fault("no row names a column `content`, `text` or `memory`");
    let header = Header::find(input).ok_or_else(missing)?;
    let mut rows = table(input.text()?.chain(END.as_bytes()), header.separator);
    let mut cells = StringRecord::new();
    for index in 0.. {
        if !rows.read_record(&mut cells).map_err(|error| input.fault(error))? {
            break;
        }
        // A record's own position is that of the blank lines before it.
        let start = rows.position().line() - cells.as_slice().matches('\n').count() as u64;
        let is_blank = cells.iter().all(|cell| ["", FENCE, END.trim()].contains(&cell.trim()));
        if cells.as_slice().ends_with(END) {
            return Err(input.place(start).fault("a quote is opened and never closed"));
        }
        if index > header.index && !is_blank && cells != header.cells {
            sink.record(input.place(start - 1), header.record(&cells))?;
        }
    }
    Ok(())
}

fn table<Text: Read>(text: Text, separator: u8) -> Reader<Text> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
}
