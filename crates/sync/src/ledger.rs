//! What each side held at the last sync.

use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File},
    io::{self, Write as _},
    path::{Path, PathBuf},
};

use scrubjay_core::{Digest, Error, Result};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::{Topic, folder::failure, form::Key, index};

/// The record of one folder's syncs with one server. It lies outside the folder, so that git never
/// carries it to another machine, and it has digests in place of text.
pub struct Ledger {
    pub(crate) state: State,
    saved: State,
    file: PathBuf,
    _turn: File,
}

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct State {
    /// Which copy of the folder, on which branch, was synced.
    pub(crate) checkout: String,
    pub(crate) topics: BTreeMap<Key, Entry>,
    pub(crate) index: index::Base,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) file_name: String,
    pub(crate) id: String,
    pub(crate) version: i32,
    pub(crate) stored_at: String,
    /// The gist of the file, and that of the server's text.
    pub(crate) file: Digest,
    pub(crate) stored: Digest,
    /// The file has text that the server does not.
    pub(crate) is_redacted: bool,
}

impl Ledger {
    /// Opens the ledger for `server` among a folder's, which are kept in `shelf`. It waits until no
    /// other sync of that folder has one open.
    pub fn open(shelf: &Path, server: &str) -> Result<Self> {
        let file = shelf.join(format!("{}.json", Digest::of([server])));
        let open = || {
            let mut builder = DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            builder.recursive(true).create(shelf)?;
            // Windows locks only a file that is open to read or write.
            let turn =
                File::options().create(true).read(true).append(true).open(shelf.join("lock"))?;
            turn.lock()?;
            let state: State = match fs::read(&file) {
                // To start afresh is always safe.
                Ok(bytes) => serde_json::from_slice(&bytes).unwrap_or_default(),
                Err(error) if error.kind() == io::ErrorKind::NotFound => State::default(),
                Err(error) => return Err(error),
            };
            Ok(Self { saved: state.clone(), state, file: file.clone(), _turn: turn })
        };
        open().map_err(|error| failure(error).at(file.display()))
    }

    /// How many files the folder had after the last sync.
    pub fn topics(&self) -> usize {
        self.state.topics.len()
    }

    pub(crate) fn save(&mut self) -> Result<()> {
        if self.state == self.saved {
            return Ok(());
        }
        let bytes = serde_json::to_vec(&self.state).map_err(Error::internal)?;
        let write = || -> io::Result<()> {
            let mut draft = NamedTempFile::new_in(self.file.with_file_name("."))?;
            draft.write_all(&bytes)?;
            draft.as_file().sync_all()?;
            draft.persist(&self.file)?;
            Ok(())
        };
        write().map_err(|error| failure(error).at(self.file.display()))?;
        self.saved = self.state.clone();
        Ok(())
    }
}

impl Entry {
    pub(crate) fn is_at(&self, topic: &Topic) -> bool {
        (&self.id, self.version, &self.stored_at) == (&topic.id, topic.version, &topic.stored_at)
    }
}
