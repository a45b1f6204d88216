//! Deletions, and telling them from accidents.

use std::collections::{BTreeSet, HashMap};

use scrubjay_core::Result;

use super::{Deletions, Pass};
use crate::{
    Change, Topic,
    folder::{File, changed_meanwhile},
    form::Key,
    index,
};

/// More deletions than this on one side, or of all of several topics, wait for the user.
const ROUTINE_DELETIONS: usize = 10;

/// What is left of a topic that was deleted on one side, and has not changed on the other.
pub(super) enum Deleted {
    InFolder(Topic),
    OnServer(File),
}

impl Pass<'_> {
    /// Forgets whatever the ledger says of a server that has since been wiped, replaced or restored
    /// from a backup, so that its gaps and older texts are not taken for changes.
    pub(super) fn recognise_server(&mut self) -> Result<()> {
        let listed: HashMap<_, _> = self.topics.values().map(|topic| (&topic.id, topic)).collect();
        let (mut erased, mut rolled_back) = (BTreeSet::new(), BTreeSet::new());
        for entry in self.state.topics.values() {
            match listed.get(&entry.id) {
                Some(topic) if topic.version <= entry.version && !entry.is_at(topic) => {
                    rolled_back.insert(entry.id.clone());
                }
                None if !self.server.holds(&entry.id)? => _ = erased.insert(entry.id.clone()),
                _ => {}
            }
        }
        let is_wiped = !erased.is_empty() && erased.len() == self.state.topics.len();
        if is_wiped || !rolled_back.is_empty() {
            rolled_back.append(&mut erased);
            self.state.topics.retain(|_, entry| !rolled_back.contains(&entry.id));
            self.state.index = index::Base::default();
        }
        self.erased = erased;
        Ok(())
    }

    pub(super) fn delete(&mut self, deleted: Vec<Deleted>) -> Result<()> {
        let synced = self.state.topics.len();
        let sides: (Vec<_>, Vec<_>) =
            deleted.into_iter().partition(|each| matches!(each, Deleted::InFolder(_)));
        for side in <[_; 2]>::from(sides) {
            let is_mass =
                side.len() > ROUTINE_DELETIONS || (side.len() > 1 && side.len() == synced);
            for deleted in &side {
                let name = match deleted {
                    Deleted::InFolder(topic) => &topic.file_name,
                    Deleted::OnServer(file) => &file.name,
                };
                if is_mass && self.options.deletions != Deletions::Allowed {
                    self.report.note(name, Change::Withheld);
                    self.skipped.insert(Key::of(name));
                    continue;
                }
                self.attempt(name, |pass| match deleted {
                    Deleted::InFolder(topic) => pass.archive(topic),
                    Deleted::OnServer(file) => pass.remove(file),
                })?;
            }
        }
        Ok(())
    }

    fn archive(&mut self, topic: &Topic) -> Result<()> {
        // An editor may take a file away for an instant while it saves.
        if self.folder.has(&topic.file_name) {
            return Err(changed_meanwhile());
        }
        if !self.options.dry_run {
            self.server.archive(topic)?;
        }
        let key = Key::of(&topic.file_name);
        self.topics.remove(&key);
        self.forget(&key);
        self.report.note(&topic.file_name, Change::Archived);
        Ok(())
    }

    /// A file is removed only if the server's archive has all of its text.
    fn remove(&mut self, file: &File) -> Result<()> {
        let key = Key::of(&file.name);
        let entry = self.state.topics.get(&key);
        if entry.is_none_or(|entry| entry.is_redacted || self.erased.contains(&entry.id)) {
            return self.set_aside(file);
        }
        if !self.options.dry_run {
            self.folder.remove(file)?;
        }
        self.forget(&key);
        self.report.note(&file.name, Change::Removed);
        Ok(())
    }
}
