//! Claude Code's plugin, and `scrubjay hook` as it runs it.

mod citations;
mod context;
mod failures;
mod plugin;
mod saving;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::{Outcome, User, text};

/// Longer than the harness waits, so that a busy machine fails no test.
const NO_HURRY: (&str, &str) = ("SCRUBJAY_HOOK_SECONDS", "600");

/// A clone of the project `hive`, in which Claude Code has a session.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        Self::cloned_from("https://git.example/tussock/hive.git")
    }

    fn cloned_from(remote: &str) -> Self {
        let workspace = Self(TempDir::new().unwrap());
        workspace.git(&["init"]);
        workspace.git(&["remote", "add", "origin", remote]);
        workspace
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    #[track_caller]
    fn git(&self, arguments: &[&str]) -> String {
        let mut git = std::process::Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(self.path());
        git.args(["-c", "user.name=Ilse", "-c", "user.email=ilse@git.example"]);
        let output = git.args(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn write(&self, name: &str, text: &str) {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    /// Commits everything, and returns the hash.
    fn commit(&self) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", "Work"]);
        self.git(&["rev-parse", "HEAD"])
    }

    fn transcript(&self) -> PathBuf {
        self.path().join("transcript.jsonl")
    }

    fn record(&self, records: &[Value]) {
        fs::write(self.transcript(), String::from_iter(records.iter().map(|r| format!("{r}\n"))))
            .unwrap();
    }

    fn event(&self, name: &str) -> Value {
        json!({
            "hook_event_name": name, "session_id": "s1", "cwd": self.path(),
            "transcript_path": self.transcript(), "permission_mode": "default",
        })
    }

    fn prompt(&self, prompt: &str) -> Value {
        let mut event = self.event("UserPromptSubmit");
        event["prompt"] = prompt.into();
        event
    }
}

/// A record of a transcript, made so many seconds into the session.
fn turn(second: i64, speaker: &str, content: impl Into<Value>) -> Value {
    let time = jiff::Timestamp::new(1_780_000_000 + second, 123_000_000).unwrap();
    json!({"type": speaker, "timestamp": time, "message": {"role": speaker, "content": content.into()}})
}

/// What a hook that meets no trouble adds to the context.
async fn hook(user: &User, event: &Value) -> String {
    context_of(user.command(&["hook"]), event).await
}

async fn context_of(mut command: Command, event: &Value) -> String {
    let outcome = Outcome::of(command.envs([NO_HURRY]), &event.to_string()).await;
    assert_eq!(outcome.stderr, "");
    if outcome.stdout.is_empty() {
        return outcome.ok();
    }
    let answer = outcome.json();
    assert_eq!(answer.get("systemMessage"), None);
    assert_eq!(answer["hookSpecificOutput"]["hookEventName"], event["hook_event_name"]);
    text(&answer["hookSpecificOutput"]["additionalContext"]).to_owned()
}

/// The line of a context that quotes a memory.
#[track_caller]
fn line_of<'context>(context: &'context str, memory: &Value) -> &'context str {
    let line = context.lines().find(|line| line.contains(text(&memory["id"])));
    line.unwrap_or_else(|| panic!("{} is not in {context}", memory["content"]))
}
