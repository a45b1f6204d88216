//! Finds the folders of topic files in a workspace or a notes vault.

use std::{fs, path::Path};

use crate::{formats, input::Input};

/// A folder of topics, below the path that was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TopicFolder {
    pub inside: &'static str,
    pub holds: Holds,
}

/// Whose topics a folder holds, as far as its place tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Project,
    Personal,
    Either,
}

/// Newest first, since the first of two files with one name keeps it.
const LAYOUTS: [TopicFolder; 4] = [
    TopicFolder { inside: ".neoism/memory", holds: Holds::Project },
    TopicFolder { inside: "Memory", holds: Holds::Project },
    TopicFolder { inside: "Memory/Personal", holds: Holds::Personal },
    TopicFolder { inside: "Personal/Memory", holds: Holds::Personal },
];

/// Nothing for a file or a backup. A vault's other notes are no topics, and are left out.
pub fn topic_folders(path: &Path) -> Vec<TopicFolder> {
    let is_backup = || Input::open(path.into(), None).is_ok_and(|at| formats::detect(&at).is_ok());
    if !path.is_dir() || is_backup() {
        return Vec::new();
    }
    let present = |folder: &TopicFolder| has_markdown(&path.join(folder.inside));
    let nested: Vec<_> = LAYOUTS.into_iter().filter(present).collect();
    if !nested.is_empty() {
        return nested;
    }
    let personal = TopicFolder { inside: "Personal", holds: Holds::Personal };
    let own = |holds| TopicFolder { inside: "", holds };
    let folders = if path.ends_with("Memory/Personal") || path.ends_with("Personal/Memory") {
        vec![own(Holds::Personal)]
    } else if path.ends_with("Memory") {
        vec![own(Holds::Project), personal]
    } else {
        vec![own(Holds::Either)]
    };
    folders.into_iter().filter(present).collect()
}

fn has_markdown(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("md")))
}
