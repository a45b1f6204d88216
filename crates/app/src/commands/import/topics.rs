//! Sends folders of topic files.

use std::{
    collections::{HashMap, hash_map::Entry},
    env,
};

use anyhow::{Context as _, Result};
use scrubjay_core::ProjectId;
use scrubjay_import::{Holds, Place as Line, TopicFolder};
use scrubjay_runtime::Clients;
use scrubjay_sync::{Change, Import};
use tokio::task;

use super::report::Report;
use crate::{
    output, project,
    topics::{self, Place, Remote},
};

pub(super) async fn send(
    clients: Clients,
    source: Place,
    folders: Vec<TopicFolder>,
    named: Option<ProjectId>,
    mut report: Report,
) -> Result<Report> {
    let send = move || {
        let mut imports = HashMap::new();
        for TopicFolder { inside, holds } in folders {
            let place = source.below(inside);
            let project = destination(&place, holds, named.as_ref())?;
            let (path, side) = (place.path(), topics::side(project.as_ref()));
            let folder = place.open()?.with_context(|| format!("{} is gone", path.display()))?;
            output::note(format_args!("{} goes to {side}.", path.display()));
            let import = match imports.entry(project) {
                Entry::Occupied(begun) => begun.into_mut(),
                Entry::Vacant(new) => {
                    let remote = Remote::new(&clients, new.key().as_ref());
                    new.insert(Import::begin(remote, report.dry_run)?)
                }
            };
            let imported = import.take(&folder)?;
            report.added.topics += imported.added.len();
            (0..imported.already_present).for_each(|_| report.skip());
            for (file, name) in imported.added.iter().filter(|(file, name)| file != name) {
                output::note(format_args!("{file}: the name is taken, so it becomes {name}"));
            }
            for event in imported.report.events {
                match &event.change {
                    Change::Skipped { cause } => {
                        report
                            .refuse(&Line { file: path.join(&event.file).into(), line: 1 }, cause);
                    }
                    Change::Sent => report.added.indexes += 1,
                    _ => output::note(format_args!("warning: {event}")),
                }
            }
        }
        Ok(report)
    };
    task::spawn_blocking(send).await?
}

/// A vault does not say which project it serves, so that is the working folder's.
fn destination(
    place: &Place,
    holds: Holds,
    named: Option<&ProjectId>,
) -> Result<Option<ProjectId>> {
    let known = || named.cloned().or_else(|| place.project());
    Ok(match holds {
        Holds::Personal => None,
        Holds::Either => known(),
        Holds::Project => Some(project::of(&env::current_dir()?, known())),
    })
}
