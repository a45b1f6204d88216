//! `scrubjay capture` as its user sees it.

use std::{fs, process::Stdio, thread};

use rustix::process::Signal;
use tempfile::NamedTempFile;
use tokio::{
    io::AsyncWriteExt as _,
    process::{Child, Command},
};

use super::screen::{Screen, signal};
use crate::harness::{User, until, within_patience};

pub(super) struct Capture {
    child: Child,
    terminal: NamedTempFile,
}

impl Capture {
    pub(super) async fn start(user: &User, screen: &Screen, arguments: &[&str]) -> Self {
        let mut command = user.command(&[&["capture"], arguments].concat());
        screen.attach(&mut command);
        Self::spawn(command).await
    }

    pub(super) async fn spawn(mut command: Command) -> Self {
        let terminal = NamedTempFile::new().unwrap();
        let end = || terminal.as_file().try_clone().unwrap();
        let child = command.stdin(Stdio::piped()).stdout(end()).stderr(end()).spawn().unwrap();
        let capture = Self { child, terminal };
        capture.says(&["Enter pauses"]).await;
        capture
    }

    /// All that it has printed.
    pub(super) fn output(&self) -> String {
        fs::read_to_string(self.terminal.path()).unwrap()
    }

    /// Waits for a line with all of `parts`.
    pub(super) async fn says(&self, parts: &[&str]) {
        self.says_times(1, parts).await;
    }

    pub(super) async fn says_times(&self, times: usize, parts: &[&str]) {
        let matches = |line: &&str| parts.iter().all(|part| line.contains(part));
        let count = || self.output().lines().filter(matches).count();
        until(&format!("{times} lines hold {parts:?}"), async || count() >= times).await;
    }

    pub(super) async fn press_enter(&mut self) {
        self.child.stdin.as_mut().unwrap().write_all(b"\n").await.unwrap();
    }

    /// Presses Ctrl-C, and returns all that it has printed.
    pub(super) async fn stop(mut self) -> String {
        signal(&self.child, Signal::INT);
        assert_eq!(self.exit_code().await, Some(0));
        self.output()
    }

    pub(super) async fn exit_code(&mut self) -> Option<i32> {
        within_patience("capture ends", self.child.wait()).await.unwrap().code()
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("--- capture ---\n{}", self.output());
        }
    }
}
