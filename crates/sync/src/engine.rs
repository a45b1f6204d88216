//! One sync: a look at both sides, then renames, topics and the index, in that order.

mod deletions;
mod renames;
mod topics;

use std::collections::{BTreeMap, BTreeSet};

use scrubjay_core::{Error, ErrorKind, Result};

use crate::{
    Change, Folder, Ledger, Report, Server, Topic,
    folder::{File, Scan},
    form::{self, INDEX, Key},
    index::{Merged, Stored},
    ledger::State,
    server::is_general,
};

/// The reason for refusing a folder that has lost all its files, as one that is not mounted has.
pub const EMPTY_FOLDER: &str = "empty_folder";
/// A pass that loses a race is followed by another.
const PASSES: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Reports what would be done, and changes nothing.
    pub dry_run: bool,
    pub deletions: Deletions,
    /// The git branch that the folder is on. Files that a change of branch takes away or makes
    /// older are not the user's deletions and edits.
    pub branch: String,
}

/// What to do about a topic that is gone from one side.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Deletions {
    /// Delete it on the other, unless very many are gone.
    #[default]
    Guarded,
    /// Delete it, however many are gone.
    Allowed,
    /// Bring it back.
    Undone,
}

/// Brings both sides into step. A fault of one file is in the report, and the others go on.
pub fn sync(
    folder: &Folder,
    server: &dyn Server,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Report> {
    if ledger.topics() > 0 && options.deletions != Deletions::Undone && folder.is_empty()? {
        let message = format!("{} is empty, though it has been synced", folder.path().display());
        return Err(Error::new(ErrorKind::Conflict, message).because(EMPTY_FOLDER));
    }
    let (mut report, mut state) = (Report::default(), ledger.state.clone());
    let checkout = format!("{} {}", folder.birth(), options.branch);
    let is_other_checkout = state.checkout != checkout;
    let mut outcome = Ok(());
    for _ in 0..PASSES {
        report.events.retain(|event| !event.change.is_unsettled());
        let pass = Pass::begin(folder, server, options, &mut state, &mut report, is_other_checkout);
        match pass.and_then(Pass::run) {
            Ok(Settled::No) => continue,
            Ok(Settled::Yes) => state.checkout = checkout,
            Err(error) => outcome = Err(error),
        }
        break;
    }
    if !options.dry_run && state != ledger.state {
        folder.flush();
        ledger.state = state;
        ledger.save()?;
    }
    outcome.map(|()| report)
}

enum Settled {
    Yes,
    No,
}

/// `files`, `topics` and the state follow each step, so the next one sees both sides as they are.
struct Pass<'a> {
    folder: &'a Folder,
    server: &'a dyn Server,
    options: &'a Options,
    state: &'a mut State,
    report: &'a mut Report,
    is_other_checkout: bool,
    files: BTreeMap<Key, File>,
    index: Option<File>,
    skipped: BTreeSet<Key>,
    topics: BTreeMap<Key, Topic>,
    /// The ids of synced topics of which the server has no trace.
    erased: BTreeSet<String>,
    settled: Settled,
}

impl<'a> Pass<'a> {
    fn begin(
        folder: &'a Folder,
        server: &'a dyn Server,
        options: &'a Options,
        state: &'a mut State,
        report: &'a mut Report,
        is_other_checkout: bool,
    ) -> Result<Self> {
        let listed = server.list(state.topics.is_empty())?;
        let Scan { files, index, mut skipped } = folder.scan(report)?;
        let mut topics = BTreeMap::new();
        for topic in listed {
            let key = Key::of(&topic.file_name);
            if let Err(error) = form::check_name(&topic.file_name) {
                report.skip(&topic.file_name, error);
                skipped.insert(key.clone());
            }
            topics.insert(key, topic);
        }
        Ok(Self {
            folder,
            server,
            options,
            state,
            report,
            is_other_checkout,
            files,
            index,
            skipped,
            topics,
            erased: BTreeSet::new(),
            settled: Settled::Yes,
        })
    }

    fn run(mut self) -> Result<Settled> {
        self.recognise_server()?;
        self.follow_renames()?;
        let keys = self.files.keys().chain(self.topics.keys()).chain(self.state.topics.keys());
        let keys: BTreeSet<_> = keys.filter(|key| !self.skipped.contains(key)).cloned().collect();
        let mut deleted = Vec::new();
        for key in keys {
            self.attempt(&self.name_of(&key), |pass| {
                deleted.extend(pass.reconcile(&key)?);
                Ok(())
            })?;
        }
        self.delete(deleted)?;
        if !self.skipped.contains(&Key::of(INDEX)) {
            self.attempt(INDEX, Self::reconcile_index)?;
        }
        self.report.topics = self.topics.len();
        Ok(self.settled)
    }

    fn reconcile_index(&mut self) -> Result<()> {
        let (server, file) = (self.server, self.index.as_ref().map(|file| file.text.as_str()));
        let topics = || self.topics.keys().cloned().collect();
        if self.is_other_checkout {
            self.state.index.forget_notes();
        }
        let index = server.get(INDEX)?;
        let stored = Stored::new(&index, topics(), server);
        let Merged { mut text, to_send } =
            stored.merge(file.unwrap_or_default(), &self.state.index);
        let mut base = stored.base();
        match to_send {
            Some(_) if self.options.dry_run => self.report.note(INDEX, Change::Sent),
            Some(notes) => {
                let reply = server.put(INDEX, &notes, index.version)?;
                let stored = Stored::new(&reply, topics(), server);
                base = stored.base();
                text = stored.merge(&text, &base.clone().after_sending(&notes)).text;
                if reply.body != index.body {
                    self.report.note(INDEX, Change::Sent);
                    if server.redacted(&notes) != notes {
                        self.report.note(INDEX, Change::Redacted);
                    }
                }
            }
            None => {}
        }
        if file != Some(&text) {
            if !self.options.dry_run {
                self.folder.write(INDEX, &text, self.index.as_ref())?;
            }
            self.report.note(INDEX, Change::Received);
        }
        self.state.index = base;
        Ok(())
    }

    /// Takes one file's step. Only a failure that would meet every file ends the sync.
    fn attempt(&mut self, name: &str, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let Err(error) = step(self) else { return Ok(()) };
        if is_general(&error) {
            return Err(error);
        }
        if matches!(error.kind, ErrorKind::Conflict | ErrorKind::NotFound) {
            self.settled = Settled::No;
        }
        self.report.skip(name, error);
        self.skipped.insert(Key::of(name));
        Ok(())
    }

    fn name_of(&self, key: &Key) -> String {
        let here = self.files.get(key).map(|file| &file.name);
        let there = self.topics.get(key).map(|topic| &topic.file_name);
        here.or(there).map_or_else(|| key.to_string(), String::clone)
    }

    /// Whether neither side has, or had at the last sync, a topic of this name.
    fn is_unused(&self, key: &Key) -> bool {
        !self.files.contains_key(key)
            && !self.topics.contains_key(key)
            && !self.skipped.contains(key)
            && !self.state.topics.contains_key(key)
    }

    fn rename_file(&self, file: &File, to: &str) -> Result<File> {
        match self.options.dry_run {
            true => Ok(file.named(to)),
            false => self.folder.rename(file, to),
        }
    }
}
