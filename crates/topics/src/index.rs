//! `MEMORY.md`: a heading, the lines that people wrote, and a line for each topic that those leave out.

use std::{borrow::Cow, collections::HashSet, fmt, ops::Range};

use itertools::Itertools as _;

use crate::{FileName, one_line, text::as_typed};

const HEADING: &str = "# Memory";
const GUIDANCE: &str = "One line for each topic. Open a topic's file for the details.";
/// How much of an index goes into an agent's context.
pub const CONTEXT_BYTES: usize = 12_000;
/// What would end a Markdown link's target or change its meaning, and how it is written there.
const ESCAPES: [(&str, &str); 5] =
    [("%", "%25"), (" ", "%20"), ("(", "%28"), (")", "%29"), ("#", "%23")];

/// What the index says of one topic.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub file_name: FileName,
    pub name: String,
    pub description: String,
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Some(one_line(&self.name)).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| one_line(self.file_name.stem()));
        // Only this pair could be taken for the start of the target.
        write!(formatter, "- [{}]({})", name.replace("](", "] ("), target(&self.file_name))?;
        match one_line(&self.description).as_str() {
            "" => Ok(()),
            description => write!(formatter, " - {description}"),
        }
    }
}

/// The whole index. A hand-written line that links to a topic stands in for that topic's own.
pub fn write(hand_written: &str, topics: &[Line]) -> String {
    let linked: HashSet<_> =
        hand_written.lines().filter_map(Link::of).map(|link| link.file_name.key()).collect();
    let lines = topics.iter().filter(|line| !linked.contains(&line.file_name.key())).join("\n");
    let parts = [HEADING, GUIDANCE, hand_written, &lines];
    parts.iter().filter(|part| !part.is_empty()).join("\n\n") + "\n"
}

/// An index without its heading, and without any line in the form that [`write`] gives a topic.
pub fn hand_written(index: &str) -> String {
    hand_written_with(index, &HashSet::new())
}

/// The same, but for the lines among `reworded`, which only look like a topic's own.
pub fn hand_written_with(index: &str, reworded: &HashSet<String>) -> String {
    let index = as_typed(index);
    let mut lines = index.lines().skip_while(|line| line.trim().is_empty()).peekable();
    lines.next_if(|line| line.trim() == HEADING);
    let is_ours =
        |line: &str| line == GUIDANCE || (topic_of(line).is_some() && !reworded.contains(line));
    joined(lines.filter(|line| !is_ours(line.trim_end())))
}

/// Each line that has the form of a topic's own, and the file that it links to.
pub fn topic_lines(index: &str) -> Vec<(FileName, String)> {
    let read = |line: &str| Some((topic_of(line)?, line.to_owned()));
    as_typed(index).lines().map(str::trim_end).filter_map(read).collect()
}

/// Points the lines that link to one file at another or, with none, removes them.
pub fn relink(hand_written: &str, from: &FileName, to: Option<&FileName>) -> String {
    joined(hand_written.lines().filter_map(|line| {
        let link = Link::of(line).filter(|link| link.file_name.key() == from.key());
        let Some(Link { target: span, .. }) = link else { return Some(line.to_owned()) };
        Some([&line[..span.start], &target(to?), &line[span.end..]].concat())
    }))
}

/// Whether it has a line that is worth an agent's attention.
pub fn is_populated(index: &str) -> bool {
    index.lines().any(|line| line.starts_with("- ["))
}

/// As many whole lines as fit in [`CONTEXT_BYTES`], and a notice if there were more.
pub fn capped(index: &str) -> Cow<'_, str> {
    if index.len() <= CONTEXT_BYTES {
        return index.into();
    }
    let fitting = &index[..index.floor_char_boundary(CONTEXT_BYTES)];
    let kept = fitting.rfind('\n').map_or("", |end| &fitting[..=end]);
    format!("{kept}\n[The index is cut here. Use recall or list to find the other topics.]\n")
        .into()
}

/// The link with which an item of a list begins, where that is to a topic.
struct Link {
    file_name: FileName,
    target: Range<usize>,
}

impl Link {
    fn of(line: &str) -> Option<Self> {
        line.trim_start().strip_prefix(['-', '*', '+'])?.strip_prefix(" [")?;
        let start = line.find("](")? + 2;
        let target = start..start + line[start..].find(')')?;
        let written = line[target.clone()].trim_start_matches("./").to_owned();
        let name =
            ESCAPES.iter().rev().fold(written, |name, (plain, code)| name.replace(code, plain));
        Some(Self { file_name: name.parse().ok()?, target })
    }
}

fn topic_of(line: &str) -> Option<FileName> {
    let Link { file_name, target } = Link::of(line).filter(|_| line.starts_with("- ["))?;
    let rest = &line[target.end + 1..];
    (rest.is_empty() || rest.starts_with(" - ")).then_some(file_name)
}

fn target(file_name: &FileName) -> String {
    ESCAPES.iter().fold(file_name.to_string(), |name, (plain, code)| name.replace(plain, code))
}

/// Without blank lines at either end.
fn joined(lines: impl Iterator<Item = impl AsRef<str> + fmt::Display>) -> String {
    lines.skip_while(|line| line.as_ref().trim().is_empty()).join("\n").trim_end().to_owned()
}
