//! The data folder: its lock, and the files by which clients find its server.

mod secret;

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::Write as _,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{self, Path, PathBuf},
    process, thread,
    time::Duration,
};

use anyhow::{Context as _, Result, bail};
use scrubjay_backup::Shelf;
use scrubjay_store::Database;
use tempfile::NamedTempFile;

const ADDRESS: &str = "address";
const LOCK: &str = "lock";
const PID: &str = "pid";

/// A client that looks for a server holds the lock for an instant, so one refusal proves nothing.
const LOCK_TRIES: u32 = 20;
const LOCK_PAUSE: Duration = Duration::from_millis(25);

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct DataArgs {
    /// The data folder [default: `scrubjay` in the platform's data folder]
    #[arg(long, env = "SCRUBJAY_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
}

impl DataArgs {
    pub(crate) fn folder(&self) -> Result<DataFolder> {
        let path = self.data.clone().or_else(|| Some(dirs::data_local_dir()?.join("scrubjay")));
        let path = path.context("this account has no data folder: name one with --data")?;
        DataFolder::at(&path)
    }
}

#[derive(Debug, Clone, clap::Args)]
pub(crate) struct ShelfArgs {
    /// The folder of backups [default: `backups` in the data folder]
    #[arg(long, alias = "out", env = "SCRUBJAY_BACKUPS", value_name = "DIR")]
    backups: Option<PathBuf>,
}

impl ShelfArgs {
    pub(crate) fn shelf(&self, data: &DataFolder) -> Result<Shelf> {
        let folder = self.backups.clone().unwrap_or_else(|| data.path.join("backups"));
        Ok(Shelf(path::absolute(folder)?))
    }
}

/// Where one server keeps its state. It is created when something is first written to it.
#[derive(Debug, Clone)]
pub(crate) struct DataFolder {
    path: PathBuf,
}

impl DataFolder {
    pub(crate) fn at(path: &Path) -> Result<Self> {
        Ok(Self { path: path::absolute(path)? })
    }

    pub(crate) fn database_file(&self) -> PathBuf {
        self.path.join("scrubjay.db")
    }

    /// The database that these settings name, or else the folder's own.
    pub(crate) fn database(&self, url: Option<String>, migration_url: Option<String>) -> Database {
        match url {
            Some(url) => Database::Postgres { url, migration_url },
            None => Database::Sqlite(self.database_file()),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Claims the folder for this process's server.
    pub(crate) fn lock(&self) -> Result<FolderLock> {
        let file = self.open(LOCK)?;
        for _ in 0..LOCK_TRIES {
            match file.try_lock() {
                Ok(()) => return FolderLock::new(self.clone(), file),
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_PAUSE),
                Err(TryLockError::Error(error)) => {
                    return Err(error).with_context(|| self.cannot("lock", LOCK));
                }
            }
        }
        let holder = self.server_pid().map(|pid| format!(" (process {pid})")).unwrap_or_default();
        bail!("another server{holder} is using the data folder {}", self.path.display())
    }

    /// Whether a server holds the folder, even one that is not listening yet.
    pub(crate) fn is_locked(&self) -> bool {
        let attempt = File::open(self.path.join(LOCK)).map(|file| file.try_lock_shared());
        matches!(attempt, Ok(Err(TryLockError::WouldBlock)))
    }

    /// Where the server that holds the folder listens.
    pub(crate) fn server_address(&self) -> Option<SocketAddr> {
        self.announced(ADDRESS)?.strip_prefix("http://")?.parse().ok()
    }

    pub(crate) fn server_pid(&self) -> Option<u32> {
        self.announced(PID)?.parse().ok()
    }

    /// A killed server leaves its files behind, so they count only while the lock is held.
    fn announced(&self, name: &str) -> Option<String> {
        let text = self.is_locked().then(|| fs::read_to_string(self.path.join(name)))?.ok()?;
        Some(text.trim().to_owned())
    }

    /// Opens one of the folder's files for appending, creating it if need be.
    pub(crate) fn open(&self, name: &str) -> Result<File> {
        self.create()?;
        // Windows cannot lock a file that is open for appending alone.
        let file = File::options().create(true).read(true).append(true).open(self.path.join(name));
        file.with_context(|| self.cannot("open", name))
    }

    /// Writes `line` to a file that only its owner can read, ready to be moved into place whole.
    fn draft(&self, name: &str, line: &str) -> Result<NamedTempFile> {
        self.create()?;
        let write = || {
            let mut draft = NamedTempFile::new_in(&self.path)?;
            writeln!(draft, "{line}")?;
            draft.as_file().sync_all().map(|()| draft)
        };
        write().with_context(|| self.cannot("write", name))
    }

    fn replace(&self, name: &str, line: &str) -> Result<()> {
        let moved = self.draft(name, line)?.persist(self.path.join(name));
        moved.map(drop).with_context(|| self.cannot("write", name))
    }

    fn create(&self) -> Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let created = builder.recursive(true).create(&self.path);
        created.with_context(|| format!("cannot create the data folder {}", self.path.display()))
    }

    fn cannot(&self, verb: &str, name: &str) -> String {
        format!("cannot {verb} {}", self.path.join(name).display())
    }
}

/// A server's hold on its data folder, which ends when this is dropped or the process dies.
#[derive(Debug)]
pub(crate) struct FolderLock {
    folder: DataFolder,
    _file: File,
}

impl FolderLock {
    fn new(folder: DataFolder, file: File) -> Result<Self> {
        let lock = Self { folder, _file: file };
        lock.withdraw();
        lock.folder.replace(PID, &process::id().to_string())?;
        Ok(lock)
    }

    /// Tells the folder's clients where the server listens.
    pub(crate) fn announce(&self, listening: SocketAddr) -> Result<()> {
        let mut address = listening;
        if address.ip().is_unspecified() {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        self.folder.replace(ADDRESS, &format!("http://{address}"))
    }

    fn withdraw(&self) {
        for name in [ADDRESS, PID] {
            // Usually the file is absent, and one that stays is replaced or ignored.
            let _ = fs::remove_file(self.folder.path.join(name));
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        self.withdraw();
    }
}

#[cfg(test)]
mod tests {
    use std::process;

    use super::DataFolder;

    pub(super) fn scratch() -> (tempfile::TempDir, DataFolder) {
        let parent = tempfile::tempdir().unwrap();
        let folder = DataFolder { path: parent.path().join("data") };
        (parent, folder)
    }

    #[test]
    fn a_folder_has_one_server_whose_address_counts_while_it_runs() {
        let (_parent, folder) = scratch();
        folder.replace("address", "http://127.0.0.1:9").unwrap();
        assert_eq!(folder.server_address(), None);

        let lock = folder.lock().unwrap();
        assert_eq!(folder.server_address(), None);
        lock.announce("0.0.0.0:8123".parse().unwrap()).unwrap();
        assert_eq!(folder.server_address(), "127.0.0.1:8123".parse().ok());
        let refusal = folder.lock().unwrap_err().to_string();
        assert!(refusal.contains(&format!("process {}", process::id())), "{refusal}");

        drop(lock);
        assert_eq!((folder.server_address(), folder.server_pid()), (None, None));
    }
}
