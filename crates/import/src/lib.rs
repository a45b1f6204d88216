//! Reads the files of other memory systems, as rows for `ImportMemories`.
//!
//! A source is read twice. The first reading counts its rows, learns how it writes dates and finds
//! any fault of the whole, all before a row leaves. To add a format, write one module under
//! `formats` and list it there.

mod dates;
mod formats;
mod input;
mod json;
mod record;
mod sink;
mod sqlite;
mod topic_folders;

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

pub use encoding_rs::Encoding;
use scrubjay_core::{Error, ProjectId, Result};
use scrubjay_proto::v1::{CreateKnowledgeBaseRequest, ImportedTask, import_row::Item};

pub use crate::{
    dates::DateOrder,
    formats::{FORMATS, Format},
    topic_folders::{Holds, TopicFolder, topic_folders},
};
use crate::{dates::Dates, input::Input, sink::Sink};

/// What the user says about a source, and adds to each memory in it.
#[derive(Default)]
pub struct Options {
    pub format: Option<&'static Format>,
    pub encoding: Option<&'static Encoding>,
    pub date_order: Option<DateOrder>,
    pub project: Option<ProjectId>,
    pub shared: bool,
    pub tags: Vec<String>,
}

/// A file or folder that has been read through once, and found fit to import.
pub struct Source {
    pub format: &'static Format,
    /// How many rows [`Self::read`] gives, with those that cannot be taken.
    pub rows: u64,
    /// What is odd about it, but no reason to refuse it.
    pub warnings: Vec<String>,
    pub besides: Besides,
    input: Input,
    dates: Dates,
    options: Options,
}

/// What a source holds that is no memory, and so takes a call of its own.
#[derive(Default)]
pub struct Besides {
    pub bases: Vec<(Place, CreateKnowledgeBaseRequest)>,
    pub tasks: Vec<(Place, Result<ImportedTask>)>,
}

/// One thing to import, or the reason why it cannot be read.
pub struct Row {
    pub place: Place,
    pub item: Result<Item>,
}

#[derive(Debug, Clone)]
pub struct Place {
    pub file: Arc<Path>,
    /// From 1.
    pub line: u64,
}

impl Source {
    pub fn open(path: PathBuf, options: Options) -> Result<Self> {
        let input = Input::open(path, options.encoding)?;
        if input.head.is_empty() && input.path.is_file() {
            return Err(input.fault("the file is empty"));
        }
        let format = options.format.map_or_else(|| formats::detect(&input), Ok)?;
        let (mut dates, mut rows) = (Dates::new(options.date_order), 0);
        let mut count = |_| {
            rows += 1;
            Ok(())
        };
        let mut sink = Sink::new(&input, &options, &mut dates, &mut count);
        (format.read)(&input, &mut sink)?;
        let Sink { warnings, besides, .. } = sink;
        dates.settle()?;
        Ok(Self { format, rows, warnings, besides, input, dates, options })
    }

    /// Hands each row to `take`, in an order in which they can be imported, until it fails.
    pub fn read(mut self, mut take: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let mut sink = Sink::new(&self.input, &self.options, &mut self.dates, &mut take);
        (self.format.read)(&self.input, &mut sink)
    }
}

impl Place {
    fn fault(&self, cause: impl fmt::Display) -> Error {
        Error::invalid(cause).at(self)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file.display(), self.line)
    }
}
