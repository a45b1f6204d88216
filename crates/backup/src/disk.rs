//! Files and folders that only their owner can open, and that appear whole or not at all.

use std::{
    fmt::Display,
    fs::{self, DirBuilder, File},
    io,
    path::{Path, PathBuf},
};

use jiff::{Timestamp, civil::DateTime, tz::Offset};
use scrubjay_core::{Error, Result};
use tempfile::TempDir;

use crate::CANNOT_WRITE;

/// Begins the name of a folder of unfinished work, which a kill leaves behind.
pub(crate) const UNFINISHED: &str = ".unfinished-";
const TIME_IN_NAMES: &str = "%Y%m%dT%H%M%S%.3fZ";

pub(crate) fn cannot_write<Cause: Display>(path: &Path) -> impl Fn(Cause) -> Error {
    move |cause| {
        Error::internal(format!("cannot write {}: {cause}", path.display())).because(CANNOT_WRITE)
    }
}

pub(crate) fn cannot_read(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::invalid(format!("cannot read {}: {cause}", path.display()))
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(cannot_write(path))
}

pub(crate) fn create_file(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path).map_err(cannot_write(path))
}

/// A folder in `parent` that goes when it is dropped.
pub(crate) fn scratch_in(parent: &Path) -> Result<TempDir> {
    create_folder(parent)?;
    let prefix = stamped(UNFINISHED, scrubjay_core::time::now()) + "_";
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(&prefix).tempdir_in(parent).map_err(cannot_write(parent))
}

/// Renames a file or a folder, such that a power cut leaves the old one or all of the new.
pub(crate) fn put_in_place(from: &Path, to: &Path) -> Result<()> {
    sync(from)?;
    fs::rename(from, to).map_err(cannot_write(to))?;
    to.parent().map_or(Ok(()), sync)
}

pub(crate) fn sync(path: &Path) -> Result<()> {
    // Windows cannot open a folder, and syncs only a file that is open for writing.
    if cfg!(windows) && path.is_dir() {
        return Ok(());
    }
    let file = File::options().read(true).write(cfg!(windows)).open(path);
    file.and_then(|file| file.sync_all()).map_err(cannot_write(path))
}

pub(crate) fn remove_folder(path: &Path) -> Result<()> {
    fs::remove_dir_all(path).map_err(cannot_write(path))
}

pub(crate) fn stamped(prefix: &str, time: Timestamp) -> String {
    format!("{prefix}{}", time.strftime(TIME_IN_NAMES))
}

/// The folders in `parent`, which need not exist.
pub(crate) fn folders_in(parent: &Path) -> Result<Vec<PathBuf>> {
    match fs::read_dir(parent) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => {
            let paths = entries.map_err(cannot_read(parent))?.flatten().map(|entry| entry.path());
            Ok(paths.filter(|path| path.is_dir()).collect())
        }
    }
}

/// The time in a name that [`stamped`] made.
pub(crate) fn stamp_of(path: &Path, prefix: &str) -> Option<Timestamp> {
    let rest = path.file_name()?.to_str()?.strip_prefix(prefix)?;
    let stamp = if prefix == UNFINISHED { rest.split_once('_')?.0 } else { rest };
    Offset::UTC.to_timestamp(DateTime::strptime("%Y%m%dT%H%M%S%.fZ", stamp).ok()?).ok()
}
