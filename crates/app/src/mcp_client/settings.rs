//! A client's file of settings, of which one entry is ours.

use std::{
    fs::{self, File, Metadata},
    io::{self, Read as _, Write as _},
    path::{self, Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;

use super::{McpClient, Route};
use crate::{input, permissions};

const ENTRY: &str = "scrubjay";
const BOM: &str = "\u{feff}";
const MOST_MIB: u64 = 64;

pub(crate) struct Settings {
    client: McpClient,
    path: PathBuf,
    /// The file as it was read, which is empty if there was none.
    text: String,
    document: Value,
}

impl Settings {
    pub(crate) fn open(client: McpClient, path: &Path) -> Result<Self> {
        let text = read(path)?;
        let document = client.syntax().read(text.trim_start_matches(BOM));
        let document = document.and_then(|document| {
            let key = client.servers_key();
            ensure!(document.is_object(), "it does not hold an object");
            let is_sound = document.get(key).is_none_or(Value::is_object);
            ensure!(is_sound, "its `{key}` does not hold servers by name");
            Ok(document)
        });
        let document = document.map_err(|fault| refusal(path, &fault))?;
        Ok(Self { client, path: path.to_owned(), text, document })
    }

    /// A file with nothing but our entry.
    pub(crate) fn sample(client: McpClient, route: &Route) -> Result<String> {
        let mut entry = Map::new();
        route.write(client, &mut entry);
        client.syntax().rewrite("", &json!({client.servers_key(): {ENTRY: entry}}))
    }

    pub(crate) fn route(&self) -> Result<Option<Route>> {
        let aimless =
            || format!("`{ENTRY}` in {} has neither a command nor a URL", self.path.display());
        self.entry().map(|entry| Route::read(self.client, entry).with_context(aimless)).transpose()
    }

    /// Returns whether the file changed.
    pub(crate) fn connect(self, route: &Route) -> Result<bool> {
        let mut entry = self.entry().and_then(Value::as_object).cloned().unwrap_or_default();
        route.write(self.client, &mut entry);
        let mut wanted = self.document.clone();
        wanted[self.client.servers_key()][ENTRY] = entry.into();
        self.save(&wanted, route.token().is_some())
    }

    /// Returns whether the file changed.
    pub(crate) fn disconnect(self) -> Result<bool> {
        let mut wanted = self.document.clone();
        if let Some(Value::Object(servers)) = wanted.get_mut(self.client.servers_key()) {
            servers.shift_remove(ENTRY);
        }
        self.save(&wanted, false)
    }

    fn entry(&self) -> Option<&Value> {
        self.document[self.client.servers_key()].get(ENTRY)
    }

    fn save(&self, wanted: &Value, is_secret: bool) -> Result<bool> {
        let must_hide = is_secret && permissions::is_exposed(&self.path);
        if *wanted == self.document && !must_hide {
            return Ok(false);
        }
        let body = self.text.trim_start_matches(BOM);
        let mark = &self.text[..self.text.len() - body.len()];
        let edited = self.client.syntax().rewrite(body, wanted);
        let edited = edited.map_err(|fault| refusal(&self.path, &fault))?;
        let replaced = self.replace(&format!("{mark}{edited}"), is_secret);
        replaced.with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(true)
    }

    /// A client that reads meanwhile sees the old file or the new one, whole.
    fn replace(&self, text: &str, is_secret: bool) -> Result<()> {
        let target = follow_links(&self.path)?;
        let folder = target.parent().context("it is not a file")?;
        fs::create_dir_all(folder)?;
        let mut draft = NamedTempFile::new_in(folder)?;
        if let Ok(old) = fs::metadata(&target) {
            ensure!(!old.permissions().readonly(), "it is read-only: --print shows what to add");
            inherit(draft.as_file(), &old, is_secret)?;
        }
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        // Claude Code keeps its running state in the same file.
        ensure!(read(&target)? == self.text, "another program has just changed it: try again");
        draft.persist(target)?;
        Ok(())
    }
}

fn refusal(path: &Path, fault: &anyhow::Error) -> anyhow::Error {
    input::invalid(format!("{} is left as it is, since {fault:#}", path.display()))
}

fn read(path: &Path) -> Result<String> {
    let (name, limit, mut bytes) = (path.display(), MOST_MIB << 20, Vec::new());
    match File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(String::new()),
        outcome => outcome.with_context(|| format!("cannot read {name}"))?,
    };
    let too_large = || input::invalid(format!("{name} is past the limit of {MOST_MIB} MiB"));
    ensure!(bytes.len() as u64 <= limit, too_large());
    input::decode(&bytes, &name)?;
    Ok(String::from_utf8(bytes)?)
}

/// Where a chain of links ends, even if nothing is there yet. A loop has failed the read already.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path::absolute(path)?;
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    Ok(path)
}

#[cfg(unix)]
fn inherit(draft: &File, old: &Metadata, is_secret: bool) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt as _, PermissionsExt as _, fchown};

    // Under `sudo` this keeps the file its user's. Anyone else may be refused, and owns it anyway.
    let _ = fchown(draft, Some(old.uid()), Some(old.gid()));
    let kept = if is_secret { 0o700 } else { 0o777 };
    draft.set_permissions(fs::Permissions::from_mode(old.mode() & kept))
}

/// A new file takes its folder's access list, which in a profile admits only that user.
#[cfg(not(unix))]
fn inherit(draft: &File, old: &Metadata, _is_secret: bool) -> io::Result<()> {
    draft.set_permissions(old.permissions())
}
