//! What git knows about a folder. Without git, or outside a repository, that is nothing.

use std::{path::Path, process::Command};

/// The address of `origin`, or else of the first remote.
pub(crate) fn remote(folder: &Path) -> Option<String> {
    let address = |name: &str| ask(folder, &["config", "--get", &format!("remote.{name}.url")]);
    address("origin").or_else(|| address(ask(folder, &["remote"])?.lines().next()?))
}

/// The branch that is checked out, or else the commit.
pub(crate) fn head(folder: &Path) -> Option<String> {
    ask(folder, &["symbolic-ref", "HEAD"]).or_else(|| ask(folder, &["rev-parse", "HEAD"]))
}

fn ask(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").current_dir(folder).args(arguments).output().ok()?;
    let answer = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| answer.trim().to_owned())
}
