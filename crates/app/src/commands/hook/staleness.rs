//! Whether the code that memories cite has changed since.

use std::{collections::HashMap, thread};

use itertools::Itertools as _;
use scrubjay_core::{ProjectId, Source, task::LockPath};
use scrubjay_proto::v1::Memory;
use tokio::task;

use super::{checkout::Checkout, deadline::Deadline, or_noted};
use crate::git;

const STALE: &str = "possibly stale: its files have changed since";
const UNCHECKED: &str = "not checked: its commit could not be compared with this checkout";

/// The files that differ from each commit that git could compare.
type Changes = HashMap<String, Vec<LockPath>>;

#[derive(Clone)]
struct Citation {
    commit: String,
    paths: Vec<LockPath>,
}

/// A warning, or none, for each memory. Git runs only if one of them cites files.
pub(super) async fn warnings(
    memories: &[&Memory],
    checkout: &Checkout,
    deadline: Deadline,
) -> Vec<Option<&'static str>> {
    let citations = memories.iter().map(|memory| Citation::of(memory, &checkout.project));
    let citations = citations.collect_vec();
    let cited = citations.iter().flatten().cloned().collect_vec();
    if cited.is_empty() {
        return vec![None; memories.len()];
    }
    let checkout = checkout.clone();
    let comparing = async { Ok(task::spawn_blocking(move || changes(&checkout, &cited)).await?) };
    let changes = or_noted(deadline.bound("asking git", comparing).await).unwrap_or_default();
    let warning = |(memory, citation): (&&Memory, Option<Citation>)| {
        let Citation { commit, paths } = citation?;
        let is_cited = |file| paths.iter().any(|path| path.overlaps(file));
        match changes.get(&commit) {
            Some(files) => files.iter().any(is_cited).then_some(STALE),
            // With no project, it may well tell of another repository.
            None => (!memory.project.is_empty()).then_some(UNCHECKED),
        }
    };
    memories.iter().zip(citations).map(warning).collect()
}

impl Citation {
    /// Checked again, since what a server sends ends up on git's command line.
    fn of(memory: &Memory, project: &ProjectId) -> Option<Self> {
        let is_ours = memory.project.is_empty() || memory.project == project.as_str();
        let source = memory.source.as_ref().filter(|_| is_ours)?;
        let paths = source.paths.iter().flat_map(|path| Source::read_path(path)).collect_vec();
        (Source::is_commit(&source.commit) && !paths.is_empty())
            .then(|| Self { commit: source.commit.clone(), paths })
    }
}

/// Runs git once for each commit and once for new files, all at the same time.
fn changes(checkout: &Checkout, citations: &[Citation]) -> Changes {
    let Some(tree) = checkout.tree() else { return Changes::new() };
    let paths = citations.iter().flat_map(|citation| &citation.paths).unique();
    let paths = &paths.map(LockPath::to_string).collect_vec();
    thread::scope(|scope| {
        let commits = citations.iter().map(|citation| &citation.commit).unique();
        let diffs = commits
            .map(|commit| (commit, scope.spawn(move || git::changed_since(tree, commit, paths))))
            .collect_vec();
        let new = git::untracked(tree, paths).unwrap_or_default();
        let compared = diffs.into_iter().filter_map(|(commit, diff)| {
            let files = diff.join().ok()??.into_iter().chain(new.iter().cloned());
            Some((commit.clone(), files.map(LockPath::stored).collect()))
        });
        compared.collect()
    })
}

#[cfg(test)]
mod tests {
    use scrubjay_proto::v1;

    use super::{Citation, Memory};

    fn is_judged(project: &str, commit: &str, path: &str) -> bool {
        let source =
            v1::Source { commit: commit.into(), paths: vec![path.into()], ..Default::default() };
        let memory = Memory { project: project.into(), source: Some(source), ..Memory::default() };
        Citation::of(&memory, &"hive".parse().unwrap()).is_some()
    }

    #[test]
    fn only_a_sound_citation_of_this_project_reaches_git() {
        assert!(is_judged("hive", "0a1b2c3", "src") && is_judged("", "0a1b2c3", "src"));
        assert!(!is_judged("kiln", "0a1b2c3", "src"));
        assert!(!is_judged("hive", "--output=notes", "src"));
        assert!(!is_judged("hive", "0a1b2c3", "../src"));
    }
}
