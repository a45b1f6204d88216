//! One folder of topics, and how its memories are shown as files.

use jiff::Timestamp;
use scrubjay_core::{
    Body, Error, ErrorKind, Memory, Pool, Principal, ProjectId, Result, Role, Visibility,
};
use scrubjay_proto::{
    convert::{Enumeration as _, read_optional, timestamp},
    v1::Topic,
};
use scrubjay_store::Reader;
use scrubjay_topics::{FileName, Scope, TopicFile};

/// A folder that the caller may see. No request can name another user's.
pub(super) struct Folder {
    pub(super) pool: Pool,
    project: Option<ProjectId>,
}

impl Folder {
    pub(super) async fn open(
        reader: &mut Reader,
        caller: &Principal,
        project: &str,
        role: Role,
    ) -> Result<Self> {
        let project: Option<ProjectId> = read_optional("project", project)?;
        let pool = project.clone().map_or_else(|| Pool::User(caller.user.clone()), Pool::Project);
        let folder = Self { pool, project };
        let audience = (folder.visibility(), folder.project.as_ref());
        reader.memberships(&caller.user).await?.require(caller, audience, role)?;
        Ok(folder)
    }

    pub(super) async fn get(
        &self,
        reader: &mut Reader,
        file_name: &FileName,
        now: Timestamp,
    ) -> Result<(FileName, Memory)> {
        let missing =
            || Error::new(ErrorKind::NotFound, format!("no topic has the file name {file_name}"));
        reader.topic(&self.pool, file_name, now).await?.ok_or_else(missing)
    }

    /// A topic, or the index.
    pub(super) async fn read(
        &self,
        reader: &mut Reader,
        file_name: &FileName,
        now: Timestamp,
    ) -> Result<Topic> {
        if file_name.is_index() {
            return self.index(reader, now).await;
        }
        let (file_name, memory) = self.get(reader, file_name, now).await?;
        Ok(self.show(&file_name, &memory))
    }

    pub(super) fn show(&self, file_name: &FileName, memory: &Memory) -> Topic {
        let file = TopicFile::of(file_name, memory);
        Topic {
            id: memory.id.to_string(),
            version: memory.version,
            text: file.write(if self.project.is_some() { Scope::Project } else { Scope::User }),
            name: file.name,
            description: file.description,
            r#type: file.r#type,
            body: file.body,
            updated_at: Some(timestamp(memory.updated_at)),
            ..self.blank(file_name)
        }
    }

    /// A file of this folder with no memory behind it.
    pub(super) fn blank(&self, file_name: &FileName) -> Topic {
        Topic {
            file_name: file_name.to_string(),
            project: self.project.as_ref().map(ProjectId::to_string).unwrap_or_default(),
            visibility: self.visibility().to_wire(),
            ..Topic::default()
        }
    }

    pub(super) fn new_body(&self, now: Timestamp) -> Body {
        Body { visibility: self.visibility(), project: self.project.clone(), ..Body::new("", now) }
    }

    fn visibility(&self) -> Visibility {
        if self.project.is_some() { Visibility::Shared } else { Visibility::Private }
    }
}

/// A file that is not there is at version 0.
pub(super) fn check_expected(
    file_name: &FileName,
    stored: Option<&Memory>,
    expected: Option<i32>,
) -> Result<()> {
    let version = stored.map_or(0, |memory| memory.version);
    let Some(expected) = expected.filter(|&expected| expected != version) else { return Ok(()) };
    let message = format!("{file_name} is at version {version}, not {expected}");
    Err(Error::new(ErrorKind::Conflict, message).because("version_mismatch"))
}
