//! The files of a backup, checked against its manifest.

use std::{
    fs,
    path::{Path, PathBuf},
};

use encoding_rs::UTF_8;
use scrubjay_core::Result;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use sha2::{Digest as _, Sha256};

use crate::{Place, input::Input, json};

pub(super) const MANIFEST: &str = "manifest.json";
const SCHEMA: &str = "schema.surql";
const NEWEST_MAJOR_VERSION: u32 = 2;

pub(super) struct Backup {
    folder: PathBuf,
    manifest: Manifest,
    manifest_file: Input,
    /// The size of the files that have been read.
    bytes: u64,
}

#[derive(Deserialize)]
struct Manifest {
    cm_version: String,
    schema_hash: String,
    row_counts: Value,
    size_bytes: Option<u64>,
}

impl Backup {
    /// `input` is the folder, or its manifest.
    pub(super) fn open(input: &Input) -> Result<Self> {
        let parent = input.path.parent().filter(|_| input.path.ends_with(MANIFEST));
        let folder = parent.unwrap_or(&input.path).to_owned();
        let manifest_file = Input::open(folder.join(MANIFEST), None)?;
        let manifest = serde_json::from_str(&manifest_file.head).map_err(|error| {
            manifest_file.place(error.line() as u64).fault("the manifest is cut short or altered")
        })?;
        let manifest = json::shaped(manifest).map_err(|error| manifest_file.fault(error))?;
        let mut backup = Self { folder, manifest, manifest_file, bytes: 0 };
        backup.check_version()?;
        backup.check_schema()?;
        Ok(backup)
    }

    /// Calls `each` with every row of a table. A row that Synaptra would not write fails the whole.
    pub(super) fn table<Row: DeserializeOwned>(
        &mut self,
        name: &str,
        mut each: impl FnMut(Place, Row) -> Result<()>,
    ) -> Result<()> {
        let expected =
            self.manifest.row_counts.pointer(&format!("/{name}")).and_then(Value::as_u64);
        let expected = expected
            .ok_or_else(|| self.line_of("row_counts").fault(format!("`{name}` has no count")))?;
        let file = Input::open(self.folder.join(format!("{name}.ndjson")), Some(UTF_8))?;
        let (mut rows, mut last_line) = (0, 0);
        file.lines(|place, line| {
            let row = json::parse(line).and_then(json::shaped).map_err(|error| error.at(&place))?;
            (rows, last_line) = (rows + 1, place.line);
            if rows > expected {
                return Err(place.fault(format!("the manifest counts only {expected} rows")));
            }
            each(place, row)
        })?;
        if rows < expected {
            let cause =
                format!("the file ends after {rows} rows, and the manifest counts {expected}");
            return Err(file.place(last_line + 1).fault(cause));
        }
        self.bytes += size(&file.path);
        Ok(())
    }

    /// Only a warning, since a copy that changes line ends changes the size too.
    pub(super) fn size_mismatch(&self) -> Option<String> {
        let stated = self.manifest.size_bytes.filter(|&stated| stated != self.bytes)?;
        Some(format!(
            "{}: the backup had {stated} bytes and has {}, so a file may have been edited",
            self.line_of("size_bytes"),
            self.bytes,
        ))
    }

    fn check_version(&self) -> Result<()> {
        match self.manifest.cm_version.split('.').next().and_then(|major| major.parse::<u32>().ok())
        {
            Some(major) if major > NEWEST_MAJOR_VERSION => {
                Err(self.line_of("cm_version").fault(format!(
                    "Synaptra {major} wrote it, and the newest known is {NEWEST_MAJOR_VERSION}"
                )))
            }
            _ => Ok(()),
        }
    }

    fn check_schema(&mut self) -> Result<()> {
        let file = Input::open(self.folder.join(SCHEMA), Some(UTF_8))?;
        let schema = fs::read(&file.path).map_err(|error| file.fault(error))?;
        if !hex::encode(Sha256::digest(&schema)).eq_ignore_ascii_case(&self.manifest.schema_hash) {
            let cause = format!("its hash is not the one at {}", self.line_of("schema_hash"));
            return Err(file.fault(cause));
        }
        self.bytes += schema.len() as u64;
        Ok(())
    }

    fn line_of(&self, field: &str) -> Place {
        let index = self.manifest_file.head.lines().position(|line| line.contains(field));
        self.manifest_file.place(index.unwrap_or(0) as u64 + 1)
    }
}

fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}
