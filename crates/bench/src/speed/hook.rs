//! What Claude Code's prompt hook costs, against a recall.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, ensure};
use scrubjay_core::UserId;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt as _, process::Command};

use super::{Launcher, process::Embedding, texts::Texts};
use crate::{client::User, latency::Latency};

const PROJECT: &str = "hive";
const CITED_FILE: &str = "notes.md";
/// As many as the hook asks for.
const HITS: usize = 5;

/// A benchmark of the prompt hook.
pub struct Hook {
    pub launcher: Launcher,
    /// How many memories the project has.
    pub memories: usize,
    /// How many prompts are timed.
    pub prompts: usize,
    /// Hears of each stage as it begins.
    pub progress: fn(&str),
}

#[derive(Debug, Serialize)]
pub struct Report {
    memories: usize,
    prompts: usize,
    plain: Round,
    /// Every memory cites a file, so each answer has git look for changes.
    citing: Round,
}

#[derive(Debug, Serialize)]
struct Round {
    /// How many prompts were given memories.
    answered: usize,
    hook: Latency,
    recall_process: Latency,
    recall_call: Latency,
    /// Of the medians, as is the next.
    hook_to_process: f64,
    hook_to_call: f64,
}

/// The data folder and the repository of a laptop.
struct Laptop {
    data: PathBuf,
    repository: PathBuf,
}

impl Hook {
    /// Works under the empty folder `scratch`.
    pub async fn run(&self, scratch: &Path) -> Result<Report> {
        let laptop = Laptop { data: scratch.join("store"), repository: scratch.join("clone") };
        let commit = make_repository(&laptop.repository).await?;
        let process = self.launcher.start(&laptop.data, Embedding::Default).await?;
        let user = process.user(UserId::local().as_str())?;
        let plain = self.round(&user, &laptop, json!({})).await?;
        let source = json!({"commit": commit, "paths": [CITED_FILE]});
        let citing = self.round(&user, &laptop, source).await?;
        process.stop().await?;
        Ok(Report { memories: self.memories, prompts: self.prompts, plain, citing })
    }

    /// The three take turns, so that whatever else the machine does slows them alike.
    async fn round(&self, user: &User<'_>, laptop: &Laptop, source: Value) -> Result<Round> {
        (self.progress)(&format!("Storing {} memories", self.memories));
        let texts = Texts::new(self.memories);
        let memory = |number| json!({"content": texts.memory(number).content, "project": PROJECT, "source": source});
        // The second time they are repeats, which only bring their citation.
        user.remember(&Vec::from_iter((0..self.memories).map(memory))).await?;
        user.settle().await?;

        (self.progress)(&format!("Timing {} prompts", self.prompts));
        let (mut hooks, mut processes, mut calls, mut answered) = (vec![], vec![], vec![], 0);
        for prompt in (0..self.prompts).map(|number| texts.question(number)) {
            let request = json!({"query": prompt, "project": PROJECT, "limit": HITS});
            // Whichever came first would pay for what the server then keeps.
            user.recall_with(&request).await?;
            calls.push(user.recall_with(&request).await?.took);

            let recall = ["recall", "--json", "-p", PROJECT, "-n", &HITS.to_string(), &prompt];
            processes.push(self.time(laptop, &recall, "").await?.0);

            let event = json!({
                "hook_event_name": "UserPromptSubmit", "cwd": laptop.repository, "prompt": prompt,
            });
            let (took, answer) = self.time(laptop, &["hook"], &event.to_string()).await?;
            hooks.push(took);
            answered += usize::from(!answer.is_empty());
        }
        let latency = |times| Latency::of(times).context("no prompt was timed");
        let (hook, recall_process, recall_call) =
            (latency(hooks)?, latency(processes)?, latency(calls)?);
        Ok(Round {
            answered,
            hook,
            recall_process,
            recall_call,
            hook_to_process: hook.p50_ms / recall_process.p50_ms,
            hook_to_call: hook.p50_ms / recall_call.p50_ms,
        })
    }

    /// Runs a command from its start to its exit, and gives its output too.
    async fn time(
        &self,
        laptop: &Laptop,
        arguments: &[&str],
        input: &str,
    ) -> Result<(Duration, Vec<u8>)> {
        let mut command = self.launcher.program();
        command.args(arguments).arg("--data").arg(&laptop.data);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = Instant::now();
        let mut child = command.spawn()?;
        child.stdin.take().context("it has no input")?.write_all(input.as_bytes()).await?;
        let output = child.wait_with_output().await?;
        let took = started.elapsed();
        // A hook that gives up still succeeds, and would look fast.
        let notes = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success() && notes.is_empty(), "{} failed: {notes}", arguments[0]);
        Ok((took, output.stdout))
    }
}

/// Returns the hash of its one commit.
async fn make_repository(folder: &Path) -> Result<String> {
    let git = async |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Bench", "-c", "user.email=bench@git.example"]);
        let output = git.current_dir(folder).args(arguments).output().await;
        let output = output.context("cannot run git")?;
        ensure!(output.status.success(), "git failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    };
    fs::create_dir_all(folder)?;
    fs::write(folder.join(CITED_FILE), "Notes\n")?;
    git(&["init"]).await?;
    git(&["remote", "add", "origin", &format!("https://git.example/{PROJECT}.git")]).await?;
    git(&["add", CITED_FILE]).await?;
    git(&["commit", "--no-gpg-sign", "--no-verify", "--message", "Add notes"]).await?;
    git(&["rev-parse", "HEAD"]).await
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { memories, prompts, plain, citing } = self;
        write!(out, "{prompts} prompts on {memories} memories")?;
        for (name, round) in [("no memory cites code", plain), ("every memory does", citing)] {
            writeln!(out, "\n{name}; {} prompts were given memories", round.answered)?;
            for (name, Latency { p50_ms, p95_ms, .. }) in [
                ("prompt hook", round.hook),
                ("recall process", round.recall_process),
                ("recall call", round.recall_call),
            ] {
                writeln!(out, "  {name:<18}p50 {p50_ms:.1} ms, p95 {p95_ms:.1} ms")?;
            }
            let Round { hook_to_process: process, hook_to_call: call, .. } = round;
            write!(
                out,
                "  the hook takes {process:.2} times the process, {call:.2} times the call"
            )?;
        }
        Ok(())
    }
}
