//! Servers that a benchmark starts and stops.

use std::{
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, bail, ensure};
use scrubjay_core::{Principal, token::Signer};
use tokio::{
    process::{Child, Command},
    time::sleep,
};

use super::principal;
use crate::{Server, client::User, resident::Resident};

/// A restart is timed to within this.
const POLL: Duration = Duration::from_millis(5);
const START_PATIENCE: Duration = Duration::from_mins(10);
const RECALL_PATIENCE: Duration = Duration::from_mins(1);

/// How to start a server.
pub struct Launcher {
    pub program: PathBuf,
    pub secret: String,
}

#[derive(Clone, Copy)]
pub(super) enum Embedding {
    Default,
    Off,
}

/// A running server. Dropping it kills it.
pub(super) struct Process {
    child: Child,
    server: Server,
    launched: Instant,
}

impl Launcher {
    /// Starts a server with default settings on `folder`, and waits until it listens.
    pub(super) async fn start(&self, folder: &Path, embedding: Embedding) -> Result<Process> {
        self.start_with(folder, embedding, &[]).await
    }

    pub(super) async fn start_with(
        &self,
        folder: &Path,
        embedding: Embedding,
        flags: &[&str],
    ) -> Result<Process> {
        let (address, log) = (folder.join("address"), folder.join("server.log"));
        fs::create_dir_all(folder)?;
        if address.exists() {
            fs::remove_file(&address)?;
        }
        let mut command = self.command(folder, embedding);
        command.args(flags).stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&log)?);

        let launched = Instant::now();
        let mut child =
            command.spawn().with_context(|| format!("cannot run {}", self.program.display()))?;
        loop {
            if let Ok(url) = fs::read_to_string(&address) {
                let server = Server::new(url.trim().parse()?, Signer::new(&self.secret)?)?;
                return Ok(Process { child, server, launched });
            }
            if let Some(status) = child.try_wait()? {
                let log = fs::read_to_string(&log)?;
                bail!("the server stopped ({status}): {}", log.lines().last().unwrap_or_default());
            }
            ensure!(launched.elapsed() < START_PATIENCE, "the server did not come up");
            sleep(POLL).await;
        }
    }

    fn command(&self, folder: &Path, embedding: Embedding) -> Command {
        let mut command = self.program();
        command.args(["serve", "--listen", "127.0.0.1:0", "--data"]).arg(folder);
        if let Embedding::Off = embedding {
            command.args(["--embedder", "none"]);
        }
        command
    }

    pub(super) fn program(&self) -> Command {
        let mut command = Command::new(&self.program);
        // An inherited setting could aim the benchmark's writes at a database that is in use.
        for (name, _) in env::vars_os() {
            let text = name.to_string_lossy();
            let is_setting =
                ["SCRUBJAY_", "OTEL_", "CLAUDE_"].iter().any(|of| text.starts_with(of));
            if is_setting && text != "SCRUBJAY_MODELS" {
                command.env_remove(name);
            }
        }
        command.env("SCRUBJAY_SECRET", &self.secret).kill_on_drop(true);
        command
    }
}

impl Process {
    pub(super) fn user(&self, name: &str) -> Result<User<'_>> {
        Ok(self.server.user(principal(name)?))
    }

    pub(super) fn user_of(&self, tenant: &str, name: &str) -> Result<User<'_>> {
        Ok(self.server.user(Principal { tenant: tenant.parse()?, ..principal(name)? }))
    }

    /// Waits for a recall that is not degraded, and returns the time since the launch.
    pub(super) async fn first_recall(&self, user: &str, query: &str) -> Result<Duration> {
        let (user, started) = (self.user(user)?, Instant::now());
        while let Err(error) = user.recall(query, 1).await {
            ensure!(started.elapsed() < RECALL_PATIENCE, error);
            sleep(POLL).await;
        }
        Ok(self.launched.elapsed())
    }

    pub(super) fn resident(&self) -> Option<Resident> {
        Resident::of(self.child.id()?)
    }

    /// Stops the server as a service manager would, and waits for it.
    pub(super) async fn stop(self) -> Result<()> {
        let Self { mut child, server, .. } = self;
        drop(server);
        terminate(&mut child)?;
        child.wait().await?;
        Ok(())
    }
}

#[cfg(unix)]
fn terminate(child: &mut Child) -> Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    let pid = child.id().and_then(|id| Pid::from_raw(id.cast_signed()));
    Ok(kill_process(pid.context("the server has stopped by itself")?, Signal::TERM)?)
}

#[cfg(not(unix))]
fn terminate(child: &mut Child) -> Result<()> {
    Ok(child.start_kill()?)
}
