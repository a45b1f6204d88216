//! The backup before a timed run, and the count of backups in an erasure's receipt.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use clap::{ArgAction, builder::BoolishValueParser};
use futures::FutureExt as _;
use scrubjay_backup::Shelf;
use scrubjay_consolidator::{BackupCount, Safeguard};
use scrubjay_core::Error;
use scrubjay_store::Database;
use tokio::{runtime::Handle, task::spawn_blocking};

use crate::data_folder::ShelfArgs;

#[derive(clap::Args)]
pub(super) struct BackupArgs {
    #[command(flatten)]
    shelf: ShelfArgs,
    /// Whether a timed run must make and verify a backup before it reshapes anything
    #[arg(long, env = "SCRUBJAY_RESHAPE_BACKUP", value_name = "BOOL", default_value_t = true)]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new())]
    reshape_backup: bool,
}

impl super::Process {
    pub(super) fn safeguard(&self) -> Result<Option<Safeguard>> {
        let super::Args { backups, back_ends, data, .. } = &self.args;
        if !backups.reshape_backup {
            return Ok(None);
        }
        let data = data.folder()?;
        let shelf = backups.shelf.shelf(&data)?;
        let database =
            data.database(back_ends.database_url.clone(), back_ends.migration_url.clone());
        Ok(Some(Arc::new(move || {
            let (database, shelf, data) = (database.clone(), shelf.clone(), data.clone());
            let work = move || Handle::current().block_on(back_up(&database, &shelf, data.path()));
            async { spawn_blocking(work).await.map_err(Error::internal)? }.boxed()
        })))
    }

    pub(super) fn backup_count(&self) -> Result<BackupCount> {
        // A server in a cluster need have no data folder.
        let Ok(data) = self.args.data.folder() else { return Ok(Arc::new(|| Ok(0))) };
        let shelf = self.args.backups.shelf.shelf(&data)?;
        Ok(Arc::new(move || shelf.count_copies(data.path())))
    }
}

async fn back_up(database: &Database, shelf: &Shelf, data_folder: &Path) -> Result<(), Error> {
    let backup = shelf.create_proven(database).await?;
    database.note_backup(backup.manifest.created_at).await?;
    tracing::info!(folder = %backup.folder.display(), "made a backup");
    if let Err(error) = shelf.prune(data_folder) {
        tracing::warn!(%error, "could not prune old backups");
    }
    Ok(())
}
