//! A real folder against a server in memory.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod accidents;
mod files;
mod index;
mod interleaving;
mod server;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use scrubjay_core::Result;
use scrubjay_sync::{Folder, Ledger, Options, Report, sync};
use tempfile::TempDir;

use crate::server::Mock;

/// Somebody's machine, with a folder and its ledger.
struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        let machine = Self(TempDir::new().unwrap());
        fs::create_dir(machine.path("")).unwrap();
        machine
    }

    /// A machine and a server that agree on these topics, each of which holds its own name.
    fn synced(names: &[&str]) -> (Self, Mock) {
        let (machine, server) = (Self::new(), Mock::default());
        names.iter().for_each(|name| machine.write(name, format!("{name}\n")));
        machine.sync(&server);
        (machine, server)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("notes").join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// The text of every file but the index.
    fn files(&self) -> BTreeMap<String, String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names
            .filter(|name| name != "MEMORY.md")
            .map(|name| (name.clone(), self.read(&name)))
            .collect()
    }

    fn sync_with(&self, server: &Mock, options: &Options) -> Result<Report> {
        let folder = Folder::open(&self.path(""), Path::new(""))?.unwrap();
        sync(&folder, server, &mut Ledger::open(&self.0.path().join("ledgers"), "mock")?, options)
    }

    /// What happened to each file but the index, in words.
    fn sync(&self, server: &Mock) -> Vec<String> {
        let events = self.sync_with(server, &Options::default()).unwrap().events;
        events.iter().filter(|event| event.file != "MEMORY.md").map(ToString::to_string).collect()
    }

    fn is_in_step(&self, server: &Mock) -> bool {
        self.sync_with(server, &Options::default()).unwrap().events.is_empty()
    }
}
