//! The flags by which a memory cites code.

use std::{env, path::Path};

use anyhow::Result;
use scrubjay_proto::v1::Source;

use crate::{git, input, topics::resolved};

#[derive(clap::Args)]
pub(super) struct Citation {
    /// The git commit at which it is true, such as HEAD [default with --path: HEAD]
    #[arg(long, value_name = "REVISION")]
    commit: Option<String>,
    /// A file or folder that it tells of; repeat for several
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<String>,
}

impl Citation {
    /// The commit's hash and the paths from the repository's root, if either flag was given.
    pub(super) fn read(self) -> Result<Option<Source>> {
        if self.commit.is_none() && self.paths.is_empty() {
            return Ok(None);
        }
        let (here, revision) = (env::current_dir()?, self.commit.as_deref().unwrap_or("HEAD"));
        // A hash needs no repository at hand.
        let commit = git::commit(&here, revision)
            .or_else(|| scrubjay_core::Source::is_commit(revision).then(|| revision.to_owned()))
            .ok_or_else(|| input::invalid(format!("git knows no commit {revision:?} here")))?;
        let paths = self.paths.iter().map(|path| from_root(&here, path)).collect::<Result<_>>()?;
        Ok(Some(Source { commit, paths, ..Source::default() }))
    }
}

/// Outside a repository a path is taken to start at the root already.
fn from_root(here: &Path, path: &str) -> Result<String> {
    let here = resolved(here);
    let Some(root) = git::root(&here) else { return Ok(path.to_owned()) };
    let whole = resolved(&here.join(path));
    let outside = |_| input::invalid(format!("{path} is outside the repository"));
    let inside = Path::new(".").join(whole.strip_prefix(root).map_err(outside)?);
    Ok(scrubjay_core::Source::read_path(&inside.to_string_lossy())?.to_string())
}
