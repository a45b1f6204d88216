//! Merges `MEMORY.md` with the server's, line by line, so that the file keeps its own layout.
//!
//! Notes, which people write, are merged both ways. Topic lines, which the server makes, only arrive.

mod notes;

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::Itertools as _;
use scrubjay_core::Digest;
use scrubjay_topics::index;
use serde::{Deserialize, Serialize};

use crate::{Server, Topic, form::Key};

/// The server's index as it was at the last sync.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Base {
    whole: Option<Digest>,
    notes: Vec<Digest>,
    topic_lines: BTreeSet<Digest>,
}

/// The server's index as it is.
pub(crate) struct Stored<'a> {
    index: &'a Topic,
    server: &'a dyn Server,
    notes: Vec<Line>,
    topic_lines: Vec<(Key, Line)>,
    /// Those that the server has.
    topics: HashSet<Key>,
}

pub(crate) struct Merged {
    pub(crate) text: String,
    /// An index with the merged notes, if the server's differ.
    pub(crate) to_send: Option<String>,
}

#[derive(Clone)]
struct Line {
    text: String,
    /// The same for a line and for what the privacy filter leaves of it.
    id: Digest,
    follows_blank: bool,
    is_note: bool,
}

impl Base {
    /// Forgets the notes, so that none that a file lacks counts as deleted.
    pub(crate) fn forget_notes(&mut self) {
        (self.whole, self.notes) = (None, Vec::new());
    }

    /// Takes the topic lines that were sent as notes for outdated ones, unless the server kept them.
    pub(crate) fn after_sending(mut self, sent: &str) -> Self {
        let lines = index::topic_lines(sent).into_iter();
        self.topic_lines.extend(lines.map(|(_, line)| Digest::of([line])));
        self
    }
}

impl<'a> Stored<'a> {
    pub(crate) fn new(index: &'a Topic, topics: HashSet<Key>, server: &'a dyn Server) -> Self {
        let notes = lines(&index.body, |line| Digest::of([line]));
        let noted: HashSet<_> = notes.iter().map(|line| line.text.as_str()).collect();
        let topic_lines = index::topic_lines(&index.text)
            .into_iter()
            .filter(|(_, line)| !noted.contains(line.as_str()))
            .map(|(name, text)| {
                let id = Digest::of([&text]);
                (Key::of(name.as_str()), Line { text, id, follows_blank: false, is_note: false })
            })
            .collect();
        let notes = notes.into_iter().filter(|line| !line.is_blank()).collect();
        Self { index, server, notes, topic_lines, topics }
    }

    pub(crate) fn base(&self) -> Base {
        Base {
            whole: Some(Digest::of([&self.index.text])),
            notes: self.notes.iter().map(|line| line.id).collect(),
            topic_lines: self.topic_lines.iter().map(|(_, line)| line.id).collect(),
        }
    }

    pub(crate) fn merge(&self, file: &str, base: &Base) -> Merged {
        // A file that was lost or emptied says nothing about the notes.
        if file.trim().is_empty()
            || file == self.index.text
            || base.whole == Some(Digest::of([file]))
        {
            return Merged { text: self.index.text.clone(), to_send: None };
        }
        let read = self.read(file, base);
        let merged = self.with_topic_lines(notes::merge(&read, &base.notes, &self.notes), base);
        let own = merged.iter().filter(|line| line.is_note).map(|line| line.id);
        let to_send = own.ne(self.notes.iter().map(|line| line.id)).then(|| {
            let kept = merged.iter().filter(|line| line.is_note || line.is_blank());
            let kept = kept.dedup_by(|one, next| one.is_blank() && next.is_blank());
            index::write(join(kept).trim_matches('\n'), &[])
        });
        let is_same = merged.iter().map(|line| &line.text).eq(read.iter().map(|line| &line.text));
        Merged { text: if is_same { file.to_owned() } else { join(merged.iter()) }, to_send }
    }

    /// The file's lines. One in the form of a topic line is a note if somebody has reworded it.
    fn read(&self, file: &str, base: &Base) -> Vec<Line> {
        let id = |line: &str| Digest::of([self.server.redacted(line)]);
        let noted: HashSet<_> = self.notes.iter().map(|line| &line.id).chain(&base.notes).collect();
        let made: HashSet<_> =
            self.topic_lines.iter().map(|(_, line)| &line.id).chain(&base.topic_lines).collect();
        let reworded = index::topic_lines(file).into_iter().filter(|(name, line)| {
            let id = id(line);
            noted.contains(&id)
                || (!made.contains(&id) && self.topics.contains(&Key::of(name.as_str())))
        });
        let notes = index::hand_written_with(file, &reworded.map(|(_, line)| line).collect());
        let mut notes = notes.lines().map(str::trim_end).filter(|note| !note.is_empty()).peekable();
        let mut lines = lines(file, id);
        for line in &mut lines {
            line.is_note = notes.next_if_eq(&line.text.trim_end()).is_some();
        }
        lines
    }

    /// Brings outdated topic lines up to date where they stand, and adds missing ones at the end.
    fn with_topic_lines(&self, lines: Vec<Line>, base: &Base) -> Vec<Line> {
        let current: HashMap<_, _> =
            self.topic_lines.iter().map(|(key, line)| (key, line)).collect();
        let update = |line: Line| {
            if line.is_note || !base.topic_lines.contains(&line.id) {
                return Some(line);
            }
            let (name, _) = index::topic_lines(&line.text).pop()?;
            let own = *current.get(&Key::of(name.as_str()))?;
            Some(if own.id == line.id { line } else { own.clone() })
        };
        let mut lines = lines.into_iter().filter_map(update).collect_vec();
        let linked: HashSet<_> = lines.iter().flat_map(Line::targets).collect();
        for (_, line) in &self.topic_lines {
            if line.targets().next().is_some_and(|target| !linked.contains(&target)) {
                if lines.last().is_some_and(|last| !last.is_blank() && !last.is_item()) {
                    lines.push(Line::blank());
                }
                lines.push(line.clone());
            }
        }
        lines
    }
}

impl Line {
    fn blank() -> Self {
        Self { text: String::new(), id: Digest::of([""]), follows_blank: false, is_note: false }
    }

    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    fn is_item(&self) -> bool {
        self.text.starts_with("- [")
    }

    /// Where its links lead.
    fn targets(&self) -> impl Iterator<Item = String> {
        let links = self.text.split("](").skip(1).filter_map(|rest| rest.split_once(')'));
        links.map(|(target, _)| target.trim_start_matches("./").replace("%20", " ").to_lowercase())
    }
}

fn lines(text: &str, id: impl Fn(&str) -> Digest) -> Vec<Line> {
    let mut was_blank = false;
    let line = |text: &str| {
        let follows_blank = std::mem::replace(&mut was_blank, text.trim().is_empty());
        Line { text: text.to_owned(), id: id(text.trim_end()), follows_blank, is_note: true }
    };
    text.lines().map(line).collect()
}

fn join<'a>(lines: impl Iterator<Item = &'a Line>) -> String {
    lines.flat_map(|line| [line.text.as_str(), "\n"]).collect()
}
