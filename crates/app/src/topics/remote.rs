//! A server's folder of topics, for code that blocks.

use scrubjay_core::{ErrorKind, ProjectId, Result, limits};
use scrubjay_proto::{
    reply,
    v1::{
        self, ArchiveTopicRequest, GetMemoryRequest, GetTopicRequest, ListMemoryVersionsRequest,
        ListTopicsRequest, PutTopicRequest, RenameTopicRequest,
    },
};
use scrubjay_runtime::Clients;
use scrubjay_sync::{Server, Topic};
use scrubjay_topics::{FileName, Scope, TopicFile};
use tokio::runtime::Handle;

const PAGE_SIZE: i32 = limits::PAGE_SIZE as i32;

pub(crate) struct Remote {
    clients: Clients,
    project: String,
    runtime: Handle,
}

impl Remote {
    pub(crate) fn new(clients: &Clients, project: Option<&ProjectId>) -> Self {
        let project = project.map(ToString::to_string).unwrap_or_default();
        Self { clients: clients.clone(), project, runtime: Handle::current() }
    }

    fn wait<Reply>(
        &self,
        call: impl Future<Output = tonic::Result<tonic::Response<Reply>>>,
    ) -> Result<Reply> {
        reply(self.runtime.block_on(call))
    }
}

impl Server for Remote {
    fn list(&self, with_text: bool) -> Result<Vec<Topic>> {
        let (mut topics, mut page_token) = (Vec::new(), String::new());
        loop {
            let (project, without_text) = (self.project.clone(), !with_text);
            let request =
                ListTopicsRequest { project, page_size: PAGE_SIZE, page_token, without_text };
            let page = self.wait(self.clients.topics().list_topics(request))?;
            topics.extend(page.topics.into_iter().map(read));
            page_token = page.next_page_token;
            if page_token.is_empty() {
                return Ok(topics);
            }
        }
    }

    fn get(&self, file_name: &str) -> Result<Topic> {
        let request =
            GetTopicRequest { project: self.project.clone(), file_name: file_name.into() };
        self.wait(self.clients.topics().get_topic(request)).map(read)
    }

    fn put(&self, file_name: &str, text: &str, expected_version: i32) -> Result<Topic> {
        let request = PutTopicRequest {
            project: self.project.clone(),
            file_name: file_name.into(),
            text: Some(text.into()),
            expected_version: Some(expected_version),
            ..PutTopicRequest::default()
        };
        self.wait(self.clients.topics().put_topic(request)).map(read)
    }

    fn rename(&self, topic: &Topic, new_file_name: &str) -> Result<Topic> {
        let request = RenameTopicRequest {
            project: self.project.clone(),
            file_name: topic.file_name.clone(),
            new_file_name: new_file_name.into(),
            expected_version: Some(topic.version),
        };
        self.wait(self.clients.topics().rename_topic(request)).map(read)
    }

    fn archive(&self, topic: &Topic) -> Result<()> {
        let request = ArchiveTopicRequest {
            project: self.project.clone(),
            file_name: topic.file_name.clone(),
            expected_version: Some(topic.version),
        };
        self.wait(self.clients.topics().archive_topic(request)).map(drop)
    }

    fn holds(&self, id: &str) -> Result<bool> {
        match self.wait(self.clients.search().get_memory(GetMemoryRequest { id: id.into() })) {
            Ok(_) => Ok(true),
            Err(error) if error.kind == ErrorKind::NotFound => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// One page of it. A file that is older still is kept as a conflict.
    fn history(&self, topic: &Topic) -> Result<Vec<String>> {
        let (id, page_token) = (topic.id.clone(), String::new());
        let request = ListMemoryVersionsRequest { id, page_size: PAGE_SIZE, page_token };
        let page = self.wait(self.clients.search().list_memory_versions(request))?;
        let file_name = topic.file_name.parse()?;
        Ok(page.versions.into_iter().map(|version| as_file(&file_name, version)).collect())
    }

    fn redacted(&self, text: &str) -> String {
        scrubjay_privacy::redact(text).text.into_owned()
    }
}

fn read(topic: v1::Topic) -> Topic {
    let v1::Topic { id, version, file_name, text, body, updated_at, .. } = topic;
    let stored_at = updated_at.map(|time| time.to_string()).unwrap_or_default();
    Topic { id, version, stored_at, file_name, text, body }
}

fn as_file(file_name: &FileName, version: v1::Memory) -> String {
    let details = version.details.unwrap_or_default();
    let file = TopicFile {
        name: version.title,
        description: details.description,
        r#type: version.facets.unwrap_or_default().topic_type,
        body: version.content,
        ..TopicFile::read(file_name, &format!("---\n{}---\n", details.front_matter))
    };
    file.write(Scope::Project)
}
