//! Who else may open a file.

use std::path::Path;

/// Whether its mode lets in anyone but its owner.
#[cfg(unix)]
pub(crate) fn is_exposed(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt as _;

    path.metadata().is_ok_and(|metadata| metadata.mode() & 0o077 != 0)
}

/// Windows has access lists in place of modes, and those of a user's profile are private.
#[cfg(not(unix))]
pub(crate) fn is_exposed(_path: &Path) -> bool {
    false
}
