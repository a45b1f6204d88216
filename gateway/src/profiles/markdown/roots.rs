//! The project's and the user's folder, as one call sees them.

use std::sync::Arc;

use futures::{Stream, TryStreamExt as _, stream};
use scrubjay_core::{ErrorKind, ProjectId, Result, limits};
use scrubjay_proto::{
    reply,
    v1::{GetTopicRequest, ListTopicsRequest, Topic},
};
use scrubjay_runtime::Clients;
use scrubjay_topics::FileName;

use crate::{Caller, TopicScope, Workspace};

/// For a client that names no project and has no workspace.
const USUAL_PROJECT: &str = "default";
const USER_LABEL: &str = "Neoism user";

pub(super) struct Roots {
    pub(super) clients: Clients,
    project: ProjectId,
    workspace: Option<Arc<dyn Workspace>>,
}

impl Roots {
    /// Takes in what has been changed by hand first.
    pub(super) async fn open(caller: Caller, project_id: Option<&str>) -> Result<Self> {
        let Caller { clients, workspace, .. } = caller;
        let own =
            workspace.as_ref().map_or(USUAL_PROJECT, |workspace| workspace.project().as_str());
        let project = project_id.unwrap_or(own).trim().parse()?;
        let roots = Self { clients, project, workspace };
        roots.sync().await.map(|()| roots)
    }

    pub(super) async fn sync(&self) -> Result<()> {
        match &self.workspace {
            Some(workspace) => workspace.sync().await,
            None => Ok(()),
        }
    }

    pub(super) async fn create(&self, root: TopicScope) -> Result<()> {
        match self.on_disk(root) {
            Some(workspace) => workspace.create(root).await,
            None => Ok(()),
        }
    }

    /// As a request names the folder.
    pub(super) fn project(&self, root: TopicScope) -> String {
        match root {
            TopicScope::Project => self.project.to_string(),
            TopicScope::User => String::new(),
        }
    }

    pub(super) fn label(&self, root: TopicScope) -> &str {
        match root {
            TopicScope::Project => {
                self.on_disk(root).map_or(self.project.as_str(), Workspace::label)
            }
            TopicScope::User => USER_LABEL,
        }
    }

    /// The folder's path or, where it has none, its address.
    pub(super) fn place(&self, root: TopicScope) -> String {
        self.on_disk(root).map_or_else(|| self.uri(root), |workspace| workspace.root(root))
    }

    pub(super) fn uri(&self, root: TopicScope) -> String {
        match root {
            TopicScope::Project => format!("memory://project/{}", self.project),
            TopicScope::User => "memory://user".to_owned(),
        }
    }

    pub(super) async fn get(
        &self,
        root: TopicScope,
        file_name: &FileName,
    ) -> Result<Option<Topic>> {
        let request =
            GetTopicRequest { project: self.project(root), file_name: file_name.to_string() };
        match reply(self.clients.topics().get_topic(request).await) {
            Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// A folder's topics by file name, fetched as they are needed. `wanted` only sizes the pages.
    pub(super) fn topics(
        &self,
        root: TopicScope,
        wanted: usize,
        without_text: bool,
    ) -> impl Stream<Item = Result<Topic>> + Send + use<> {
        let page_size = wanted.min(limits::PAGE_SIZE) as i32;
        let (clients, project) = (self.clients.clone(), self.project(root));
        let pages = stream::try_unfold(Some(String::new()), move |token| {
            let (mut client, project) = (clients.topics(), project.clone());
            async move {
                let Some(page_token) = token else { return Result::Ok(None) };
                let request = ListTopicsRequest { project, page_size, page_token, without_text };
                let page = reply(client.list_topics(request).await)?;
                let next = Some(page.next_page_token).filter(|token| !token.is_empty());
                Ok(Some((stream::iter(page.topics.into_iter().map(Ok)), next)))
            }
        });
        pages.try_flatten()
    }

    /// The workspace, unless the root is another project's.
    fn on_disk(&self, root: TopicScope) -> Option<&dyn Workspace> {
        let workspace = self.workspace.as_deref()?;
        (root == TopicScope::User || *workspace.project() == self.project).then_some(workspace)
    }
}
