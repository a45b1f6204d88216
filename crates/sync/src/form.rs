//! What names and files mean, whatever their form.

use std::{fmt, sync::LazyLock};

use scrubjay_core::{Digest, Result};
use scrubjay_topics::{FileName, Scope, TopicFile};
use serde::{Deserialize, Serialize};

pub(crate) const INDEX: &str = "MEMORY.md";
/// Leaves room for a suffix within the limit on names.
const STEM_BYTES: usize = 170;

/// Stands in for a file's own name, so that a rename does not change what the file says.
static UNNAMED: LazyLock<FileName> =
    LazyLock::new(|| "\u{fffc}.md".parse().expect("it is a plain name"));

/// Equal for the names that some disk takes for the same.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key(String);

impl Key {
    pub(crate) fn of(name: &str) -> Self {
        Self(name.parse::<FileName>().map_or_else(|_| name.to_owned(), |name| name.key()))
    }

    pub(crate) fn is_index(&self) -> bool {
        self.0.eq_ignore_ascii_case(INDEX)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    name.parse::<FileName>().map(drop)
}

/// The first of `<stem>_<word>_1.md` and its successors that suits.
pub(crate) fn numbered(name: &str, word: &str, suits: impl Fn(&str) -> bool) -> String {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let stem = &stem[..stem.floor_char_boundary(STEM_BYTES)];
    let mut names = (1_u64..).map(|number| format!("{stem}_{word}_{number}.md"));
    names.find(|name| suits(name)).expect("a folder has only so many files")
}

/// Equal for files that say the same.
pub(crate) fn gist(text: &str) -> Digest {
    Digest::of([read(text).write(Scope::Project)])
}

/// Whether `stored` is what a server makes of `file`, to which it adds a name, an origin and dates.
pub(crate) fn is_stored_as(file: &str, stored: &str) -> bool {
    let (mut file, stored) = (read(file), read(stored));
    fill(&mut file.name, &stored.name);
    fill(&mut file.origin, &stored.origin);
    fill(&mut file.created, &stored.created);
    fill(&mut file.updated, &stored.updated);
    file == stored
}

/// Whether `stored` has all the text that `file` has. Where it came from, and when, is not text.
pub(crate) fn is_within(file: &str, stored: &str) -> bool {
    let (mut file, stored) = (read(file), read(stored));
    fill(&mut file.name, &stored.name);
    fill(&mut file.description, &stored.description);
    fill(&mut file.r#type, &stored.r#type);
    fill(&mut file.unknown, &stored.unknown);
    let TopicFile { origin, created, updated, .. } = stored.clone();
    TopicFile { origin, created, updated, ..file } == stored
}

fn read(text: &str) -> TopicFile {
    let mut file = TopicFile::read(&UNNAMED, text).tidied();
    if file.name == UNNAMED.stem() {
        file.name.clear();
    }
    file
}

fn fill(missing: &mut String, value: &str) {
    if missing.is_empty() {
        missing.push_str(value);
    }
}
