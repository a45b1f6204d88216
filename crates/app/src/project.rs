//! Which project a folder belongs to.

use std::path::Path;

use itertools::Itertools as _;
use percent_encoding::percent_decode_str;
use scrubjay_core::{Digest, ProjectId, limits};

use crate::git;

/// The project that was named, or else the name of the git remote's repository, which is the same
/// for a whole team, or else the name of the folder. The path is absolute.
pub(crate) fn of(folder: &Path, named: Option<ProjectId>) -> ProjectId {
    named.unwrap_or_else(|| match git::remote(folder) {
        Some(address) => called(&repository(&address)),
        None => called(&folder.file_name().unwrap_or_default().to_string_lossy()),
    })
}

/// In lower case, since git's hosts take a name in any.
fn repository(address: &str) -> String {
    let address = percent_decode_str(address.trim()).decode_utf8_lossy().to_lowercase();
    let mut names = address.rsplit(['/', '\\', ':']).map(|part| part.trim_end_matches(".git"));
    names.find(|name| !name.is_empty()).unwrap_or_default().to_owned()
}

/// Any name as a project's. One that loses letters gets a digest, so that it stays its own.
fn called(name: &str) -> ProjectId {
    let is_barred = |letter: char| !letter.is_ascii_alphanumeric() && !"_.-".contains(letter);
    let mut plain = name.split(is_barred).filter(|part| !part.is_empty()).join("-");
    if plain.is_empty() || plain.len() > limits::NAME_CHARS || !name.is_ascii() {
        plain = format!("{plain:.80}-{:.8}", Digest::of([name]).to_string());
    }
    plain.trim_start_matches('-').parse().or_else(|_| plain.parse()).expect("it is a plain name")
}

#[cfg(test)]
mod tests {
    use super::{called, repository};

    #[test]
    fn every_spelling_of_a_remote_names_its_repository() {
        for address in [
            "https://git.example/tussock/hive.git",
            "https://git.example/tussock/hive/",
            "git@git.example:hive.git",
            "ssh://git@git.example:2222/Tussock/Hive.GIT/",
            "https://ilse@git.example/tussock/_git/h%69ve",
            "/srv/hive/.git",
            r"C:\work\hive.git\",
        ] {
            assert_eq!(repository(address), "hive", "{address}");
        }
    }

    #[test]
    fn any_folder_has_a_project_of_its_own() {
        assert_eq!(called("Bee notes (old)").to_string(), "Bee-notes-old");
        assert_ne!(called("蜂巢"), called("钥匙"));
        assert_ne!(called(""), called(&"a".repeat(300)));
    }
}
