//! Creating or replacing a topic.

use scrubjay_core::{Error, ErrorKind, Memory, MemoryId, Principal, Result};
use scrubjay_proto::v1::{PutTopicRequest, Topic, TopicParts};
use scrubjay_store::Durability;
use scrubjay_topics::{FileName, Gist, TopicFile, one_line};

use super::{
    folder::{Folder, check_expected},
    topic_name,
};
use crate::{Ingest, changes::Changes, create::read_text};

const USUAL_TYPE: &str = "project";

/// What a write says of its topic.
enum Given {
    Whole(TopicFile),
    Parts(TopicParts),
}

/// What must hold for a write to go ahead.
struct Terms {
    expected_version: Option<i32>,
    refuse_near_duplicate: bool,
}

impl Ingest {
    pub(super) async fn write_topic(
        &self,
        caller: Principal,
        request: PutTopicRequest,
    ) -> Result<Topic> {
        let PutTopicRequest {
            project,
            file_name,
            text,
            parts,
            expected_version,
            refuse_near_duplicate,
        } = request;
        let terms = Terms { expected_version, refuse_near_duplicate };
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let folder = changes.folder(&project).await?;
        let file_name = match (text, parts) {
            (Some(text), None) => {
                let file_name: FileName =
                    file_name.parse().map_err(|error: Error| error.at("file_name"))?;
                if file_name.is_index() {
                    changes.put_index(&folder, &text, expected_version).await?;
                } else {
                    let given = Given::Whole(TopicFile::read(&file_name, &text));
                    changes.put_topic(&folder, &file_name, given, terms).await?;
                }
                file_name
            }
            (None, Some(parts)) => {
                check_required(&parts)?;
                let file_name = match file_name.as_str() {
                    "" => changes.name_for(&folder, &parts).await?,
                    given => topic_name("file_name", given)?,
                };
                if changes.put_topic(&folder, &file_name, Given::Parts(parts), terms).await? {
                    // Its writer has just said what its line should be.
                    changes.relink_index(&folder, &file_name, None).await?;
                }
                file_name
            }
            _ => return Err(Error::invalid("give either text or parts")),
        };
        let topic = folder.read(&mut changes.writer, &file_name, changes.now).await?;
        self.relay.commit(changes.writer).await?;
        Ok(topic)
    }
}

impl Changes {
    /// Stores a file as a new memory, or as the next version of `old`.
    pub(super) async fn save_topic(
        &mut self,
        folder: &Folder,
        file_name: &FileName,
        file: TopicFile,
        old: Option<Memory>,
    ) -> Result<()> {
        let mut body =
            old.as_ref().map_or_else(|| folder.new_body(self.now), |old| old.body.clone());
        file.store_in(file_name, &mut body)?;
        read_text(&mut body);
        let Some(old) = old else {
            body.validate()?;
            let Principal { tenant, user, .. } = self.caller.clone();
            let new = Memory::new(MemoryId::generate(), tenant, user, body, self.now);
            return self.insert(&[new]).await;
        };
        if body == old.body {
            // It has asked for this name all along, which another topic had.
            return self.writer.update_memory(&old).await;
        }
        self.revise(old, body).await
    }

    /// Returns whether anything changed.
    async fn put_topic(
        &mut self,
        folder: &Folder,
        file_name: &FileName,
        given: Given,
        terms: Terms,
    ) -> Result<bool> {
        // A topic keeps the spelling of its name until it is renamed.
        let (spelt, old) = self.writer.topic(&folder.pool, file_name, self.now).await?.unzip();
        let file_name = spelt.as_ref().unwrap_or(file_name);
        check_expected(file_name, old.as_ref(), terms.expected_version)?;
        let earlier = old.as_ref().map(|old| TopicFile::of(file_name, old));
        let file = given.over(earlier.as_ref(), TopicFile::day(self.now));
        if earlier.as_ref() == Some(&file) {
            return Ok(false);
        }
        if terms.refuse_near_duplicate && old.is_none() {
            self.check_is_new(folder, &file).await?;
        }
        self.save_topic(folder, file_name, file, old).await.map(|()| true)
    }

    async fn name_for(&mut self, folder: &Folder, parts: &TopicParts) -> Result<FileName> {
        let name = one_line(&parts.name);
        let plain = FileName::of_topic(parts.r#type.as_deref().unwrap_or(USUAL_TYPE), &name);
        let marked = plain.marked_for(&name);
        let holder = self.writer.topic(&folder.pool, &plain, self.now).await?;
        let is_apart = holder
            .is_some_and(|(_, holder)| FileName::conflates(&holder.body.title, &name))
            || self.writer.topic(&folder.pool, &marked, self.now).await?.is_some();
        Ok(if is_apart { marked } else { plain })
    }

    async fn check_is_new(&mut self, folder: &Folder, file: &TopicFile) -> Result<()> {
        let gist = Gist::of(&file.name, &file.description);
        let lines = self.writer.topic_lines(&folder.pool, self.now).await?;
        let twin = lines.iter().find(|line| gist.repeats(&Gist::of(&line.name, &line.description)));
        let Some(twin) = twin else { return Ok(()) };
        let message = format!("a memory covering this already exists at {}", twin.file_name);
        Err(Error::new(ErrorKind::Conflict, message).because("near_duplicate"))
    }
}

impl Given {
    /// The file that results. Its origin and dates stay unless given, and `updated` moves with a change.
    fn over(self, earlier: Option<&TopicFile>, today: String) -> TopicFile {
        let fresh =
            TopicFile { r#type: USUAL_TYPE.into(), created: today.clone(), ..TopicFile::default() };
        let base = earlier.unwrap_or(&fresh);
        let mut file = match self {
            Self::Whole(file) => file,
            Self::Parts(parts) => TopicFile {
                name: parts.name,
                description: parts.description,
                r#type: parts.r#type.unwrap_or_else(|| base.r#type.clone()),
                origin: parts.origin.unwrap_or_default(),
                created: parts.created.unwrap_or_default(),
                updated: parts.updated.unwrap_or_default(),
                unknown: base.unknown.clone(),
                body: parts.body.unwrap_or_else(|| base.body.clone()),
            }
            .tidied(),
        };
        for (value, kept) in [(&mut file.origin, &base.origin), (&mut file.created, &base.created)]
        {
            if value.is_empty() {
                value.clone_from(kept);
            }
        }
        if file.updated.is_empty() {
            file.updated.clone_from(&base.updated);
            if earlier != Some(&file) {
                file.updated = today;
            }
        }
        file
    }
}

fn check_required(parts: &TopicParts) -> Result<()> {
    let required = [("name", &parts.name), ("description", &parts.description)];
    match required.into_iter().find(|(_, value)| one_line(value).is_empty()) {
        Some((field, _)) => Err(Error::invalid(format!("parts.{field} is required"))),
        None => Ok(()),
    }
}
