//! A folder's `MEMORY.md`. Only its hand-written lines are stored, as a topic of that file name. The
//! rest is made on each read, so it cannot fall out of step.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use scrubjay_core::{Memory, Result};
use scrubjay_proto::v1::Topic;
use scrubjay_store::Reader;
use scrubjay_topics::{
    FileName, TopicFile,
    index::{self, Line},
};

use super::folder::{Folder, check_expected};
use crate::changes::Changes;

/// How far back a line is looked for in its topic's history.
const VERSIONS_CHECKED: usize = 100;

impl Folder {
    pub(super) async fn index(&self, reader: &mut Reader, now: Timestamp) -> Result<Topic> {
        let topic = match self.notes(reader, now).await? {
            Some(notes) => {
                Topic { body: notes.body.content.clone(), ..self.show(&FileName::index(), &notes) }
            }
            None => self.blank(&FileName::index()),
        };
        let lines = reader.topic_lines(&self.pool, now).await?;
        Ok(Topic { text: index::write(&topic.body, &lines), ..topic })
    }

    /// The memory of the hand-written lines.
    async fn notes(&self, reader: &mut Reader, now: Timestamp) -> Result<Option<Memory>> {
        Ok(reader.topic(&self.pool, &FileName::index(), now).await?.map(|(_, notes)| notes))
    }
}

impl Changes {
    pub(super) async fn put_index(
        &mut self,
        folder: &Folder,
        text: &str,
        expected_version: Option<i32>,
    ) -> Result<()> {
        let old = folder.notes(&mut self.writer, self.now).await?;
        check_expected(&FileName::index(), old.as_ref(), expected_version)?;
        let reworded = self.reworded_lines(folder, text).await?;
        self.save_notes(folder, index::hand_written_with(text, &reworded), old).await
    }

    /// Makes the hand-written lines about a topic follow it to another name, or go with it.
    pub(super) async fn relink_index(
        &mut self,
        folder: &Folder,
        from: &FileName,
        to: Option<&FileName>,
    ) -> Result<()> {
        let Some(old) = folder.notes(&mut self.writer, self.now).await? else { return Ok(()) };
        self.save_notes(folder, index::relink(&old.body.content, from, to), Some(old)).await
    }

    async fn save_notes(
        &mut self,
        folder: &Folder,
        lines: String,
        old: Option<Memory>,
    ) -> Result<()> {
        match old {
            Some(old) if old.body.content == lines => Ok(()),
            Some(old) if lines.is_empty() => self.archive(old).await,
            None if lines.is_empty() => Ok(()),
            old => {
                let file = TopicFile { name: "Memory".into(), body: lines, ..TopicFile::default() };
                self.save_topic(folder, &FileName::index(), file, old).await
            }
        }
    }

    /// The lines about a topic that it has never had. One that it once had is only out of date.
    async fn reworded_lines(&mut self, folder: &Folder, text: &str) -> Result<HashSet<String>> {
        let current = self.writer.topic_lines(&folder.pool, self.now).await?;
        let current: HashMap<_, _> =
            current.iter().map(|line| (line.file_name.key(), line.to_string())).collect();
        let (mut reworded, mut known) = (HashSet::new(), HashMap::new());
        for (file_name, line) in index::topic_lines(text) {
            let key = file_name.key();
            if current.get(&key).is_none_or(|own| *own == line) {
                continue;
            }
            if !known.contains_key(&key) {
                known.insert(key.clone(), self.past_lines(folder, &file_name).await?);
            }
            if !known[&key].contains(&line) {
                reworded.insert(line);
            }
        }
        Ok(reworded)
    }

    async fn past_lines(&mut self, folder: &Folder, file_name: &FileName) -> Result<Vec<String>> {
        let (_, topic) = folder.get(&mut self.writer, file_name, self.now).await?;
        let versions = self.writer.versions(&topic, topic.version, VERSIONS_CHECKED).await?;
        let line = |Memory { body, .. }| {
            let (name, description) = (body.title, body.details.description);
            Line { file_name: file_name.clone(), name, description }.to_string()
        };
        Ok(versions.into_iter().chain([topic]).map(line).collect())
    }
}
