//! What a backup holds. It is written last, so a folder without one is no backup.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{Read as _, Write as _},
    path::Path,
};

use jiff::Timestamp;
use scrubjay_core::{Error, Result};
use scrubjay_store::Schema;
use serde::{Deserialize, Serialize};

use crate::{
    OTHER_SCHEMA,
    disk::{self, cannot_read, cannot_write},
};

pub(crate) const FILE: &str = "manifest.json";
pub(crate) const FORMAT: usize = 1;
pub(crate) const BOM: &[u8] = "\u{feff}".as_bytes();
const MOST_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the layout of files and lines.
    pub(crate) scrubjay_backup: usize,
    pub schema_version: usize,
    pub created_at: Timestamp,
    /// The release that made it.
    pub release: String,
    pub(crate) tables: BTreeMap<String, Summary>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub(crate) rows: u64,
    pub(crate) bytes: u64,
    pub(crate) sha256: String,
}

/// What every later format will still have.
#[derive(Deserialize)]
struct Header {
    scrubjay_backup: usize,
    schema_version: usize,
}

impl Manifest {
    pub fn memories(&self) -> u64 {
        self.tables.get("memories").map_or(0, |summary| summary.rows)
    }

    pub fn bytes(&self) -> u64 {
        self.tables.values().fold(0, |sum, summary| sum.saturating_add(summary.bytes))
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let (path, mut bytes) = (folder.join(FILE), Vec::new());
        let read = File::open(&path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
        read.map_err(cannot_read(&path))?;
        let json = bytes.strip_prefix(BOM).unwrap_or(&bytes);
        let damaged = |error| Error::invalid(error).at(path.display());
        let header: Header = serde_json::from_slice(json).map_err(damaged)?;
        for (key, found, latest) in [
            ("scrubjay_backup", header.scrubjay_backup, FORMAT),
            ("schema_version", header.schema_version, Schema::LATEST),
        ] {
            if !(1..=latest).contains(&found) {
                let text = String::from_utf8_lossy(json);
                let line = 1 + text.lines().take_while(|line| !line.contains(key)).count();
                let message = format!(
                    "{}, line {line}: {key} is {found}, and this release reads up to {latest}: \
                     use a newer release",
                    path.display(),
                );
                return Err(Error::invalid(message).because(OTHER_SCHEMA));
            }
        }
        serde_json::from_slice(json).map_err(damaged)
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<()> {
        let path = folder.join(FILE);
        let json = serde_json::to_string_pretty(self).map_err(Error::internal)?;
        let mut file = disk::create_file(&path)?;
        writeln!(file, "{json}").and_then(|()| file.sync_all()).map_err(cannot_write(&path))
    }
}
