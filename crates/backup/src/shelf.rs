//! A folder of backups.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use jiff::SignedDuration;
use scrubjay_core::{Error, Result, time};
use scrubjay_store::Database;

use crate::{
    Backup,
    disk::{self, UNFINISHED},
    manifest,
    restore::BEFORE_RESTORE,
    retention,
};

/// Begins the name of a backup that was not given one. Only these are pruned.
const UNNAMED: &str = "scrubjay-";
const ROLLBACK_WINDOW: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Younger than this, unfinished work may be another process's.
const ABANDONED: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Clone)]
pub struct Shelf(pub PathBuf);

impl Shelf {
    pub async fn create(&self, database: &Database, name: Option<&str>) -> Result<Backup> {
        let name = match name {
            None => disk::stamped(UNNAMED, time::now()),
            Some(name) if Path::new(name).file_name() == Some(name.as_ref()) => name.to_owned(),
            Some(_) => return Err(Error::invalid("a backup's name must be a name and not a path")),
        };
        Backup::write(database, &self.0, &name).await
    }

    /// Makes a backup, and keeps it only if it can be restored.
    pub async fn create_proven(&self, database: &Database) -> Result<Backup> {
        let backup = self.create(database, None).await?;
        if let Err(error) = backup.verify_deeply(&self.0).await {
            disk::remove_folder(&backup.folder)?;
            return Err(error);
        }
        Ok(backup)
    }

    /// The backups whose manifests this release can read, newest first.
    pub fn list(&self) -> Result<Vec<Backup>> {
        let mut folders = disk::folders_in(&self.0)?;
        folders.retain(|folder| disk::stamp_of(folder, UNFINISHED).is_none());
        let mut backups = Vec::from_iter(folders.iter().flat_map(|folder| Backup::open(folder)));
        backups.sort_by_key(|backup| Reverse(backup.manifest.created_at));
        Ok(backups)
    }

    /// How many copies of a database there are, here or in `data_folder`: backups, replaced data and
    /// unfinished work.
    pub fn count_copies(&self, data_folder: &Path) -> Result<usize> {
        let mut copies = [disk::folders_in(&self.0)?, disk::folders_in(data_folder)?].concat();
        copies.retain(|folder| {
            [BEFORE_RESTORE, UNFINISHED]
                .iter()
                .any(|prefix| disk::stamp_of(folder, prefix).is_some())
                || folder.join(manifest::FILE).exists()
        });
        copies.sort();
        copies.dedup();
        Ok(copies.len())
    }

    /// What is past keeping: backups here, and what restores and kills left here or in `data_folder`.
    pub fn surplus(&self, data_folder: &Path) -> Result<Vec<PathBuf>> {
        let mut backups = self.list()?;
        backups.retain(|backup| disk::stamp_of(&backup.folder, UNNAMED).is_some());
        let kept =
            retention::kept(backups.iter().map(|backup| backup.manifest.created_at).collect());
        backups.retain(|backup| !kept.contains(&backup.manifest.created_at));

        let mut surplus = [disk::folders_in(&self.0)?, disk::folders_in(data_folder)?].concat();
        surplus.retain(|folder| {
            [(BEFORE_RESTORE, ROLLBACK_WINDOW), (UNFINISHED, ABANDONED)].iter().any(
                |&(prefix, life)| {
                    disk::stamp_of(folder, prefix)
                        .is_some_and(|at| time::now().duration_since(at) > life)
                },
            )
        });
        surplus.extend(backups.into_iter().map(|backup| backup.folder));
        surplus.sort();
        surplus.dedup();
        Ok(surplus)
    }

    /// Removes the [surplus](Self::surplus), and returns it.
    pub fn prune(&self, data_folder: &Path) -> Result<Vec<PathBuf>> {
        let surplus = self.surplus(data_folder)?;
        surplus.iter().try_for_each(|folder| disk::remove_folder(folder))?;
        Ok(surplus)
    }
}
