//! Topics as folders of Markdown files.

mod folder;
mod index;
mod put;

use scrubjay_core::{Error, ErrorKind, Principal, Result, Role, limits, page::Page, time};
use scrubjay_proto::v1::{
    self, ArchiveTopicRequest, ArchiveTopicResponse, GetTopicRequest, ListTopicsRequest,
    ListTopicsResponse, RenameTopicRequest, Topic, topic_service_server::TopicServiceServer,
};
use scrubjay_runtime::rpcs;
use scrubjay_store::Durability;
use scrubjay_topics::{FileName, TopicFile};
use tonic::service::Routes;

use self::folder::{Folder, check_expected};
use crate::{Ingest, changes::Changes};

/// How many topics a list reads at a time, since each may be long.
const TOPICS_PER_READ: usize = 100;

pub(crate) fn serve(routes: Routes, ingest: Ingest) -> Routes {
    routes.add_service(
        TopicServiceServer::new(ingest).max_decoding_message_size(limits::REQUEST_BYTES),
    )
}

rpcs! {
    impl v1::topic_service_server::TopicService for Ingest {
        put_topic(PutTopicRequest) -> Topic = write_topic;
        get_topic(GetTopicRequest) -> Topic = topic;
        list_topics(ListTopicsRequest) -> ListTopicsResponse = topics;
        rename_topic(RenameTopicRequest) -> Topic = move_topic;
        archive_topic(ArchiveTopicRequest) -> ArchiveTopicResponse = remove_topic;
    }
}

impl Ingest {
    async fn topic(&self, caller: Principal, request: GetTopicRequest) -> Result<Topic> {
        let mut reader = self.store.read(&caller.tenant).await?;
        let folder = Folder::open(&mut reader, &caller, &request.project, Role::Reader).await?;
        folder.read(&mut reader, &request.file_name.parse()?, time::now()).await
    }

    async fn topics(
        &self,
        caller: Principal,
        request: ListTopicsRequest,
    ) -> Result<ListTopicsResponse> {
        let mut reader = self.store.read(&caller.tenant).await?;
        let folder = Folder::open(&mut reader, &caller, &request.project, Role::Reader).await?;
        let page = Page::<String>::new(request.page_size, &request.page_token, &folder.pool)?;
        let (mut found, mut after) = (Vec::new(), page.after.clone().unwrap_or_default());
        let size = |(_, topic): &(String, Topic)| prost::Message::encoded_len(topic);
        let mut bytes = 0;
        while found.len() < 2 || (found.len() < page.fetch_size() && bytes <= limits::PAGE_BYTES) {
            let limit = TOPICS_PER_READ.min(page.fetch_size());
            let batch = reader.topics(&folder.pool, &after, limit, time::now()).await?;
            for (file_name, memory) in &batch {
                let mut topic = folder.show(file_name, memory);
                if request.without_text {
                    (topic.text, topic.body) = Default::default();
                }
                after = file_name.key();
                let entry = (after.clone(), topic);
                bytes += size(&entry);
                found.push(entry);
            }
            if batch.len() < limit {
                break;
            }
        }
        let next_page_token = page.cut(&mut found, |(key, _)| key.clone(), size)?;
        let topics = found.into_iter().map(|(_, topic)| topic).collect();
        Ok(ListTopicsResponse { topics, next_page_token })
    }

    async fn move_topic(&self, caller: Principal, request: RenameTopicRequest) -> Result<Topic> {
        let from = topic_name("file_name", &request.file_name)?;
        let to = topic_name("new_file_name", &request.new_file_name)?;
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let folder = changes.folder(&request.project).await?;
        let now = changes.now;
        let (from, old) = folder.get(&mut changes.writer, &from, now).await?;
        check_expected(&from, Some(&old), request.expected_version)?;
        if to.key() != from.key() && changes.writer.topic(&folder.pool, &to, now).await?.is_some() {
            let message = format!("the file name {to} is taken");
            return Err(Error::new(ErrorKind::Conflict, message).because("file_name_taken"));
        }
        if to != from {
            let file = TopicFile::of(&from, &old);
            changes.save_topic(&folder, &to, file, Some(old)).await?;
            changes.relink_index(&folder, &from, Some(&to)).await?;
        }
        let topic = folder.read(&mut changes.writer, &to, now).await?;
        self.relay.commit(changes.writer).await?;
        Ok(topic)
    }

    async fn remove_topic(
        &self,
        caller: Principal,
        request: ArchiveTopicRequest,
    ) -> Result<ArchiveTopicResponse> {
        let file_name = topic_name("file_name", &request.file_name)?;
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let folder = changes.folder(&request.project).await?;
        let (file_name, old) = folder.get(&mut changes.writer, &file_name, changes.now).await?;
        check_expected(&file_name, Some(&old), request.expected_version)?;
        changes.archive(old).await?;
        changes.relink_index(&folder, &file_name, None).await?;
        self.relay.commit(changes.writer).await?;
        Ok(ArchiveTopicResponse {})
    }
}

impl Changes {
    async fn folder(&mut self, project: &str) -> Result<Folder> {
        Folder::open(&mut self.writer, &self.caller, project, Role::Writer).await
    }
}

/// Any file name but the index's.
fn topic_name(field: &str, given: &str) -> Result<FileName> {
    match given.parse::<FileName>() {
        Ok(name) if name.is_index() => {
            Err(Error::invalid(format!("{name} is the index, not a topic"))
                .because("invalid_file_name"))
        }
        other => other,
    }
    .map_err(|error| error.at(field))
}
