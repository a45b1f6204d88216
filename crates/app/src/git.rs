//! What git knows about a folder. Without git, or outside a repository, that is nothing.

use std::{path::Path, process::Command};

/// The top of the working tree that holds a folder, whose path is absolute. It runs no process.
pub(crate) fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// The address of `origin`, or else of the first remote.
pub(crate) fn remote(folder: &Path) -> Option<String> {
    let settings = ask(folder, &["config", "--get-regexp", r"^remote\..+\.url$"])?;
    let remotes = settings.lines().filter_map(|line| line.split_once(' '));
    let (_, address) = remotes.min_by_key(|&(key, _)| (key != "remote.origin.url", key))?;
    Some(address.to_owned())
}

/// The branch that is checked out, or else the commit.
pub(crate) fn head(folder: &Path) -> Option<String> {
    ask(folder, &["symbolic-ref", "HEAD"]).or_else(|| ask(folder, &["rev-parse", "HEAD"]))
}

/// The hash of the commit that a revision, such as `HEAD` or a tag, stands for.
pub(crate) fn commit(folder: &Path, revision: &str) -> Option<String> {
    ask(folder, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")])
}

/// The tracked files under `paths` that are not as they were at a commit, committed or not.
pub(crate) fn changed_since(root: &Path, commit: &str, paths: &[String]) -> Option<Vec<String>> {
    let commit = format!("{commit}^{{commit}}");
    files(root, &["diff", "-z", "--name-only", "--no-renames", "--end-of-options", &commit], paths)
}

/// The files under `paths` that git neither tracks nor ignores.
pub(crate) fn untracked(root: &Path, paths: &[String]) -> Option<Vec<String>> {
    files(root, &["ls-files", "-z", "--others", "--exclude-standard"], paths)
}

/// Nothing in `paths` is an option or a pattern.
fn files(root: &Path, command: &[&str], paths: &[String]) -> Option<Vec<String>> {
    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    let names = ask(root, &[&["--literal-pathspecs"], command, &["--"], &paths].concat())?;
    Some(names.split_terminator('\0').map(str::to_owned).collect())
}

fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    // A partial clone would go to the network for a commit that it lacks.
    git.current_dir(folder).args(arguments).env("GIT_NO_LAZY_FETCH", "1");
    let output = git.output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
