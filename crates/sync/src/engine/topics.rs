//! Decides what one name needs, from what the folder, the server and the ledger have under it.

use scrubjay_core::{Error, Result};

use super::{Deletions, Pass, deletions::Deleted};
use crate::{
    Change, Topic,
    folder::File,
    form::{self, Key},
    ledger::Entry,
};

impl Pass<'_> {
    /// A deletion is only returned, since whether it is safe depends on how many there are.
    pub(super) fn reconcile(&mut self, key: &Key) -> Result<Option<Deleted>> {
        let (file, topic) = (self.files.get(key), self.topics.get(key));
        let entry = self.state.topics.get(key);
        let file_is_same = entry.zip(file).is_some_and(|(entry, file)| entry.file == file.gist);
        let mut topic_is_same = entry.zip(topic).is_some_and(|(entry, topic)| entry.is_at(topic));
        if file_is_same && topic_is_same {
            return Ok(None);
        }
        let (file, entry) = (file.cloned(), entry.cloned());
        let topic = topic.map(|topic| self.with_text(topic)).transpose()?;
        if let Some((entry, topic)) = entry.as_ref().zip(topic.as_ref()) {
            topic_is_same = entry.stored == form::gist(&topic.text);
            self.topics.insert(key.clone(), topic.clone());
        }
        let may_delete = self.options.deletions != Deletions::Undone;
        match (file, topic) {
            (None, None) => self.forget(key),
            (Some(file), None) if file_is_same && may_delete => {
                return Ok(Some(Deleted::OnServer(file)));
            }
            (None, Some(topic)) if topic_is_same && may_delete && !self.is_other_checkout => {
                return Ok(Some(Deleted::InFolder(topic)));
            }
            (Some(file), None) => self.send(&file, 0)?,
            (None, Some(topic)) => self.receive(topic, None)?,
            (Some(file), Some(topic)) => {
                let sent = self.server.redacted(&file.text);
                if (file_is_same && topic_is_same) || form::is_stored_as(&sent, &topic.text) {
                    self.record(&file, topic);
                } else if file_is_same && entry.is_some_and(|entry| entry.is_redacted) {
                    self.set_aside(&file)?;
                    self.receive(topic, None)?;
                } else if file_is_same {
                    self.receive(topic, Some(&file))?;
                } else if topic_is_same && !self.is_other_checkout {
                    self.send(&file, topic.version)?;
                } else if form::is_within(&sent, &topic.text) {
                    self.record(&file, topic);
                } else if self.was_once(&file, &topic)? {
                    self.receive(topic, Some(&file))?;
                } else if topic_is_same {
                    self.send(&file, topic.version)?;
                } else {
                    self.keep_both(&file, topic)?;
                }
            }
        }
        Ok(None)
    }

    fn with_text(&self, topic: &Topic) -> Result<Topic> {
        if topic.text.is_empty() { self.server.get(&topic.file_name) } else { Ok(topic.clone()) }
    }

    /// Whether the file is an earlier version of the topic, as git may bring one.
    fn was_once(&self, file: &File, topic: &Topic) -> Result<bool> {
        let history = self.server.history(topic)?;
        Ok(history.iter().any(|earlier| form::is_within(&file.text, earlier)))
    }

    fn send(&mut self, file: &File, expected_version: i32) -> Result<()> {
        if self.server.redacted(&file.name) != file.name {
            return Err(Error::invalid("its name looks like a secret: rename it"));
        }
        let topic = match self.options.dry_run {
            true => Topic::foreseen(&file.name, &file.text, self.server),
            false => self.server.put(&file.name, &file.text, expected_version)?,
        };
        self.report.note(&file.name, Change::Sent);
        if self.record(file, topic) {
            self.report.note(&file.name, Change::Redacted);
        }
        Ok(())
    }

    fn receive(&mut self, topic: Topic, old: Option<&File>) -> Result<()> {
        let name = topic.file_name.clone();
        if !self.options.dry_run {
            let file = self.folder.write(&name, &topic.text, old)?;
            self.record(&file, topic);
            self.files.insert(Key::of(&name), file);
        }
        self.report.note(&name, Change::Received);
        Ok(())
    }

    /// The server's version keeps the name, since others may have it already.
    fn keep_both(&mut self, file: &File, topic: Topic) -> Result<()> {
        let name = form::numbered(&file.name, "conflict", |name| self.is_unused(&Key::of(name)));
        let copy = self.rename_file(file, &name)?;
        self.forget(&Key::of(&file.name));
        self.files.insert(Key::of(&name), copy.clone());
        self.report.note(&file.name, Change::KeptBoth { copy: name });
        self.receive(topic, None)?;
        self.attempt(&copy.name, |pass| pass.send(&copy, 0))
    }

    /// Takes a file out of the sync, and leaves its text with the user.
    pub(super) fn set_aside(&mut self, file: &File) -> Result<()> {
        let mut to = format!("{}.kept", file.name);
        for number in 2.. {
            if !self.folder.has(&to) {
                break;
            }
            to = format!("{}.kept{number}", file.name);
        }
        self.rename_file(file, &to)?;
        self.forget(&Key::of(&file.name));
        self.report.note(&file.name, Change::SetAside { to });
        Ok(())
    }

    /// Notes that the two are in step, and returns whether the server lacks some of the text.
    fn record(&mut self, file: &File, topic: Topic) -> bool {
        let is_redacted = !form::is_within(&file.text, &topic.text);
        let entry = Entry {
            file_name: file.name.clone(),
            id: topic.id.clone(),
            version: topic.version,
            stored_at: topic.stored_at.clone(),
            file: file.gist,
            stored: form::gist(&topic.text),
            is_redacted,
        };
        self.state.topics.insert(Key::of(&file.name), entry);
        self.topics.insert(Key::of(&file.name), topic);
        is_redacted
    }

    /// The folder has no file of this name any more.
    pub(super) fn forget(&mut self, key: &Key) {
        self.files.remove(key);
        self.state.topics.remove(key);
    }
}
