//! Finding documents on this machine, and sending them one at a time.

use std::{
    fs, io,
    path::{Path, PathBuf},
    slice,
};

use anyhow::{Result, ensure};
use base64::{Engine as _, prelude::BASE64_STANDARD};
use ignore::WalkBuilder;
use itertools::Itertools as _;
use scrubjay_core::{Error, ErrorKind, limits};
use scrubjay_proto::{describe_redactions, reply, v1::LearnRequest};
use scrubjay_runtime::Clients;
use serde_json::Value;

use super::progress;
use crate::{
    input::{decode, invalid},
    output,
};

const EXTENSIONS: [&str; 10] =
    ["md", "markdown", "mdx", "txt", "text", "rst", "html", "htm", "xhtml", "pdf"];
/// Base64 takes four bytes for three, and the rest of the request needs a little room.
const MOST_BYTES: u64 = (limits::REQUEST_BYTES as u64 / 4 * 3) - (1 << 20);

pub(super) struct Upload {
    path: PathBuf,
    /// What it is cited as. A saved page has none, since it holds its own address.
    name: Option<String>,
}

/// Each file, and the documents in each folder that are neither hidden nor ignored by git.
pub(super) fn documents(paths: &[PathBuf]) -> Result<Vec<Upload>> {
    let mut uploads = Vec::new();
    for given in paths {
        let root = fs::canonicalize(given).map_err(|error| unreadable(given, error))?;
        let (parent, before) = (root.parent().unwrap_or(&root), uploads.len());
        for entry in WalkBuilder::new(&root).require_git(false).sort_by_file_name(Ord::cmp).build()
        {
            let entry = entry.map_err(invalid)?;
            let is_wanted = entry.depth() == 0 || has_extension(entry.path(), &EXTENSIONS);
            if is_wanted && entry.file_type().is_some_and(|kind| kind.is_file()) {
                let name = entry.path().strip_prefix(parent)?.to_string_lossy().replace('\\', "/");
                uploads.push(Upload { path: entry.into_path(), name: Some(name) });
            }
        }
        let empty = || invalid(format!("{} holds no Markdown, text, HTML or PDF", given.display()));
        ensure!(uploads.len() > before, empty());
    }
    // One would replace the other.
    match uploads.iter().filter_map(|upload| upload.name.as_ref()).duplicates().next() {
        Some(name) => Err(invalid(format!("two documents are named {name}: give their folders"))),
        None => Ok(uploads),
    }
}

/// The folder's JSON files in order of name, or its documents if it has none.
pub(super) fn saved_pages(folder: &PathBuf) -> Result<Vec<Upload>> {
    let entries = fs::read_dir(folder).map_err(|error| unreadable(folder, error))?;
    let mut paths: Vec<PathBuf> = entries.map_ok(|entry| entry.path()).try_collect()?;
    paths.retain(|path| has_extension(path, &["json"]));
    if paths.is_empty() {
        return documents(slice::from_ref(folder));
    }
    Ok(paths.into_iter().sorted().map(|path| Upload { path, name: None }).collect())
}

/// A bad document is reported and the rest go on.
pub(super) async fn send(clients: &Clients, base: &str, uploads: Vec<Upload>) -> Result<()> {
    let (bar, mut failed) = (progress::bar("documents", uploads.len() as u64)?, 0);
    for upload in &uploads {
        let learn = async {
            let request = LearnRequest { name: base.to_owned(), ..upload.read()? };
            anyhow::Ok(reply(clients.knowledge().learn(request).await)?)
        };
        let remark = match learn.await {
            Ok(learned) => describe_redactions(&learned.redactions),
            Err(error) if is_the_documents_fault(&error) => {
                failed += 1;
                Some(error.to_string())
            }
            Err(error) => return Err(error),
        };
        if let Some(remark) = remark {
            bar.suspend(|| output::note(format_args!("{}: {remark}", upload.path.display())));
        }
        bar.inc(1);
    }
    ensure!(failed == 0, invalid(format!("{failed} of {} documents were left out", uploads.len())));
    Ok(())
}

impl Upload {
    fn read(&self) -> Result<LearnRequest> {
        let size = fs::metadata(&self.path).map_err(invalid)?.len();
        ensure!(size <= MOST_BYTES, invalid(format!("it is larger than {} MiB", MOST_BYTES >> 20)));
        ensure!(size > 0, invalid("it is empty"));
        let bytes = fs::read(&self.path).map_err(invalid)?;
        if let Some(document) = self.name.clone() {
            let content_base64 = BASE64_STANDARD.encode(bytes);
            return Ok(LearnRequest { document, content_base64, ..Default::default() });
        }
        let page: Value = serde_json::from_str(decode(&bytes, "the file")?).map_err(invalid)?;
        let text = |pointer| page.pointer(pointer)?.as_str().filter(|text| !text.is_empty());
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(LearnRequest {
            content: text("/markdown").ok_or_else(|| invalid("it has no `markdown`"))?.to_owned(),
            document: text("/metadata/sourceURL")
                .or(text("/metadata/url"))
                .unwrap_or(&stem)
                .to_owned(),
            media_type: "text/markdown".to_owned(),
            ..Default::default()
        })
    }
}

fn is_the_documents_fault(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<Error>().map(|error| error.kind);
    matches!(kind, Some(ErrorKind::InvalidArgument | ErrorKind::TooLarge))
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|own| known.iter().any(|each| own.eq_ignore_ascii_case(each)))
}

fn unreadable(path: &Path, error: io::Error) -> anyhow::Error {
    invalid(format!("{}: {error}", path.display()))
}
