//! Everything the command line prints goes through here, so that stored text cannot drive a terminal.

use std::{
    fmt::Display,
    io::{self, IsTerminal as _, Write as _},
};

use anyhow::{Context as _, Result};
use scrubjay_proto::{describe_redactions, v1::Redaction};

/// Standard output was closed, as `| head` does. The command stops, and has not failed.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub(crate) struct ReaderLeft;

#[derive(Debug, Clone, Copy, clap::Args)]
pub(crate) struct Format {
    /// Print JSON, as the REST API replies
    #[arg(long)]
    pub(crate) json: bool,
}

impl Format {
    /// Prints a reply as REST would, or else in the words of `describe`.
    pub(crate) fn print<Reply: prost::Name>(
        self,
        reply: &Reply,
        describe: impl FnOnce(&Reply) -> String,
    ) -> Result<()> {
        if self.json {
            json(&scrubjay_proto::json::to_string(reply))
        } else {
            text(describe(reply))
        }
    }
}

pub(crate) fn text(text: impl Display) -> Result<()> {
    write_line(&printable(&text.to_string()))
}

/// JSON lets some control characters stand unescaped, which only a terminal minds.
pub(crate) fn json(json: &str) -> Result<()> {
    if io::stdout().is_terminal() { text(json) } else { write_line(json) }
}

/// Says something on standard error, apart from the result.
pub(crate) fn note(note: impl Display) {
    // There is nowhere left to report a failure to write here.
    let _ = writeln!(io::stderr(), "{}", printable(&note.to_string()));
}

/// Says on standard error what the privacy filter took out of a write.
pub(crate) fn note_redactions(redactions: &[Redaction]) {
    if let Some(sentence) = describe_redactions(redactions) {
        note(sentence);
    }
}

fn write_line(line: &str) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(ReaderLeft.into()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Spells out, as JSON would, the characters that move a cursor or reorder a line.
fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && !matches!(character, '\n' | '\t')) {
            printable.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            printable.push(character);
        }
    }
    printable
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn only_what_drives_a_terminal_is_spelled_out() {
        assert_eq!(printable("\x1b[2Ja\rb\u{9b}\u{202e}"), r"\u001b[2Ja\u000db\u009b\u202e");
        assert_eq!(printable("钥匙\tcafé\n👩‍🔧"), "钥匙\tcafé\n👩‍🔧");
    }
}
