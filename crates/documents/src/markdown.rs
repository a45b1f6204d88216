//! Markdown, which is cut at its headings and code blocks and otherwise kept as written.

use std::collections::HashMap;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use scrubjay_core::{Result, limits};

use crate::{
    Document,
    chunker::{Chunker, one_line},
};

/// The parser builds its whole tree first, with two or three nodes for each of these.
const MARKS: &[u8] = b"\n!&*<>[\\]_`|";
const MOST_MARKS: usize = 1_000_000;

pub(crate) fn read(text: &str) -> Result<Document> {
    let marks = text.bytes().filter(|byte| MARKS.contains(byte)).count();
    limits::check("the Markdown", marks, MOST_MARKS, "line breaks and marks")?;
    let (front_matter, text) = split_front_matter(text).unwrap_or(("", text));
    let mut title = title_in(front_matter);
    let mut chunker = Chunker::default();
    let mut slugs = Slugs::default();
    let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
    let mut events = Parser::new_ext(text, options).into_offset_iter();
    let mut done = 0;
    while let Some((event, range)) = events.next().filter(|_| !chunker.has_overflowed()) {
        let before = text.get(done..range.start).unwrap_or_default();
        match event {
            Event::Start(Tag::Heading { level, id, .. }) => {
                let heading = heading_text(events.by_ref().map(|(event, _)| event));
                let anchor = id.map_or_else(|| slugs.next(&heading), |id| id.to_string());
                chunker.prose(before);
                chunker.heading(level as u8, &heading, Some(anchor));
                title.get_or_insert_with(|| one_line(&heading));
            }
            Event::Start(Tag::CodeBlock(_)) => {
                // The block's first line keeps its indent, as the others do.
                let prose = before.trim_end_matches([' ', '\t']);
                chunker.prose(prose);
                chunker.code(&text[range.start - (before.len() - prose.len())..range.end]);
            }
            Event::Start(Tag::HtmlBlock) if is_comment(&text[range.clone()]) => {
                chunker.prose(before);
            }
            _ => continue,
        }
        done = range.end;
    }
    chunker.prose(&text[done..]);
    let chunks = chunker.finish()?;
    Ok(Document { title: title.unwrap_or_default(), chunks, ..Document::default() })
}

fn heading_text<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut heading = String::new();
    for event in events {
        match event {
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::SoftBreak | Event::HardBreak => heading.push(' '),
            Event::End(TagEnd::Heading(_)) => break,
            _ => {}
        }
    }
    heading
}

fn is_comment(html: &str) -> bool {
    let ending = html.trim().strip_prefix("<!--").and_then(|rest| rest.split_once("-->"));
    ending.is_some_and(|(_, after)| after.is_empty())
}

/// Parts YAML or TOML front matter from the rest.
fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    let (fence, rest) = text.trim_start().split_once('\n')?;
    let fence = fence.trim_end();
    // Prose between two rules is not front matter.
    let first = rest.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'))?;
    let (key, _) = first.split_once([':', '='])?;
    if !matches!(fence, "---" | "+++") || key.trim().contains(' ') {
        return None;
    }
    let mut end = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_end() == fence {
            return Some((&rest[..end], &rest[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

fn title_in(front_matter: &str) -> Option<String> {
    let mut fields = front_matter.lines().filter_map(|line| line.split_once([':', '=']));
    let (_, value) = fields.find(|(key, _)| key.trim_end().eq_ignore_ascii_case("title"))?;
    let value = value.trim();
    let unquoted = ['"', '\''].iter().find_map(|&q| value.strip_prefix(q)?.strip_suffix(q));
    Some(one_line(unquoted.unwrap_or(value))).filter(|title| title.contains(char::is_alphanumeric))
}

/// The anchors that GitHub gives to headings.
#[derive(Default)]
struct Slugs(HashMap<String, usize>);

impl Slugs {
    fn next(&mut self, heading: &str) -> String {
        let mut slug = heading.trim().to_lowercase().replace(' ', "-");
        slug.retain(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
        match *self.0.entry(slug.clone()).and_modify(|repeats| *repeats += 1).or_default() {
            0 => slug,
            repeats => format!("{slug}-{repeats}"),
        }
    }
}
