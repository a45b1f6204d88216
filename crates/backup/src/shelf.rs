//! A folder of backups.

use std::{
    cmp::Reverse,
    collections::BTreeSet,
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
        let is_copy = |folder: &&PathBuf| {
            let is_stamped = |prefix| disk::stamp_of(folder, prefix).is_some();
            is_stamped(BEFORE_RESTORE)
                || is_stamped(UNFINISHED)
                || folder.join(manifest::FILE).exists()
        };
        Ok(self.folders_with(data_folder)?.iter().filter(is_copy).count())
    }

    /// What is past keeping: backups here, and what restores and kills left here or in `data_folder`.
    pub fn surplus(&self, data_folder: &Path) -> Result<Vec<PathBuf>> {
        let mut backups = self.list()?;
        backups.retain(|backup| disk::stamp_of(&backup.folder, UNNAMED).is_some());
        let kept =
            retention::kept(backups.iter().map(|backup| backup.manifest.created_at).collect());
        backups.retain(|backup| !kept.contains(&backup.manifest.created_at));

        let mut surplus = self.folders_with(data_folder)?;
        surplus.retain(|folder| {
            let age =
                |prefix| disk::stamp_of(folder, prefix).map(|at| time::now().duration_since(at));
            age(BEFORE_RESTORE) > Some(ROLLBACK_WINDOW) || age(UNFINISHED) > Some(ABANDONED)
        });
        surplus.extend(backups.into_iter().map(|backup| backup.folder));
        Ok(Vec::from_iter(surplus))
    }

    /// Removes the [surplus](Self::surplus), and returns it.
    pub fn prune(&self, data_folder: &Path) -> Result<Vec<PathBuf>> {
        let surplus = self.surplus(data_folder)?;
        surplus.iter().try_for_each(|folder| disk::remove_folder(folder))?;
        Ok(surplus)
    }

    /// The folders here and in `data_folder`, which may be the same place.
    fn folders_with(&self, data_folder: &Path) -> Result<BTreeSet<PathBuf>> {
        Ok(disk::folders_in(&self.0)?.into_iter().chain(disk::folders_in(data_folder)?).collect())
    }
}
