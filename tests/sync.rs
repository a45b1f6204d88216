//! `scrubjay sync`, and the other commands that read and write folders of topics.

mod folders;
mod importing;
mod mcp;
mod watching;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use crate::harness::{Deployment, Outcome, User, items, text};

/// A folder, and the user who syncs it with the project `hive`.
struct Notes {
    user: User,
    path: PathBuf,
}

impl Notes {
    fn new(deployment: &Deployment, user: &User, name: &str) -> Self {
        let path = deployment.scratch().join(name);
        fs::create_dir_all(&path).unwrap();
        Self { user: user.clone(), path }
    }

    async fn sync(&self, flags: &[&str]) -> Outcome {
        let arguments = ["sync", self.path.to_str().unwrap(), "--project", "hive"];
        self.user.cli(&[&arguments, flags].concat()).await
    }

    /// Syncs, and returns what happened to each file.
    async fn changes(&self) -> Vec<String> {
        let report = self.sync(&["--json"]).await.json();
        let line = |event: &Value| format!("{} {}", text(&event["file"]), text(&event["change"]));
        items(&report["events"]).iter().map(line).collect()
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.path.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path.join(name)).unwrap_or_default()
    }

    fn names(&self) -> Vec<String> {
        files(&self.path).into_keys().collect()
    }
}

/// The bytes of each file in a folder.
fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let read = |entry: fs::DirEntry| {
        Some((entry.file_name().into_string().unwrap(), fs::read(entry.path()).ok()?))
    };
    entries.filter_map(read).collect()
}

fn topic(name: &str, body: &str) -> String {
    let known = "type: \"project\"\nscope: \"project\"\norigin: \"neoism-agent\"\n\
        created: \"2026-03-02\"\nupdated: \"2026-03-09\"";
    format!("---\nname: \"{name}\"\ndescription: \"About {name}\"\n{known}\n---\n\n{body}\n")
}

async fn put(user: &User, file_name: &str, text: &str) -> Value {
    user.post("/v1/topics", json!({"project": "hive", "file_name": file_name, "text": text}))
        .await
        .ok()
}

/// The text of each topic of a project, or of the user's own.
async fn stored(user: &User, project: &str) -> BTreeMap<String, String> {
    let page = user.get(&format!("/v1/topics?project={project}&page_size=1000")).await.ok();
    let pair = |topic: &Value| (text(&topic["file_name"]).into(), text(&topic["text"]).into());
    items(&page["topics"]).iter().map(pair).collect()
}

async fn stored_index(user: &User, project: &str) -> String {
    text(&user.get(&format!("/v1/topics/MEMORY.md?project={project}")).await.ok()["text"]).into()
}
