//! A server in memory. It stores files as they come, but for the word `SECRET`.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering},
};

use scrubjay_core::{Error, ErrorKind, Result};
use scrubjay_sync::{Server, Topic};
use scrubjay_topics::{FileName, TopicFile, index};

const INDEX: &str = "MEMORY.md";

type Surprise = Box<dyn FnOnce(&Mock)>;

#[derive(Default)]
pub(crate) struct Mock {
    data: RefCell<Data>,
    surprise: RefCell<Option<(usize, Surprise)>>,
    is_away: Cell<bool>,
}

#[derive(Default, Clone)]
struct Data {
    /// By their names in lower case.
    topics: BTreeMap<String, Topic>,
    /// By their topics' ids, archived or not.
    versions: BTreeMap<String, Vec<String>>,
    notes: String,
    notes_version: i32,
}

impl Mock {
    pub(crate) fn files(&self) -> BTreeMap<String, String> {
        let topics = self.data.borrow().topics.clone().into_values();
        topics.map(|topic| (topic.file_name, topic.text)).collect()
    }

    pub(crate) fn index(&self) -> String {
        let line = |(name, text): (String, String)| {
            let file_name: FileName = name.parse().ok()?;
            let TopicFile { name, description, .. } = TopicFile::read(&file_name, &text);
            Some(index::Line { file_name, name, description })
        };
        let lines: Vec<_> = self.files().into_iter().filter_map(line).collect();
        index::write(&self.data.borrow().notes, &lines)
    }

    pub(crate) fn write(&self, file_name: &str, text: &str) {
        static IDS: AtomicUsize = AtomicUsize::new(0);
        let (data, text) = (&mut *self.data.borrow_mut(), self.redacted(text));
        if file_name == INDEX {
            (data.notes, data.notes_version) = (index::hand_written(&text), data.notes_version + 1);
            return;
        }
        let topic = data.topics.entry(file_name.to_lowercase()).or_insert_with(|| Topic {
            id: IDS.fetch_add(1, Ordering::Relaxed).to_string(),
            file_name: file_name.to_owned(),
            ..Topic::default()
        });
        data.versions.entry(topic.id.clone()).or_default().push(text.clone());
        (topic.text, topic.version) = (text, topic.version + 1);
    }

    pub(crate) fn move_topic(&self, from: &str, to: &str) {
        let topic = self.take(from, Some(to));
        let topic = Topic { file_name: to.to_owned(), version: topic.version + 1, ..topic };
        self.data.borrow_mut().topics.insert(to.to_lowercase(), topic);
    }

    pub(crate) fn delete(&self, file_name: &str) {
        self.take(file_name, None);
    }

    pub(crate) fn backup(&self) -> Self {
        Self { data: self.data.clone(), ..Self::default() }
    }

    /// Does something once so many calls have been carried out, before the last one's reply.
    pub(crate) fn after_calls(&self, calls: usize, surprise: impl FnOnce(&Self) + 'static) {
        self.surprise.replace(Some((calls, Box::new(surprise))));
    }

    pub(crate) fn go_away(&self) {
        self.is_away.set(true);
    }

    pub(crate) fn calm_down(&self) {
        self.surprise.take();
        self.is_away.set(false);
    }

    fn take(&self, from: &str, to: Option<&str>) -> Topic {
        let (data, to) = (&mut *self.data.borrow_mut(), to.map(|to| to.parse().unwrap()));
        data.notes = index::relink(&data.notes, &from.parse().unwrap(), to.as_ref());
        data.topics.remove(&from.to_lowercase()).unwrap()
    }

    fn find(&self, file_name: &str) -> Result<Topic> {
        let data = self.data.borrow();
        if file_name == INDEX {
            let (version, body) = (data.notes_version, data.notes.clone());
            return Ok(Topic { version, body, text: self.index(), ..Topic::default() });
        }
        let topic = data.topics.get(&file_name.to_lowercase()).cloned();
        topic.ok_or_else(|| Error::new(ErrorKind::NotFound, "no such topic"))
    }

    fn expect(&self, file_name: &str, version: i32) -> Result<()> {
        match self.find(file_name).map_or(0, |topic| topic.version) == version {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Conflict, "another version")),
        }
    }

    fn call<Reply>(&self, work: impl FnOnce() -> Result<Reply>) -> Result<Reply> {
        let reachable =
            || if self.is_away.get() { Err(Error::unavailable("away")) } else { Ok(()) };
        reachable()?;
        let reply = work();
        match self.surprise.take() {
            Some((1, surprise)) => surprise(self),
            later => {
                _ = self.surprise.replace(later.map(|(calls, surprise)| (calls - 1, surprise)))
            }
        }
        reachable().and(reply)
    }
}

impl Server for Mock {
    fn list(&self, with_text: bool) -> Result<Vec<Topic>> {
        let show = |topic: &Topic| match with_text {
            true => topic.clone(),
            false => Topic { text: String::new(), ..topic.clone() },
        };
        self.call(|| Ok(self.data.borrow().topics.values().map(show).collect()))
    }

    fn get(&self, file_name: &str) -> Result<Topic> {
        self.call(|| self.find(file_name))
    }

    fn put(&self, file_name: &str, text: &str, expected_version: i32) -> Result<Topic> {
        self.call(|| {
            self.expect(file_name, expected_version)?;
            self.write(file_name, text);
            self.find(file_name)
        })
    }

    fn rename(&self, topic: &Topic, to: &str) -> Result<Topic> {
        self.call(|| {
            self.expect(&topic.file_name, topic.version)?;
            if !topic.file_name.eq_ignore_ascii_case(to) {
                self.expect(to, 0)?;
            }
            self.move_topic(&topic.file_name, to);
            self.find(to)
        })
    }

    fn archive(&self, topic: &Topic) -> Result<()> {
        let expected = || self.expect(&topic.file_name, topic.version);
        self.call(|| expected().map(|()| self.delete(&topic.file_name)))
    }

    fn holds(&self, id: &str) -> Result<bool> {
        self.call(|| Ok(self.data.borrow().versions.contains_key(id)))
    }

    fn history(&self, topic: &Topic) -> Result<Vec<String>> {
        self.call(|| Ok(self.data.borrow().versions[&topic.id].clone()))
    }

    fn redacted(&self, text: &str) -> String {
        text.replace("SECRET", "[redacted]")
    }
}
