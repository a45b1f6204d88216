//! Renames. One that is missed here is still safe: it becomes a deletion and a new topic.

use std::collections::HashMap;

use itertools::Itertools as _;
use scrubjay_core::Result;

use super::Pass;
use crate::{Change, form::Key, ledger::Entry};

impl Pass<'_> {
    pub(super) fn follow_renames(&mut self) -> Result<()> {
        for (entry, to) in self.renamed_on_server() {
            self.attempt(&entry.file_name, |pass| pass.rename_here(&entry.file_name, &to))?;
        }
        for (entry, to) in self.renamed_in_folder() {
            self.attempt(&to, |pass| match pass.is_other_checkout {
                true => pass.rename_here(&to, &entry.file_name),
                false => pass.rename_on_server(&entry.file_name, &to),
            })?;
        }
        Ok(())
    }

    /// The server's topics are known by their ids.
    fn renamed_on_server(&self) -> Vec<(Entry, String)> {
        let names: HashMap<_, _> =
            self.topics.values().map(|topic| (&topic.id, &topic.file_name)).collect();
        let renamed = self.state.topics.iter().filter_map(|(from, entry)| {
            let name = *names.get(&entry.id).filter(|&&name| *name != entry.file_name)?;
            let to = Key::of(name);
            let is_taken = self.state.topics.contains_key(&to)
                || (self.files.contains_key(from) && self.files.contains_key(&to));
            let is_skipped = self.skipped.contains(from) || self.skipped.contains(&to);
            (!is_skipped && (*from == to || !is_taken)).then(|| (entry.clone(), name.clone()))
        });
        renamed.collect()
    }

    /// Files are known by their text.
    fn renamed_in_folder(&self) -> Vec<(Entry, String)> {
        let is_new = |key| !self.state.topics.contains_key(key) && !self.topics.contains_key(key);
        let new = self.files.iter().filter(|&(key, _)| is_new(key)).map(|(_, file)| file);
        let mut new = new.into_group_map_by(|file| file.gist);
        let renamed = self.state.topics.iter().filter_map(|(key, entry)| {
            self.topics.get(key).filter(|topic| topic.id == entry.id)?;
            let file = match self.files.get(key) {
                _ if self.skipped.contains(key) => None,
                Some(file) => Some(file).filter(|file| file.name != entry.file_name),
                None => new.get_mut(&entry.file)?.pop(),
            };
            Some((entry.clone(), file?.name.clone()))
        });
        renamed.collect()
    }

    fn rename_here(&mut self, from: &str, to: &str) -> Result<()> {
        if let Some(file) = self.files.get(&Key::of(from)).filter(|file| file.name != to) {
            let file = self.rename_file(file, to)?;
            self.files.remove(&Key::of(from));
            self.files.insert(Key::of(to), file);
            self.report.note(from, Change::RenamedHere { to: to.to_owned() });
        }
        self.record_rename(from, to);
        Ok(())
    }

    fn rename_on_server(&mut self, from: &str, to: &str) -> Result<()> {
        let Some(mut topic) = self.topics.get(&Key::of(from)).cloned() else { return Ok(()) };
        // Should this fail, the old name must not be taken for a deletion.
        self.skipped.insert(Key::of(from));
        if !self.options.dry_run {
            topic = self.server.rename(&topic, to)?;
        }
        self.skipped.remove(&Key::of(from));
        self.topics.remove(&Key::of(from));
        self.topics.insert(Key::of(to), topic);
        self.report.note(from, Change::RenamedOnServer { to: to.to_owned() });
        self.record_rename(from, to);
        Ok(())
    }

    fn record_rename(&mut self, from: &str, to: &str) {
        if let Some(entry) = self.state.topics.remove(&Key::of(from)) {
            self.state.topics.insert(Key::of(to), Entry { file_name: to.to_owned(), ..entry });
        }
    }
}
