//! A private X server, with real windows on it.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt as _, BufReader},
    process::{Child, Command},
};

use crate::harness::{Outcome, eventually, until, within_patience};

pub(super) struct Screen {
    server: Child,
    display: String,
    programs: Vec<Child>,
    is_managed: bool,
    home: TempDir,
}

impl Screen {
    /// With a window manager, as most desktops have.
    pub(super) async fn start() -> Self {
        let mut screen = Self::bare(&[]).await;
        screen.launch("openbox", &["--sm-disable", "--startup", "touch managing"]);
        until("openbox runs", async || screen.home.path().join("managing").exists()).await;
        screen.is_managed = true;
        screen
    }

    /// With none, and with more arguments for the server.
    pub(super) async fn bare(arguments: &[&str]) -> Self {
        let mut server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24"])
            .args(arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Xvfb must be installed; see docs/capture.md");
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let number = within_patience("Xvfb listens", lines.next_line()).await.unwrap();
        let display = format!(":{}", number.expect("Xvfb has ended"));
        let home = TempDir::new().unwrap();
        Self { server, display, programs: Vec::new(), is_managed: false, home }
    }

    /// Points a command at this screen, and away from the desktop of whoever runs the tests.
    pub(super) fn attach(&self, command: &mut Command) {
        command.env("DISPLAY", &self.display).env("LC_ALL", "C.UTF-8");
        command.env_remove("WAYLAND_DISPLAY").env_remove("XDG_SESSION_TYPE");
    }

    /// Opens a window of the application `app`, focuses it and returns its id.
    pub(super) async fn open(&mut self, app: &str, title: &str) -> String {
        let window = self.show(app, title, &[]).await;
        self.focus(&window).await;
        window
    }

    /// Opens a terminal that echoes what is typed, with more arguments for it.
    pub(super) async fn show(&mut self, app: &str, title: &str, arguments: &[&str]) -> String {
        let name = format!("window{}x", self.programs.len());
        let names = ["-name", &name, "-class", app, "-T", title];
        self.launch("xterm", &[&names, arguments, &["-e", "cat"]].concat());
        eventually("the window is shown", async || {
            let search = ["search", "--onlyvisible", "--classname", &name];
            let found = Outcome::of(&mut self.command("xdotool", &search), "").await;
            found.stdout.lines().next().map(str::to_owned)
        })
        .await
    }

    pub(super) async fn focus(&self, window: &str) {
        let verb = if self.is_managed { "windowactivate" } else { "windowfocus" };
        self.xdotool(&[verb, "--sync", window]).await;
    }

    pub(super) async fn rename(&self, window: &str, title: &str) {
        self.xdotool(&["set_window", "--name", title, window]).await;
    }

    pub(super) async fn xdotool(&self, arguments: &[&str]) {
        Outcome::of(&mut self.command("xdotool", arguments), "").await.ok();
    }

    fn launch(&mut self, program: &str, arguments: &[&str]) {
        let mut command = self.command(program, arguments);
        let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.programs.push(child.unwrap_or_else(|error| panic!("cannot run {program}: {error}")));
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
        command.current_dir(self.home.path()).env("HOME", self.home.path());
        self.attach(&mut command);
        command
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Killed outright, it would leave its socket behind.
        signal(&self.server, Signal::TERM);
    }
}

pub(super) fn signal(child: &Child, signal: Signal) {
    let id = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    kill_process(id.expect("the process has ended"), signal).unwrap();
}
