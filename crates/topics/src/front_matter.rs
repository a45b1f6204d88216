//! The block between a file's two `---` lines.
//!
//! A YAML parser would refuse much that people type, such as a colon in an unquoted value, and could
//! not give back unknown keys as they were written. So this reads entries line by line.

use itertools::Itertools as _;

use crate::one_line;

pub(crate) const FENCE: &str = "---";
const KNOWN_KEYS: [&str; 7] =
    ["name", "description", "type", "scope", "origin", "created", "updated"];

pub(crate) struct FrontMatter<'text>(Vec<Entry<'text>>);

/// A line that is not indented, and those that carry it on.
struct Entry<'text> {
    head: &'text str,
    key: &'text str,
    known_key: Option<&'static str>,
    /// What follows the colon.
    opening: &'text str,
    /// Its opening is a whole value in quotes.
    is_closed: bool,
    rest: Vec<&'text str>,
}

/// A file's front matter, which may be empty, and its body.
pub(crate) fn split(file: &str) -> (&str, &str) {
    let mut end = 0;
    let mut fences = file.split_inclusive('\n').filter_map(|line| {
        end += line.len();
        (line.trim() == FENCE).then_some(end - line.len()..end)
    });
    match (fences.next(), fences.next()) {
        (Some(open), Some(close)) if open.start == 0 => {
            (&file[open.end..close.start], &file[close.end..])
        }
        _ => ("", file),
    }
}

/// One line of front matter, with its line feed.
pub(crate) fn line(key: &str, value: &str) -> String {
    format!("{key}: \"{}\"\n", value.replace('\\', "\\\\").replace('"', "\\\""))
}

impl<'text> FrontMatter<'text> {
    pub(crate) fn read(block: &'text str) -> Self {
        let first = block.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let margin = &first[..first.len() - first.trim_start().len()];
        let mut entries = Vec::<Entry>::new();
        for line in block.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)) {
            match entries.last_mut() {
                Some(entry) if entry.is_carried_on_by(line) => entry.rest.push(line),
                _ if line.trim().is_empty() => {}
                _ => entries.push(Entry::new(line)),
            }
        }
        Self(entries)
    }

    /// The value of the first entry with a known key.
    pub(crate) fn get(&self, key: &str) -> Option<String> {
        self.0.iter().find(|entry| entry.known_key == Some(key)).map(Entry::value)
    }

    /// The same, among the entries that are indented under `parent`.
    pub(crate) fn get_under(&self, parent: &str, key: &str) -> Option<String> {
        let parent = self.0.iter().find(|entry| entry.key.eq_ignore_ascii_case(parent))?;
        FrontMatter::read(&parent.rest.join("\n")).get(key)
    }

    /// Every other line, as it was written.
    pub(crate) fn unknown(&self) -> String {
        let unknown = self.0.iter().filter(|entry| entry.known_key.is_none());
        let whole = |entry: &Entry| [entry.head].iter().chain(&entry.rest).join("\n");
        unknown.map(|entry| whole(entry).trim_end().to_owned()).join("\n")
    }
}

impl<'text> Entry<'text> {
    fn new(line: &'text str) -> Self {
        let head = line.trim_start();
        let (key, opening) = head.split_once(':').unwrap_or_default();
        let (key, opening) = (key.trim().trim_matches(['"', '\'']), opening.trim());
        let known_key = KNOWN_KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(key));
        Self { head, key, known_key, opening, is_closed: unquote(opening).is_some(), rest: vec![] }
    }

    fn is_carried_on_by(&self, line: &str) -> bool {
        let is_item = line.split(char::is_whitespace).next() == Some("-");
        let is_beneath = is_item || line.chars().next().is_none_or(char::is_whitespace);
        let is_stray_key = || !self.opens_block() && Entry::new(line).known_key.is_some();
        is_beneath && (self.known_key.is_none() || !(self.is_closed || is_stray_key()))
    }

    /// Whether its value starts on the next line, as after `>-`.
    fn opens_block(&self) -> bool {
        ["", ">", ">-", ">+", "|", "|-", "|+"].contains(&self.opening)
    }

    fn value(&self) -> String {
        let plain = |value: &str| one_line(&unquote(value).unwrap_or_else(|| value.to_owned()));
        let rest = self.rest.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
        let items: Option<Vec<_>> = rest.clone().map(|line| line.strip_prefix("- ")).collect();
        match items {
            Some(items) if self.opening.is_empty() => {
                one_line(&items.into_iter().map(plain).join(", "))
            }
            _ if self.opening.is_empty() || !self.opens_block() => {
                plain([self.opening].into_iter().chain(rest).join(" ").trim())
            }
            _ => one_line(&self.rest.join("\n")),
        }
    }
}

/// Nothing unless the value is in quotes.
fn unquote(value: &str) -> Option<String> {
    let within = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    within('"').map(unescape).or_else(|| Some(within('\'')?.replace("''", "'")))
}

/// An unknown escape stays as it is, since it is most likely a Windows path.
fn unescape(mut quoted: &str) -> String {
    let mut text = String::with_capacity(quoted.len());
    while let Some((before, after)) = quoted.split_once('\\') {
        let coded = |digits: usize| {
            let code = u32::from_str_radix(after.get(1..=digits)?, 16).ok()?;
            Some((char::from_u32(code)?, 1 + digits))
        };
        let escape = match after.chars().next() {
            Some(letter @ ('\\' | '"' | '/')) => Some((letter, 1)),
            Some('n' | 'r' | 't') => Some(('\n', 1)),
            Some('u') => coded(4),
            Some('U') => coded(8),
            _ => None,
        };
        let (letter, length) = escape.unwrap_or(('\\', 0));
        text.push_str(before);
        text.push(letter);
        quoted = &after[length..];
    }
    text + quoted
}
