//! One table's file. Each line ends with a checksum of the rows so far, which shows the first line
//! that was changed, moved or lost.

use std::{
    fs::File,
    io::{BufRead as _, BufReader, BufWriter, Read as _, Write as _},
    path::{Path, PathBuf},
};

use scrubjay_core::{Error, Result};
use scrubjay_store::{Cell, Table};
use sha2::{Digest as _, Sha256};

use crate::{
    disk::{self, cannot_read, cannot_write},
    manifest::{BOM, Summary},
    row,
};

/// Many times the longest row.
const LINE_BYTES: u64 = 64 << 20;
const ENDING_BYTES: usize = r#","_crc":"00000000"}"#.len();

#[derive(Default)]
struct Sums {
    crc: crc32fast::Hasher,
    sha: Sha256,
    rows: u64,
    bytes: u64,
}

impl Sums {
    /// Takes in an open row, and returns what must end its line.
    fn add(&mut self, open_row: &[u8]) -> String {
        self.crc.update(open_row);
        let ending = format!(",\"_crc\":\"{:08x}\"}}\n", self.crc.clone().finalize());
        self.sha.update(open_row);
        self.sha.update(&ending);
        self.rows += 1;
        self.bytes += (open_row.len() + ending.len()) as u64;
        ending
    }

    fn summary(&self) -> Summary {
        Summary {
            rows: self.rows,
            bytes: self.bytes,
            sha256: hex::encode(self.sha.clone().finalize()),
        }
    }
}

fn path_of(folder: &Path, table: &Table) -> PathBuf {
    folder.join(format!("{}.ndjson", table.name))
}

pub(crate) struct Writer<'a> {
    table: &'a Table,
    path: PathBuf,
    file: BufWriter<File>,
    line: Vec<u8>,
    sums: Sums,
}

impl<'a> Writer<'a> {
    pub(crate) fn create(folder: &Path, table: &'a Table) -> Result<Self> {
        let path = path_of(folder, table);
        let file = BufWriter::with_capacity(1 << 16, disk::create_file(&path)?);
        Ok(Self { table, path, file, line: Vec::new(), sums: Sums::default() })
    }

    pub(crate) fn write(&mut self, row: &[Cell]) -> Result<()> {
        self.line.clear();
        row::write_open(self.table, row, &mut self.line)?;
        let ending = self.sums.add(&self.line);
        self.line.extend(ending.as_bytes());
        self.file.write_all(&self.line).map_err(cannot_write(&self.path))
    }

    pub(crate) fn finish(mut self) -> Result<Summary> {
        let synced = self.file.flush().and_then(|()| self.file.get_ref().sync_all());
        synced.map(|()| self.sums.summary()).map_err(cannot_write(&self.path))
    }
}

/// Gives a file's rows, and ends with an error unless they are those that the manifest sums up.
pub(crate) struct Reader<'a> {
    table: &'a Table,
    expected: &'a Summary,
    path: PathBuf,
    file: BufReader<File>,
    line: Vec<u8>,
    line_number: u64,
    sums: Sums,
}

impl<'a> Reader<'a> {
    pub(crate) fn open(folder: &Path, table: &'a Table, expected: &'a Summary) -> Result<Self> {
        let path = path_of(folder, table);
        let file =
            BufReader::with_capacity(1 << 16, File::open(&path).map_err(cannot_read(&path))?);
        Ok(Self {
            table,
            expected,
            path,
            file,
            line: Vec::new(),
            line_number: 0,
            sums: Sums::default(),
        })
    }

    fn read_row(&mut self) -> Result<Option<Vec<Cell>>> {
        loop {
            self.line.clear();
            self.line_number += 1;
            let read = (&mut self.file).take(LINE_BYTES).read_until(b'\n', &mut self.line);
            if read.map_err(Error::invalid)? == 0 {
                return self.check_whole().map(|()| None);
            }
            // What an editor or a copy to Windows adds is no damage.
            let line = self.line.strip_prefix(BOM).unwrap_or(&self.line).trim_ascii();
            if line.is_empty() {
                continue;
            }
            let (open_row, ending) = line.split_at(line.len().saturating_sub(ENDING_BYTES));
            if self.sums.add(open_row).trim_end().as_bytes() != ending {
                return Err(Error::invalid(
                    "it was altered or cut short: its checksum does not match",
                ));
            }
            return row::read(self.table, line).map(Some);
        }
    }

    fn check_whole(&self) -> Result<()> {
        let (found, listed) = (self.sums.rows, self.expected.rows);
        if found != listed {
            let message =
                format!("the file ends after {found} rows, and the manifest lists {listed}");
            return Err(Error::invalid(message));
        }
        if self.sums.summary() != *self.expected {
            return Err(Error::invalid("the file's size or SHA-256 is not that in the manifest"));
        }
        Ok(())
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Vec<Cell>>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.read_row();
        row.map_err(|error| {
            error.at(format_args!("{}, line {}", self.path.display(), self.line_number))
        })
        .transpose()
    }
}
