//! Reading what was said from Claude Code's transcript, which has a JSON record on each line.

use std::{
    fs::File,
    io::{self, BufRead as _, BufReader},
    path::Path,
};

use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    limits,
    text::{preview, without_recalled},
};
use serde::{Deserialize, de::IgnoredAny};

use super::context;

/// Around text that stands in a turn, and that neither the user nor the agent wrote.
const INSERTED_TAGS: [&str; 16] = [
    context::TAG,
    "system-reminder",
    "session-start-hook",
    "user-prompt-submit-hook",
    "task-notification",
    "command-name",
    "command-message",
    "command-args",
    "local-command-caveat",
    "local-command-stdout",
    "local-command-stderr",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "ide_opened_file",
    "ide_selection",
];
const INTERRUPTION: &str = "[Request interrupted by user";
/// The model that is named when Claude Code itself answers, as with an error.
const NO_MODEL: &str = "<synthetic>";

pub(super) struct Turn {
    pub(super) speaker: Speaker,
    pub(super) text: String,
    pub(super) time: Option<Timestamp>,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Speaker {
    User,
    Assistant,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    r#type: String,
    timestamp: Option<Timestamp>,
    message: Option<Message>,
    attachment: Option<Attachment>,
    is_meta: bool,
    is_compact_summary: bool,
    /// It is a subagent's.
    is_sidechain: bool,
    /// It was copied from another session, which saves it.
    forked_from: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Message {
    content: Content,
    model: Option<String>,
}

/// Of these only a prompt that was typed while the agent worked is speech.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Attachment {
    QueuedCommand { prompt: Content },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Blocks(Vec<Block>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    /// Thinking, images, and tools' calls and results, our own among them.
    #[serde(other)]
    Other,
}

/// Passes over a line that is broken or of an unknown form. A session in which nothing was said has
/// no file.
pub(super) fn read(path: &Path) -> io::Result<Vec<Turn>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?,
    };
    let turn = |line: Vec<u8>| {
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        serde_json::from_slice::<Record>(line).ok()?.into_turn()
    };
    BufReader::new(file).split(b'\n').filter_map_ok(turn).collect()
}

impl Record {
    fn into_turn(self) -> Option<Turn> {
        let is_aside = self.is_meta || self.is_compact_summary || self.is_sidechain;
        if is_aside || self.forked_from.is_some() {
            return None;
        }
        let message = self.message.filter(|message| message.model.as_deref() != Some(NO_MODEL));
        let (speaker, content) = match (self.r#type.as_str(), self.attachment) {
            ("user", _) => (Speaker::User, message?.content),
            ("assistant", _) => (Speaker::Assistant, message?.content),
            (_, Some(Attachment::QueuedCommand { prompt })) => (Speaker::User, prompt),
            _ => return None,
        };
        // The ellipsis counts too.
        let text = preview(&content.own_words(), limits::CONTENT_CHARS - 1);
        (!text.is_empty()).then_some(Turn { speaker, text, time: self.timestamp })
    }
}

impl Content {
    fn own_words(&self) -> String {
        let said = |block: &Block| match block {
            Block::Text { text } => Some(own_words(text)).filter(|text| !text.is_empty()),
            Block::Other => None,
        };
        match self {
            Self::Text(text) => own_words(text),
            Self::Blocks(blocks) => blocks.iter().filter_map(said).join("\n\n"),
        }
    }
}

/// A text without what Claude Code put into it, and without any memory that it quotes.
pub(super) fn own_words(text: &str) -> String {
    let (mut own, mut rest) = (String::new(), text);
    while let Some(line) = rest.split_inclusive('\n').next() {
        rest = after_insertion(line, rest).unwrap_or_else(|| {
            own.push_str(if line.starts_with(INTERRUPTION) { "" } else { line });
            &rest[line.len()..]
        });
    }
    without_recalled(&own.replace('\0', "")).trim().to_owned()
}

/// What follows the insertion that opens `line`, the first of `text`. Within a sentence, a tag is
/// only being talked about.
fn after_insertion<'text>(line: &str, text: &'text str) -> Option<&'text str> {
    let (tag, _) = line.trim_start().strip_prefix('<')?.split_once('>')?;
    let tag = INSERTED_TAGS.into_iter().find(|&inserted| inserted == tag)?;
    Some(text.split_once(&format!("</{tag}>"))?.1)
}

#[cfg(test)]
mod tests {
    use super::own_words;

    #[test]
    fn insertions_go_and_talk_of_them_stays() {
        assert_eq!(own_words("<bash-stdout>a\nb</bash-stdout><bash-stderr></bash-stderr>"), "");
        assert_eq!(own_words("<ide_selection>fn a()</ide_selection> Why?"), "Why?");
        for text in ["Drop <bash-input>ls</bash-input>", "<bash-input> is open", "<p>\n  鍵\n</p>"]
        {
            assert_eq!(own_words(text), text);
        }
    }
}
