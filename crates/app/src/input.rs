//! Text that a user hands to the command line.

use std::{
    ffi::OsStr,
    fmt::Display,
    fs,
    io::{self, IsTerminal as _, Read as _},
    path::Path,
};

use anyhow::{Context as _, Result, ensure};
use clap::{Arg, Command, builder::TypedValueParser, error::ErrorKind};
use scrubjay_core::{Error, limits};
use url::Url;

use crate::output;

/// A mistake of the user's, which exits with the code for usage.
pub(crate) fn invalid(message: impl Display) -> anyhow::Error {
    Error::invalid(message).into()
}

/// Parses a flag that may hold a password. Left to itself, clap quotes a value that it refuses.
#[derive(Clone)]
pub(crate) struct Unquoted<Parse>(pub(crate) Parse);

impl<Parse, Value, Fault> TypedValueParser for Unquoted<Parse>
where
    Parse: Fn(&str) -> Result<Value, Fault> + Clone + Send + Sync + 'static,
    Value: Clone + Send + Sync,
    Fault: Display,
{
    type Value = Value;

    fn parse_ref(
        &self,
        command: &Command,
        flag: Option<&Arg>,
        value: &OsStr,
    ) -> Result<Value, clap::Error> {
        let refuse = |fault: &dyn Display| {
            let flag = flag.map(Arg::to_string).unwrap_or_default();
            let message = format!("invalid value for '{flag}': {fault}\n");
            clap::Error::raw(ErrorKind::ValueValidation, message).with_cmd(command)
        };
        let text = value.to_str().ok_or_else(|| refuse(&"it is not UTF-8"))?;
        self.0(text).map_err(|fault| refuse(&fault))
    }
}

pub(crate) fn http_url(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// Reads UTF-8, without the byte order mark that some editors put first.
pub(crate) fn decode(bytes: &[u8], origin: impl Display) -> Result<&str> {
    let text = str::from_utf8(bytes).map_err(|error| match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            invalid(format!("{origin} is UTF-16: save it as UTF-8"))
        }
        _ => invalid(format!("{origin} is not UTF-8 at byte {}", error.valid_up_to() + 1)),
    })?;
    Ok(text.trim_start_matches('\u{feff}'))
}

/// Reads a file that the user named. An error begins with `origin`.
pub(crate) fn from_file(path: &Path, origin: impl Display) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| invalid(format!("{origin}: {error}")))?;
    decode(&bytes, origin).map(str::to_owned)
}

/// A memory's text. With no words, or `-`, it is standard input, with plain line ends and none
/// at the end.
pub(crate) fn content(words: &[String]) -> Result<String> {
    if !words.is_empty() && words != ["-"] {
        return Ok(words.join(" "));
    }
    if io::stdin().is_terminal() {
        output::note("Type the memory, then press Ctrl-D on a line of its own.");
    }
    Ok(from_stdin()?.replace("\r\n", "\n").trim_end_matches('\n').to_owned())
}

pub(crate) fn from_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    let read = io::stdin().lock().take(limits::REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes);
    ensure!(
        read.context("cannot read standard input")? <= limits::REQUEST_BYTES,
        invalid(format!(
            "standard input is past the limit of {} characters",
            limits::CONTENT_CHARS
        ))
    );
    decode(&bytes, "standard input").map(str::to_owned)
}
