//! The real binary as a child process.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Stdio,
    thread,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use tokio::{
    io::AsyncWriteExt as _,
    process::{Child, Command},
};

use super::within_patience;

/// The binary, blind to the settings and the data of whoever runs the tests.
pub(crate) fn scrubjay(data: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scrubjay"));
    for (name, _) in env::vars_os() {
        if ["SCRUBJAY_", "OTEL_", "CLAUDE_"]
            .iter()
            .any(|ours| name.to_string_lossy().starts_with(ours))
        {
            command.env_remove(name);
        }
    }
    command.env("SCRUBJAY_DATA", data).stdin(Stdio::null()).kill_on_drop(true);
    command
}

/// A long-lived child. It dies when dropped, and shows its log if the test is failing.
pub(crate) struct Process {
    child: Child,
    log: PathBuf,
}

impl Process {
    pub(crate) fn spawn(mut command: Command, log: &Path) -> Self {
        let file = File::options().create(true).append(true).open(log).unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { child, log: log.to_owned() }
    }

    pub(crate) fn assert_running(&mut self) {
        assert_eq!(self.child.try_wait().unwrap(), None, "the process has ended");
    }

    pub(crate) async fn kill(&mut self) {
        self.child.kill().await.unwrap();
    }

    /// Sends SIGTERM.
    pub(crate) fn terminate(&self) {
        let id = self.child.id().expect("the process has ended").try_into().unwrap();
        kill_process(Pid::from_raw(id).unwrap(), Signal::TERM).unwrap();
    }

    /// Waits for it to end by itself.
    pub(crate) async fn exit_code(&mut self) -> Option<i32> {
        within_patience("the process ends", self.child.wait()).await.unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if thread::panicking() {
            let log = fs::read_to_string(&self.log).unwrap_or_default();
            eprintln!("--- {} ---\n{log}", self.log.display());
        }
    }
}

/// What a command left behind.
#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    /// Runs the command to its end, with `input` on its standard input.
    pub(crate) async fn of(command: &mut Command, input: &str) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // A command may refuse its input before it has read it all.
        let feed = async move { stdin.write_all(input.as_bytes()).await.ok() };
        let run = async { tokio::join!(feed, child.wait_with_output()).1 };
        let output = within_patience("the command ends", run).await.unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub(crate) fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Returns the exit code of a command that failed and named `cause`.
    #[track_caller]
    pub(crate) fn failed(self, cause: &str) -> i32 {
        assert!(self.stderr.contains(cause), "{cause:?} is not named in {self:?}");
        assert_ne!(self.code, Some(0), "{self:?}");
        self.code.unwrap()
    }
}
