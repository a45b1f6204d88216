//! Putting a backup in a database's place, and going back on that.
//!
//! A backup is first loaded whole into a file of its own. The database then changes in one step: a
//! rename for SQLite, a commit for PostgreSQL.

use std::{
    fs,
    path::{Path, PathBuf},
};

use scrubjay_core::{Error, ErrorKind, Result, time};
use scrubjay_store::Database;

use crate::{
    Backup,
    disk::{self, cannot_write},
};

/// Begins the name of a folder with the data that a restore replaced.
pub(crate) const BEFORE_RESTORE: &str = "before-restore-";
const KEPT_FILE: &str = "replaced.db";

/// A database to restore into. The caller keeps servers off a SQLite file.
pub struct Site {
    pub database: Database,
    /// Takes the work in progress, and the data that is replaced. For SQLite, the file's own folder.
    pub folder: PathBuf,
}

impl Site {
    /// Returns where the replaced data is kept, if there was any. Only `force` replaces any.
    pub async fn restore(&self, backup: &Backup, force: bool) -> Result<Option<PathBuf>> {
        self.database.require_unused().await?;
        let holds_data = match self.database.holds_data().await {
            // A damaged file is a common reason to restore.
            Err(_) if matches!(self.database, Database::Sqlite(_)) => true,
            outcome => outcome?,
        };
        if holds_data && !force {
            let advice = "the database is not empty: replace it with --force, \
                or restore into a new folder with --target";
            return Err(Error::new(ErrorKind::Conflict, advice));
        }
        let scratch = disk::scratch_in(&self.folder)?;
        let loaded = backup.load(scratch.path()).await?;
        let name = disk::stamped(BEFORE_RESTORE, time::now());
        let kept = holds_data.then(|| self.folder.join(&name));
        if let Database::Sqlite(live) = &self.database {
            self.swap(live, &loaded, kept.as_deref()).await?;
        } else {
            if holds_data {
                Backup::write(&self.database, &self.folder, &name).await?;
            }
            self.database.replace_with(Database::Sqlite(loaded).snapshot().await?).await?;
        }
        Ok(kept)
    }

    /// Brings back what the last restore replaced, and returns where the present data is kept.
    pub async fn roll_back(&self) -> Result<Option<PathBuf>> {
        let earlier = self.last_replaced()?;
        let Database::Sqlite(live) = &self.database else {
            return self.restore(&Backup::open(&earlier)?, true).await;
        };
        let kept = self.folder.join(disk::stamped(BEFORE_RESTORE, time::now()));
        let (kept, file) = (live.exists().then_some(kept), earlier.join(KEPT_FILE));
        Database::Sqlite(file.clone())
            .fold_log()
            .await
            .map_err(|error| error.at(file.display()))?;
        self.swap(live, &file, kept.as_deref()).await?;
        disk::remove_folder(&earlier)?;
        Ok(kept)
    }

    fn last_replaced(&self) -> Result<PathBuf> {
        let is_sqlite = matches!(self.database, Database::Sqlite(_));
        let mut folders = disk::folders_in(&self.folder)?;
        folders.retain(|folder| {
            disk::stamp_of(folder, BEFORE_RESTORE).is_some()
                && folder.join(KEPT_FILE).exists() == is_sqlite
        });
        folders.into_iter().max().ok_or_else(|| {
            let folder = self.folder.display();
            Error::invalid(format!("there is nothing to roll back to in {folder}"))
        })
    }

    /// At every moment `live` is either the old database or the new one.
    async fn swap(&self, live: &Path, new: &Path, kept: Option<&Path>) -> Result<()> {
        if live.exists() {
            self.database.fold_log().await.or_else(|error| match error.is_transient() {
                true => Err(error),
                // It is damaged, and is kept as it is, with its log.
                false => Ok(()),
            })?;
        }
        if let Some(kept) = kept {
            disk::create_folder(kept)?;
            for suffix in ["", "-wal"] {
                keep(&suffixed(live, suffix), &suffixed(&kept.join(KEPT_FILE), suffix))?;
            }
            disk::sync(kept)?;
        }
        // SQLite would replay the old file's log into the new one.
        for log in ["-wal", "-shm", "-journal"].map(|suffix| suffixed(live, suffix)) {
            if log.exists() {
                fs::remove_file(&log).map_err(cannot_write(&log))?;
            }
        }
        disk::put_in_place(new, live)
    }
}

/// A second name for a file takes no room, but not every file system has them.
fn keep(file: &Path, kept: &Path) -> Result<()> {
    if !file.exists() || fs::hard_link(file, kept).is_ok() {
        return Ok(());
    }
    let copy = suffixed(kept, ".part");
    fs::copy(file, &copy).map_err(cannot_write(&copy))?;
    disk::put_in_place(&copy, kept)
}

fn suffixed(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
