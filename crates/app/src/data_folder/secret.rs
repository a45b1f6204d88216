//! The secret that a data folder makes for itself, when the user has set none.

use std::{fs, io, path::PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::{DataArgs, DataFolder};
use crate::{
    input,
    secrets::{configured_secret, random_secret},
};

const SECRET: &str = "secret";

impl DataArgs {
    /// The secret that signs users' tokens: `SCRUBJAY_SECRET`, or else the folder's own.
    pub(crate) fn secret(&self) -> Result<String> {
        configured_secret()?.map_or_else(|| self.folder()?.own_secret(), Ok)
    }
}

impl DataFolder {
    pub(crate) fn secret_file(&self) -> PathBuf {
        self.path.join(SECRET)
    }

    fn own_secret(&self) -> Result<String> {
        let path = self.secret_file();
        if !path.exists() {
            // Of several processes that race here, one wins and all read its secret.
            match self.draft(SECRET, &random_secret()?)?.persist_noclobber(&path) {
                Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(lost.error).with_context(|| self.cannot("write", SECRET));
                }
                _ => {}
            }
        }
        let bytes = fs::read(&path).with_context(|| self.cannot("read", SECRET))?;
        let secret = input::decode(&bytes, path.display())?.trim();
        ensure!(!secret.is_empty(), input::invalid(format!("{} is empty", path.display())));
        Ok(secret.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashSet, thread};

    use crate::data_folder::tests::scratch;

    #[test]
    fn racing_clients_agree_on_one_private_secret() {
        let (_parent, folder) = scratch();
        let secrets: HashSet<_> = thread::scope(|scope| {
            let racers = [(); 8].map(|()| scope.spawn(|| folder.own_secret().unwrap()));
            racers.into_iter().map(|racer| racer.join().unwrap()).collect()
        });
        assert_eq!(secrets.len(), 1);
        #[cfg(unix)]
        for (path, mode) in [(folder.path.clone(), 0o700), (folder.path.join("secret"), 0o600)] {
            use std::os::unix::fs::PermissionsExt as _;
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        }
    }

    #[test]
    fn a_secret_saved_by_an_editor_reads_clean() {
        let (_parent, folder) = scratch();
        folder.replace("secret", "\u{feff}acorn\r\n").unwrap();
        assert_eq!(folder.own_secret().unwrap(), "acorn");
        folder.replace("secret", "").unwrap();
        assert!(folder.own_secret().unwrap_err().to_string().ends_with("secret is empty"));
    }
}
