//! The two folders that `scrubjay mcp --profile markdown` keeps in step.

use std::{
    env,
    path::{self, PathBuf},
};

use anyhow::{Context as _, ensure};
use async_trait::async_trait;
use scrubjay_core::{Error, ProjectId, Result};
use scrubjay_gateway::{TopicScope, Workspace};
use scrubjay_runtime::Clients;
use scrubjay_sync::Deletions;
use tokio::sync::Mutex;

use super::{News, PROJECT_ROOT, Place, Tie, is_vacant, resolved};
use crate::{connection::ServerArgs, input, output, profiles, project};

pub(crate) struct Roots {
    clients: Clients,
    project: ProjectId,
    label: String,
    shared: Root,
    private: Root,
}

struct Root {
    tie: Tie,
    news: Mutex<News>,
}

impl Roots {
    pub(crate) fn new(
        workspace: Option<PathBuf>,
        project: Option<ProjectId>,
        server: &ServerArgs,
        clients: Clients,
    ) -> anyhow::Result<Self> {
        let base = resolved(&workspace.map_or_else(env::current_dir, path::absolute)?);
        ensure!(base.is_dir(), input::invalid(format!("{} is not a folder", base.display())));
        let label = base.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let mut shared = Tie::new(Place { base: base.clone(), inside: PROJECT_ROOT }, server)?;
        let project = project::of(&base, project.or(shared.project));
        shared.project = Some(project.clone());
        let mut private = Tie::new(Place::named(&memory_home()?.join("user"))?, server)?;
        private.project = None;
        let [shared, private] = [shared, private].map(|tie| Root { tie, news: Mutex::default() });
        Ok(Self { clients, project, label, shared, private })
    }

    fn of(&self, scope: TopicScope) -> &Root {
        match scope {
            TopicScope::Project => &self.shared,
            TopicScope::User => &self.private,
        }
    }
}

#[async_trait]
impl Workspace for Roots {
    fn project(&self) -> &ProjectId {
        &self.project
    }

    fn label(&self) -> &str {
        &self.label
    }

    fn root(&self, scope: TopicScope) -> String {
        self.of(scope).tie.place.path().display().to_string()
    }

    async fn sync(&self) -> Result<()> {
        for root in [&self.shared, &self.private] {
            match root.tie.place.open() {
                Ok(Some(_)) => root.sync(&self.clients, Deletions::Guarded).await?,
                Ok(None) => {}
                // The other root is still of use, and a write to this one is refused.
                Err(error) => output::note(format_args!("warning: {error}")),
            }
        }
        Ok(())
    }

    async fn create(&self, scope: TopicScope) -> Result<()> {
        let root = self.of(scope);
        if root.tie.place.open()?.map_or(Ok(true), |folder| folder.is_empty())? {
            root.sync(&self.clients, Deletions::Undone).await?;
        }
        Ok(())
    }
}

impl Root {
    async fn sync(&self, clients: &Clients, deletions: Deletions) -> Result<()> {
        let mut news = self.news.lock().await;
        let report = match self.tie.sync(clients, deletions, false).await {
            Ok(report) => report,
            Err(error) if is_vacant(&error) => return Ok(()),
            Err(error) => return Err(error.downcast().unwrap_or_else(Error::internal)),
        };
        for event in news.of(report).iter().filter(|event| !event.change.is_routine()) {
            output::note(format_args!("warning: {}/{event}", self.tie.place.path().display()));
        }
        Ok(())
    }
}

fn memory_home() -> anyhow::Result<PathBuf> {
    let variable = |name| profiles::inherited(name).map(PathBuf::from);
    let usual = dirs::home_dir().map(|home| home.join(".local/share"));
    let usual = usual.filter(|data| data.join("neoism/memory").is_dir());
    let data = variable("XDG_DATA_HOME").or(usual).or_else(dirs::data_dir);
    variable("NEOISM_AGENT_MEMORY_HOME")
        .or(data.map(|data| data.join("neoism/memory")))
        .context("this account has no data folder: set NEOISM_AGENT_MEMORY_HOME")
}
