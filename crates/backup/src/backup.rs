//! One backup: writing it, checking it and loading it.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use itertools::Itertools as _;
use scrubjay_core::{Error, ErrorKind, Result, time};
use scrubjay_store::{Database, Draft, Schema, Table};
use serde::Serialize;

use crate::{
    Manifest, OTHER_SCHEMA, disk,
    lines::{Reader, Writer},
    manifest,
};

#[derive(Debug, Clone, Serialize)]
pub struct Backup {
    pub folder: PathBuf,
    #[serde(flatten)]
    pub manifest: Manifest,
}

impl Backup {
    /// Reads the manifest alone.
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(Self { manifest: Manifest::read(folder)?, folder: folder.to_owned() })
    }

    /// Makes the folder `name` in `parent`, which appears only once it is whole.
    pub(crate) async fn write(database: &Database, parent: &Path, name: &str) -> Result<Self> {
        let folder = parent.join(name);
        if folder.exists() {
            return Err(Error::new(ErrorKind::Conflict, format!("{} exists", folder.display())));
        }
        let (created_at, mut snapshot) = (time::now(), database.snapshot().await?);
        let (schema, scratch) = (snapshot.schema().clone(), disk::scratch_in(parent)?);
        let mut tables = BTreeMap::new();
        for table in &schema.tables {
            let mut writer = Writer::create(scratch.path(), table)?;
            snapshot.read(table, async |row| writer.write(&row)).await?;
            tables.insert(table.name.clone(), writer.finish()?);
        }
        snapshot.close().await?;
        let manifest = Manifest {
            scrubjay_backup: manifest::FORMAT,
            schema_version: schema.version,
            created_at,
            release: env!("CARGO_PKG_VERSION").to_owned(),
            tables,
        };
        manifest.write(scratch.path())?;
        disk::put_in_place(scratch.path(), &folder)?;
        Ok(Self { folder, manifest })
    }

    /// Refuses a backup that a restore would have to migrate.
    pub fn require_latest_schema(&self) -> Result<()> {
        let (found, latest) = (self.manifest.schema_version, Schema::LATEST);
        if found == latest {
            return Ok(());
        }
        let message = format!("schema_version is {found}, and this release's is {latest}");
        Err(self.in_manifest(message).because(OTHER_SCHEMA))
    }

    /// Checks every file, line, checksum and type.
    pub async fn verify(&self) -> Result<()> {
        for table in &self.schema().await?.tables {
            self.rows(table)?.try_for_each(|row| row.map(drop))?;
        }
        Ok(())
    }

    /// Also restores it on trial, into a folder within `scratch` that is then removed.
    pub async fn verify_deeply(&self, scratch: &Path) -> Result<()> {
        self.load(disk::scratch_in(scratch)?.path()).await.map(drop)
    }

    /// Makes a SQLite file of the latest version in `folder`, checking all that it reads.
    pub(crate) async fn load(&self, folder: &Path) -> Result<PathBuf> {
        let (schema, file) = (self.schema().await?, folder.join("restored.db"));
        disk::create_file(&file)?;
        let mut draft = Draft::begin(&file, &schema).await.map_err(disk::cannot_write(&file))?;
        let filling = async {
            for table in &schema.tables {
                draft.fill(table, self.rows(table)?).await?;
            }
            draft.finish().await
        };
        filling.await.map_err(|error| match error.kind {
            ErrorKind::Unavailable => disk::cannot_write(&file)(error),
            // The rows break a rule of the schema.
            ErrorKind::Internal => Error::invalid(error).at(self.folder.display()),
            _ => error,
        })?;
        Ok(file)
    }

    async fn schema(&self) -> Result<Schema> {
        let schema = Schema::at(self.manifest.schema_version).await?;
        let names = schema.tables.iter().map(|table| &table.name).sorted();
        if names.eq(self.manifest.tables.keys()) {
            return Ok(schema);
        }
        Err(self
            .in_manifest(format!("its tables are not those of schema version {}", schema.version)))
    }

    fn rows<'a>(&'a self, table: &'a Table) -> Result<Reader<'a>> {
        Reader::open(&self.folder, table, &self.manifest.tables[&table.name])
    }

    fn in_manifest(&self, message: String) -> Error {
        Error::invalid(message).at(self.folder.join(manifest::FILE).display())
    }
}
