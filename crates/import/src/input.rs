//! A file as text, however it was saved.

use std::{
    fmt::Display,
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use scrubjay_core::{Error, Result, limits};

use crate::Place;

const HEAD_BYTES: u64 = 1 << 18;
const CHUNK_BYTES: u64 = 1 << 20;

/// A file or a folder.
pub(crate) struct Input {
    pub(crate) path: Arc<Path>,
    /// How a file's text begins.
    pub(crate) head: String,
    /// It is UTF-8 but for a few bytes, which read as U+FFFD.
    pub(crate) is_damaged: bool,
    encoding: &'static Encoding,
}

impl Input {
    pub(crate) fn open(path: PathBuf, encoding: Option<&'static Encoding>) -> Result<Self> {
        let mut input =
            Self { path: path.into(), head: String::new(), is_damaged: false, encoding: UTF_8 };
        let metadata = fs::metadata(&input.path).map_err(|error| input.fault(error))?;
        if metadata.is_dir() {
            return Ok(input);
        }
        if !metadata.is_file() {
            return Err(input.fault("it is read twice, so save it as a file first"));
        }
        (input.encoding, input.is_damaged) = match encoding {
            Some(encoding) => (encoding, false),
            None => guess_encoding(&input.path).map_err(|error| input.fault(error))?,
        };
        let mut head = Vec::new();
        input
            .text()?
            .take(HEAD_BYTES)
            .read_to_end(&mut head)
            .map_err(|error| input.fault(error))?;
        input.head = String::from_utf8_lossy(&head).into_owned();
        Ok(input)
    }

    /// As UTF-8 with no byte order mark, in which every line ends in `\n`.
    pub(crate) fn text(&self) -> Result<impl BufRead + use<>> {
        let file = File::open(&self.path).map_err(|error| self.fault(error))?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(self.encoding)).bom_override(true).strip_bom(true);
        Ok(BufReader::new(PlainLineEnds { text: decoder.build(file), after_return: false }))
    }

    /// Calls `each` with every line that is not blank.
    pub(crate) fn lines(&self, mut each: impl FnMut(Place, &str) -> Result<()>) -> Result<()> {
        let (mut text, mut line) = (self.text()?, Vec::new());
        for place in (1..).map(|number| self.place(number)) {
            line.clear();
            let read =
                text.by_ref().take(limits::REQUEST_BYTES as u64).read_until(b'\n', &mut line);
            match read.map_err(|error| place.fault(error))? {
                0 => break,
                limits::REQUEST_BYTES => return Err(place.fault("the line is longer than 32 MiB")),
                _ if line.trim_ascii().is_empty() => {}
                _ => each(place, String::from_utf8_lossy(&line).trim_start_matches('\u{feff}'))?,
            }
        }
        Ok(())
    }

    pub(crate) fn has_extension(&self, extensions: &[&str]) -> bool {
        let own = self.path.extension().unwrap_or_default();
        extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
    }

    pub(crate) fn place(&self, line: u64) -> Place {
        Place { file: self.path.clone(), line }
    }

    pub(crate) fn fault(&self, cause: impl Display) -> Error {
        Error::invalid(cause).at(self.path.display())
    }
}

/// Also says whether the file is damaged UTF-8, which must not be mistaken for an older encoding.
fn guess_encoding(path: &Path) -> io::Result<(&'static Encoding, bool)> {
    let mut start = Vec::new();
    File::open(path)?.take(1_024).read_to_end(&mut start)?;
    let zeros = |from| start.iter().skip(from).step_by(2).filter(|&&byte| byte == 0).count();
    match Encoding::for_bom(&start) {
        Some((encoding, _)) if encoding != UTF_8 => return Ok((encoding, false)),
        None if zeros(1) > start.len() / 8 => return Ok((UTF_16LE, false)),
        None if zeros(0) > start.len() / 8 => return Ok((UTF_16BE, false)),
        _ => {}
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    let (mut sound, mut broken) = (0, 0);
    while file.by_ref().take(CHUNK_BYTES).read_until(b'\n', &mut line)? > 0 {
        match str::from_utf8(&line) {
            Ok(text) if text.is_ascii() => {}
            // A very long line may have been cut within a character.
            Err(error) if error.error_len().is_some() => {
                broken += 1;
                detector.feed(&line, false);
            }
            _ => sound += 1,
        }
        line.clear();
    }
    Ok(match broken > sound {
        true => (detector.guess(None, Utf8Detection::Deny), false),
        false => (UTF_8, broken > 0),
    })
}

struct PlainLineEnds<Text> {
    text: Text,
    after_return: bool,
}

impl<Text: Read> Read for PlainLineEnds<Text> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let (read, mut kept) = (self.text.read(buffer)?, 0);
            for index in 0..read {
                let byte = buffer[index];
                if byte != b'\n' || !self.after_return {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.after_return = byte == b'\r';
            }
            if kept > 0 || read == 0 {
                return Ok(kept);
            }
        }
    }
}
