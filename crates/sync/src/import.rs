//! Copies folders of topics to a server, once, and changes neither them nor what it has.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools as _;
use scrubjay_core::Result;
use scrubjay_topics::index;

use crate::{
    Change, Folder, Report, Server, Topic,
    folder::File,
    form::{self, INDEX, Key},
    index::{Base, Stored},
    server::is_general,
};

/// What became of one folder.
#[derive(Debug, Default)]
pub struct Imported {
    /// Each new topic's name in the folder, and its name on the server.
    pub added: Vec<(String, String)>,
    pub already_present: usize,
    /// The files that were skipped or redacted, and whether the index had lines to send.
    pub report: Report,
}

/// An import into one folder of a server.
pub struct Import<Side> {
    server: Side,
    dry_run: bool,
    topics: BTreeMap<Key, Topic>,
}

impl<Side: Server> Import<Side> {
    pub fn begin(server: Side, dry_run: bool) -> Result<Self> {
        let listed = server.list(true)?.into_iter();
        let topics = listed.map(|topic| (Key::of(&topic.file_name), topic)).collect();
        Ok(Self { server, dry_run, topics })
    }

    /// A file that the server has is left out, and another of the same name is numbered.
    pub fn take(&mut self, folder: &Folder) -> Result<Imported> {
        let mut imported = Imported::default();
        let scan = folder.scan(&mut imported.report)?;
        let mut lines = scan.index.as_ref().map(|file| file.text.clone()).unwrap_or_default();
        // The server lists topics in the order of their writing, as the index does.
        let listed = index::topic_lines(&lines).into_iter().map(|(name, _)| name).collect_vec();
        let order: HashMap<_, _> =
            listed.iter().map(|name| Key::of(name.as_str())).zip(0..).collect();
        let mut gone: HashSet<_> = listed.iter().collect();
        gone.retain(|name| !scan.files.contains_key(&Key::of(name.as_str())));
        for name in gone {
            lines = index::relink(&lines, name, None);
        }
        for (_, file) in
            scan.files.iter().sorted_by_key(|(key, _)| order.get(*key).unwrap_or(&usize::MAX))
        {
            let outcome = self.add(file, |key| scan.files.contains_key(key), &mut imported);
            let name = tolerate(outcome, &file.name, &mut imported.report)?;
            if let Some(name) = name.filter(|name| *name != file.name) {
                lines = index::relink(&lines, &file.name.parse()?, Some(&name.parse()?));
            }
        }
        let outcome = self.add_index(&lines, &mut imported.report);
        tolerate(outcome, INDEX, &mut imported.report)?;
        Ok(imported)
    }

    /// Returns the name under which the server has the file.
    fn add(
        &mut self,
        file: &File,
        is_taken: impl Fn(&Key) -> bool,
        imported: &mut Imported,
    ) -> Result<String> {
        let suits = |name: &str| match self.topics.get(&Key::of(name)) {
            Some(topic) => form::is_within(&self.server.redacted(&file.text), &topic.text),
            None => name == file.name || !is_taken(&Key::of(name)),
        };
        let name = match suits(&file.name) {
            true => file.name.clone(),
            false => form::numbered(&file.name, "imported", suits),
        };
        if self.topics.contains_key(&Key::of(&name)) {
            imported.already_present += 1;
            return Ok(name);
        }
        let topic = match self.dry_run {
            true => Topic::foreseen(&name, &file.text, &self.server),
            false => self.server.put(&name, &file.text, 0)?,
        };
        if !form::is_within(&file.text, &topic.text) {
            imported.report.note(&file.name, Change::Redacted);
        }
        self.topics.insert(Key::of(&name), topic);
        imported.added.push((file.name.clone(), name.clone()));
        Ok(name)
    }

    fn add_index(&self, lines: &str, report: &mut Report) -> Result<()> {
        let index = self.server.get(INDEX)?;
        let listed = self.topics.iter().filter(|(_, topic)| topic.version > 0);
        let stored =
            Stored::new(&index, listed.map(|(key, _)| key.clone()).collect(), &self.server);
        if let Some(notes) = stored.merge(lines, &Base::default()).to_send
            && (self.dry_run || self.server.put(INDEX, &notes, index.version)?.body != index.body)
        {
            report.note(INDEX, Change::Sent);
        }
        Ok(())
    }
}

fn tolerate<T>(outcome: Result<T>, name: &str, report: &mut Report) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(error) if is_general(&error) => Err(error),
        Err(error) => {
            report.skip(name, error);
            Ok(None)
        }
    }
}
