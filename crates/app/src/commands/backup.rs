//! `scrubjay backup`. It opens the database itself, so it is for whoever runs the server.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use scrubjay_backup::{Backup, Shelf, Site};
use scrubjay_core::{Error, ErrorKind};
use scrubjay_store::Database;

use crate::{
    data_folder::{DataArgs, DataFolder, FolderLock, ShelfArgs},
    output, render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Back up every tenant while the server runs, print the backup's folder, and prune
    Create {
        /// Call it this, and never prune it [default: by the time]
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        places: Places,
    },
    /// List the backups, newest first
    List {
        /// Print their manifests as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        places: Places,
    },
    /// Check a backup's files, lines and checksums
    Verify {
        #[command(flatten)]
        chosen: Chosen,
        /// Also restore it on trial, in the folder of backups
        #[arg(long)]
        deep: bool,
        #[command(flatten)]
        places: Places,
    },
    /// Restore a backup into the database, whose server must be stopped, or into a new folder
    Restore {
        #[command(flatten)]
        chosen: Chosen,
        /// Restore into this data folder, with SQLite, and leave the database alone
        #[arg(long, value_name = "DIR")]
        target: Option<PathBuf>,
        /// Replace the data that is there, keeping it for seven days
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        places: Places,
    },
    /// Bring back the data that the last restore replaced
    Rollback(Places),
    /// Remove all but the newest 7 backups, 4 weekly ones and 6 monthly ones
    Prune {
        /// Only say what would be removed
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        places: Places,
    },
}

#[derive(clap::Args)]
struct Chosen {
    /// The backup's folder
    #[arg(value_name = "BACKUP")]
    folder: PathBuf,
    /// Refuse a backup of an older schema version
    #[arg(long)]
    strict: bool,
}

#[derive(clap::Args)]
struct Places {
    #[command(flatten)]
    data: DataArgs,
    #[command(flatten)]
    shelf: ShelfArgs,
    /// `postgres://…` [default: SQLite in the data folder]
    #[arg(long, env = "SCRUBJAY_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// The same database as its owner
    #[arg(long, env = "SCRUBJAY_MIGRATION_URL", value_name = "URL", hide_env_values = true)]
    migration_url: Option<String>,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Create { name, places } => create(name.as_deref(), &places).await,
        Command::List { json, places } => list(json, &places.shelf()?),
        Command::Verify { chosen, deep, places } => {
            let backup = chosen.open()?;
            match deep {
                true => backup.verify_deeply(&places.shelf()?.0).await?,
                false => backup.verify().await?,
            }
            output::text(format_args!("OK: {}", backup.folder.display()))
        }
        Command::Restore { chosen, target, force, places } => {
            let backup = chosen.open()?;
            let (site, _lock) = places.claim(target.as_deref())?;
            let kept = site.restore(&backup, force).await?;
            let (memories, time) = (backup.manifest.memories(), backup.manifest.created_at);
            report(&format!("Restored the backup of {time:.0}. Memories: {memories}"), kept)
        }
        Command::Rollback(places) => {
            let (site, _lock) = places.claim(None)?;
            report("Rolled back.", site.roll_back().await?)
        }
        Command::Prune { dry_run, places } => {
            let act = if dry_run { Shelf::surplus } else { Shelf::prune };
            let folders = act(&places.shelf()?, places.data.folder()?.path())?;
            let verb = if dry_run { "Would remove" } else { "Removed" };
            folders
                .iter()
                .try_for_each(|folder| output::text(format_args!("{verb} {}", folder.display())))
        }
    }
}

async fn create(name: Option<&str>, places: &Places) -> Result<()> {
    let (database, shelf) = (places.database()?, places.shelf()?);
    let backup = shelf.create(&database, name).await?;
    // A standby can be backed up, but not written to.
    if let Err(error) = database.note_backup(backup.manifest.created_at).await {
        output::note(format_args!("warning: `scrubjay status` will not know of it: {error}"));
    }
    output::text(backup.folder.display())?;
    shelf.prune(places.data.folder()?.path()).context("the backup is whole, but pruning failed")?;
    Ok(())
}

fn list(json: bool, shelf: &Shelf) -> Result<()> {
    let backups = shelf.list()?;
    if json {
        return output::json(&serde_json::to_string(&backups)?);
    }
    let line = |Backup { folder, manifest }: &Backup| {
        let (time, memories) = (manifest.created_at, manifest.memories());
        let megabytes = manifest.bytes() as f64 / 1e6;
        format!("{time:.0}  {memories:>8} memories  {megabytes:>7.1} MB  {}", folder.display())
    };
    output::text(render::lines(&backups, line, "No backups."))
}

fn report(outcome: &str, kept: Option<PathBuf>) -> Result<()> {
    output::text(outcome)?;
    let Some(kept) = kept else { return Ok(()) };
    output::text(format_args!(
        "The replaced data is in {}, and `scrubjay backup rollback` brings it back.",
        kept.display(),
    ))
}

impl Chosen {
    fn open(&self) -> Result<Backup> {
        let backup = Backup::open(&self.folder)?;
        if self.strict {
            backup.require_latest_schema()?;
        }
        Ok(backup)
    }
}

impl Places {
    fn database(&self) -> Result<Database> {
        Ok(self.data.folder()?.database(self.database_url.clone(), self.migration_url.clone()))
    }

    fn shelf(&self) -> Result<Shelf> {
        self.shelf.shelf(&self.data.folder()?)
    }

    /// Where to restore, and for SQLite the lock that keeps servers away meanwhile.
    fn claim(&self, target: Option<&Path>) -> Result<(Site, Option<FolderLock>)> {
        if target.is_none() && self.database_url.is_some() {
            return Ok((Site { database: self.database()?, folder: self.shelf()?.0 }, None));
        }
        let data = target.map_or_else(|| self.data.folder(), DataFolder::at)?;
        let folder = data.path().to_owned();
        let busy = format!("a server is using {}: stop it first", folder.display());
        ensure!(!data.is_locked(), Error::new(ErrorKind::Conflict, busy));
        Ok((Site { database: data.database(None, None), folder }, Some(data.lock()?)))
    }
}
