//! Changes to files. Each is atomic, and fails with a conflict if the file is not as it was read.

use std::{
    io::{self, Write as _},
    process,
    sync::atomic::{AtomicU64, Ordering},
};

use cap_std::fs::{Dir, OpenOptions};
use scrubjay_core::{Digest, Error, Result};

use super::{File, Folder, changed_meanwhile, failure, limit_of};
use crate::form::{self, Key};

/// A hidden file, which is gone when this is dropped.
struct Draft<'a> {
    dir: &'a Dir,
    name: String,
}

impl Folder {
    /// Writes a new file, or one in place of `old`, whose line ends and permissions it takes.
    pub(crate) fn write(&self, name: &str, text: &str, old: Option<&File>) -> Result<File> {
        form::check_name(name)?;
        let has_crlf = old.is_some_and(|old| old.has_crlf);
        let text = if has_crlf { &text.replace('\n', "\r\n") } else { text };
        let draft = Draft::holding(&self.dir, text).map_err(failure)?;
        match old {
            Some(old) => self.replace(old, &draft)?,
            None => rename_to_free(&self.dir, &draft.name, name).map_err(failure)?,
        }
        File::new(old.map_or(name, |old| &old.name), text.as_bytes())
    }

    pub(crate) fn rename(&self, file: &File, to: &str) -> Result<File> {
        if to.contains(std::path::is_separator) {
            return Err(Error::invalid("its new name is not a plain one"));
        }
        // Where a disk ignores case, the name would seem to be taken.
        let renamed = match Key::of(&file.name) == Key::of(to) {
            true => self.dir.rename(&file.name, &self.dir, to),
            false => rename_to_free(&self.dir, &file.name, to),
        };
        renamed.map_err(failure)?;
        Ok(file.named(to))
    }

    pub(crate) fn remove(&self, file: &File) -> Result<()> {
        self.check(&file.name, file)?;
        // Once it is out of the way, no later edit can be removed with it.
        let doomed = hidden_name();
        self.dir.rename(&file.name, &self.dir, &doomed).map_err(failure)?;
        if let Err(error) = self.check(&doomed, file) {
            rename_to_free(&self.dir, &doomed, &file.name).map_err(failure)?;
            return Err(error);
        }
        self.dir.remove_file(&doomed).map_err(failure)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.dir.symlink_metadata(name).is_ok()
    }

    /// Makes the renames so far outlast a loss of power, on systems that can.
    pub(crate) fn flush(&self) {
        // The ledger must not claim a file that may yet vanish, but not every disk can promise it.
        let _ = self.dir.open(".").and_then(|dir| dir.sync_all());
    }

    fn replace(&self, old: &File, draft: &Draft) -> Result<()> {
        let permissions = self.dir.symlink_metadata(&old.name).map_err(failure)?.permissions();
        self.check(&old.name, old)?;
        self.dir.set_permissions(&draft.name, permissions).map_err(failure)?;
        if system::exchange(&self.dir, &draft.name, &old.name).is_err() {
            return self.dir.rename(&draft.name, &self.dir, &old.name).map_err(failure);
        }
        // An exchange keeps what it replaced, so even an edit in the last instant is seen.
        self.check(&draft.name, old).or_else(|error| {
            system::exchange(&self.dir, &draft.name, &old.name).map_err(failure)?;
            Err(error)
        })
    }

    /// Whether the file `name` has the bytes that `file` had.
    fn check(&self, name: &str, file: &File) -> Result<()> {
        let bytes = self.bytes(name, limit_of(&file.name))?;
        if Digest::of([bytes]) == file.bytes { Ok(()) } else { Err(changed_meanwhile()) }
    }
}

impl<'a> Draft<'a> {
    fn holding(dir: &'a Dir, text: &str) -> io::Result<Self> {
        let name = hidden_name();
        let mut file = dir.open_with(&name, OpenOptions::new().write(true).create_new(true))?;
        let draft = Self { dir, name };
        file.write_all(text.as_bytes())?;
        file.sync_all()?;
        Ok(draft)
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        // Usually it has been renamed by now.
        let _ = self.dir.remove_file(&self.name);
    }
}

fn hidden_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    format!(".scrubjay-{}-{}.tmp", process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

fn rename_to_free(dir: &Dir, from: &str, to: &str) -> io::Result<()> {
    system::rename_to_free(dir, from, to).or_else(|_| match dir.symlink_metadata(to) {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => dir.rename(from, dir, to),
    })
}

/// Renames that look and act in one step. Some file systems lack them. These calls bypass `cap_std`,
/// so they are given only plain names.
#[cfg(any(target_os = "linux", target_os = "macos"))]
mod system {
    use std::io;

    use cap_std::fs::Dir;
    use rustix::fs::{RenameFlags, renameat_with};

    pub(super) fn exchange(dir: &Dir, one: &str, other: &str) -> io::Result<()> {
        Ok(renameat_with(dir, one, dir, other, RenameFlags::EXCHANGE)?)
    }

    pub(super) fn rename_to_free(dir: &Dir, from: &str, to: &str) -> io::Result<()> {
        Ok(renameat_with(dir, from, dir, to, RenameFlags::NOREPLACE)?)
    }
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod system {
    use std::io;

    use cap_std::fs::Dir;

    pub(super) fn exchange(_: &Dir, _: &str, _: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn rename_to_free(_: &Dir, _: &str, _: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
