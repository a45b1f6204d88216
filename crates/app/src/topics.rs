//! A folder of topic files on this machine, tied to a folder of topics on a server.

mod remote;
mod workspace;

use std::{
    collections::HashSet,
    fs,
    path::{self, Path, PathBuf},
};

use anyhow::{Context as _, Result};
use scrubjay_core::{Digest, Error, ErrorKind, ProjectId};
use scrubjay_runtime::Clients;
use scrubjay_sync::{Deletions, EMPTY_FOLDER, Event, Folder, Ledger, Options, Report};
use tokio::task;

pub(crate) use self::{remote::Remote, workspace::Roots};
use crate::{connection::ServerArgs, git, project};

/// Where a workspace keeps its project's topics.
pub(crate) const PROJECT_ROOT: &str = ".neoism/memory";
const LAST_PROJECT: &str = "project";

/// Where a folder is: below `base`, out of which no link may lead.
#[derive(Clone)]
pub(crate) struct Place {
    pub(crate) base: PathBuf,
    pub(crate) inside: &'static str,
}

#[derive(Clone)]
pub(crate) struct Tie {
    pub(crate) place: Place,
    /// None for the caller's private topics.
    pub(crate) project: Option<ProjectId>,
    server: String,
    /// The folder's ledgers, in the data folder.
    shelf: PathBuf,
}

impl Place {
    /// The folder that a user named. A workspace's may come from a repository, links and all.
    pub(crate) fn named(path: &Path) -> Result<Self> {
        let path = path::absolute(path)?;
        Ok(match path.ancestors().nth(2).filter(|_| path.ends_with(PROJECT_ROOT)) {
            Some(workspace) => Self { base: resolved(workspace), inside: PROJECT_ROOT },
            None => Self { base: resolved(&path), inside: "" },
        })
    }

    /// The folder `inside` this one, or this one if that is empty.
    pub(crate) fn below(&self, inside: &'static str) -> Self {
        if inside.is_empty() { self.clone() } else { Self { base: self.path(), inside } }
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.base.join(self.inside).components().collect()
    }

    /// The project of the workspace, if this is a workspace's folder.
    pub(crate) fn project(&self) -> Option<ProjectId> {
        (self.inside == PROJECT_ROOT).then(|| project::of(&self.base, None))
    }

    pub(crate) fn open(&self) -> Result<Option<Folder>, Error> {
        Folder::open(&self.base, self.inside.as_ref())
    }
}

impl Tie {
    /// Ties a folder to the project that it was last synced with, or else to its workspace's.
    pub(crate) fn new(place: Place, server: &ServerArgs) -> Result<Self> {
        let name = Digest::of([place.path().as_os_str().as_encoded_bytes()]).to_string();
        let shelf = server.data.folder()?.path().join("sync").join(name);
        let last = fs::read_to_string(shelf.join(LAST_PROJECT));
        let project = last.map_or_else(|_| place.project(), |name| name.parse().ok());
        let server = server.url.as_ref().map(ToString::to_string).unwrap_or_default();
        Ok(Self { place, project, server, shelf })
    }

    /// A folder that has never been synced is created. One that has gone missing is refused, unless
    /// deletions are to be undone.
    pub(crate) async fn sync(
        &self,
        clients: &Clients,
        deletions: Deletions,
        dry_run: bool,
    ) -> Result<Report> {
        let (tie, remote) = (self.clone(), Remote::new(clients, self.project.as_ref()));
        task::spawn_blocking(move || tie.sync_with(&remote, deletions, dry_run)).await?
    }

    fn sync_with(&self, remote: &Remote, deletions: Deletions, dry_run: bool) -> Result<Report> {
        let project = self.project.as_ref().map(ToString::to_string).unwrap_or_default();
        let mut ledger = Ledger::open(&self.shelf, &format!("{} {project}", self.server))?;
        let stand_in;
        let folder = match self.place.open()? {
            Some(folder) => folder,
            None if ledger.topics() > 0 && deletions != Deletions::Undone => {
                let path = self.place.path();
                let message = format!("{} is missing, though it has been synced", path.display());
                return Err(Error::new(ErrorKind::Conflict, message).because(EMPTY_FOLDER).into());
            }
            None if dry_run => {
                stand_in = tempfile::tempdir()?;
                Folder::create(stand_in.path(), "".as_ref())?
            }
            None => Folder::create(&self.place.base, self.place.inside.as_ref())?,
        };
        let note = self.shelf.join(LAST_PROJECT);
        if !dry_run && fs::read_to_string(&note).ok().as_ref() != Some(&project) {
            fs::write(&note, project)
                .with_context(|| format!("cannot write {}", note.display()))?;
        }
        let branch = git::head(folder.path()).unwrap_or_default();
        let options = Options { dry_run, deletions, branch };
        Ok(scrubjay_sync::sync(&folder, remote, &mut ledger, &options)?)
    }
}

/// A folder on the server, in words.
pub(crate) fn side(project: Option<&ProjectId>) -> String {
    project.map_or("your private topics".to_owned(), |project| format!("the project {project}"))
}

/// Whether a sync was refused since its folder is empty or missing.
pub(crate) fn is_vacant(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Error>().is_some_and(|error| error.reason == EMPTY_FOLDER)
}

/// Keeps repeated syncs from repeating a complaint.
#[derive(Default)]
pub(crate) struct News(HashSet<Event>);

impl News {
    pub(crate) fn of(&mut self, report: Report) -> Vec<Event> {
        let unsettled = report.events.iter().filter(|event| event.change.is_unsettled());
        let told = std::mem::replace(&mut self.0, unsettled.cloned().collect());
        report.events.into_iter().filter(|event| !told.contains(event)).collect()
    }
}

/// One spelling for each absolute path, whether or not its end exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => resolved(parent).join(name),
        None => path.to_owned(),
    })
}
