//! Where the agent works.

use std::{
    env,
    path::{self, Path, PathBuf},
};

use anyhow::Result;
use scrubjay_core::ProjectId;
use tokio::task;

use super::event::Event;
use crate::{git, project};

#[derive(Clone)]
pub(super) struct Checkout {
    pub(super) project: ProjectId,
    /// Where the session began. It decides the project, so that a `cd` splits no conversation.
    home: PathBuf,
    cwd: PathBuf,
}

impl Checkout {
    pub(super) async fn of(event: &Event, named: Option<ProjectId>) -> Result<Self> {
        let cwd = path::absolute(&event.cwd)?;
        let home = env::var_os("CLAUDE_PROJECT_DIR").and_then(|home| path::absolute(home).ok());
        let home = home.unwrap_or_else(|| cwd.clone());
        let find = move || {
            let project = project::of(git::root(&home).unwrap_or(&home), named);
            Self { project, home, cwd }
        };
        Ok(task::spawn_blocking(find).await?)
    }

    /// The project's working tree, which is another once the agent has moved into a git worktree.
    pub(super) fn tree(&self) -> Option<&Path> {
        let first = git::root(&self.home)?;
        let is_of_project =
            |&tree: &&Path| tree == first || git::remote(tree) == git::remote(first);
        Some(git::root(&self.cwd).filter(is_of_project).unwrap_or(first))
    }
}
