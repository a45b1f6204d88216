//! A folder of topic files. Nothing outside it can be reached through it.

mod text;
mod writing;

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Read as _},
    path::{Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};
use itertools::Itertools as _;
use scrubjay_core::{Digest, Error, ErrorKind, Result};

use crate::{
    Report,
    form::{self, Key},
};

/// Above any file that a server takes, in any encoding.
const TOPIC_BYTES: u64 = 1 << 20;
/// The index has a line for each topic.
const INDEX_BYTES: u64 = 32 << 20;

pub struct Folder {
    dir: Dir,
    path: PathBuf,
}

/// A file as it was when it was read.
#[derive(Clone)]
pub(crate) struct File {
    pub(crate) name: String,
    /// With plain line ends.
    pub(crate) text: String,
    pub(crate) gist: Digest,
    bytes: Digest,
    has_crlf: bool,
}

#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) files: BTreeMap<Key, File>,
    pub(crate) index: Option<File>,
    /// The names of files that cannot be taken. Neither side's topic of such a name is touched.
    pub(crate) skipped: BTreeSet<Key>,
}

impl Folder {
    /// Opens the folder `inside` of `base`, if there is one. No link may lead it out of `base`.
    pub fn open(base: &Path, inside: &Path) -> Result<Option<Self>> {
        let path = base.join(inside).components().collect::<PathBuf>();
        let base = Dir::open_ambient_dir(base, ambient_authority());
        match base.and_then(|base| base.open_dir(Path::new(".").join(inside))) {
            Ok(dir) => Ok(Some(Self { dir, path })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::invalid(error).at(path.display())),
        }
    }

    /// Like [`Self::open`], but makes what is missing.
    pub fn create(base: &Path, inside: &Path) -> Result<Self> {
        if let Some(folder) = Self::open(base, inside)? {
            return Ok(folder);
        }
        let fault = |error| Error::invalid(error).at(base.join(inside).display());
        Dir::create_ambient_dir_all(base, ambient_authority())
            .and_then(|()| Dir::open_ambient_dir(base, ambient_authority()))
            .and_then(|base| base.create_dir_all(inside))
            .map_err(fault)?;
        Self::open(base, inside)?.ok_or_else(|| fault(io::ErrorKind::NotFound.into()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it has no Markdown file, not even an index.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.names()?.is_empty())
    }

    /// Differs for a folder that has been made anew in the same place.
    pub(crate) fn birth(&self) -> String {
        let created = self.dir.dir_metadata().and_then(|metadata| metadata.created());
        created.map(|time| format!("{:?}", time.into_std())).unwrap_or_default()
    }

    /// Reads every Markdown file, and reports those that cannot be taken.
    pub(crate) fn scan(&self, report: &mut Report) -> Result<Scan> {
        let mut scan = Scan::default();
        let names = self.names()?.into_iter().into_group_map_by(|name| Key::of(name));
        for (key, names) in BTreeMap::from_iter(names) {
            let file = match &names[..] {
                [name] => self.read(name),
                _ => Err(Error::invalid(format!("{} differ only in case", names.join(" and ")))),
            };
            match file {
                Ok(file) if key.is_index() => scan.index = Some(file),
                Ok(file) => _ = scan.files.insert(key, file),
                Err(error) => {
                    report.skip(&names[0], error);
                    scan.skipped.insert(key);
                }
            }
        }
        Ok(scan)
    }

    /// Hidden files are left out, since editors and file managers make those for themselves.
    fn names(&self) -> Result<Vec<String>> {
        let list = || -> io::Result<Vec<_>> {
            let name = |entry: cap_std::fs::DirEntry| entry.file_name().display().to_string();
            self.dir.entries()?.map_ok(name).collect()
        };
        let names = list().map_err(|error| failure(error).at(self.path.display()))?;
        let is_markdown =
            |name: &String| !name.starts_with('.') && name.to_lowercase().ends_with(".md");
        Ok(names.into_iter().filter(is_markdown).sorted().collect())
    }

    fn read(&self, name: &str) -> Result<File> {
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::invalid("its name is not UTF-8"));
        }
        form::check_name(name)?;
        let bytes = self.bytes(name, limit_of(name))?;
        let file = File::new(name, &bytes)?;
        if text::has_conflict_markers(&file.text) {
            return Err(Error::invalid("it has git's conflict markers: finish the merge first"));
        }
        // Some editors empty a file before they write it.
        if file.text.trim().is_empty() && !Key::of(name).is_index() {
            return Err(Error::invalid("it is empty"));
        }
        Ok(file)
    }

    fn bytes(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let metadata = self.dir.symlink_metadata(name).map_err(failure)?;
        if metadata.is_symlink() {
            return Err(Error::invalid("it is a link, and links are not followed"));
        }
        if !metadata.is_file() {
            return Err(Error::invalid("it is not a plain file"));
        }
        let mut bytes = Vec::new();
        let file = self.dir.open(name).map_err(failure)?;
        if file.take(limit + 1).read_to_end(&mut bytes).map_err(failure)? as u64 > limit {
            return Err(Error::invalid(format!("it is larger than {} MiB", limit >> 20)));
        }
        Ok(bytes)
    }
}

impl File {
    pub(crate) fn named(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    fn new(name: &str, bytes: &[u8]) -> Result<Self> {
        let saved = text::decode(bytes)?;
        let text = text::with_plain_line_ends(&saved);
        Ok(Self {
            name: name.to_owned(),
            gist: form::gist(&text),
            bytes: Digest::of([bytes]),
            has_crlf: saved.contains("\r\n"),
            text,
        })
    }
}

fn limit_of(name: &str) -> u64 {
    if Key::of(name).is_index() { INDEX_BYTES } else { TOPIC_BYTES }
}

/// A file that has come or gone under our hands is a conflict, which another look settles.
pub(crate) fn failure(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::AlreadyExists => changed_meanwhile(),
        _ => Error::internal(error),
    }
}

pub(crate) fn changed_meanwhile() -> Error {
    Error::new(ErrorKind::Conflict, "it changed during the sync")
}
