//! `scrubjay service`, against stand-ins for each system's service manager.

use std::{fs, os::unix::fs::PermissionsExt as _, path::PathBuf};

use tempfile::TempDir;
use tokio::process::Command;

use crate::harness::{Outcome, scrubjay};

/// Logs each call, keeps a state, and reports it as the program whose name it has would.
const STAND_IN: &str = r#"#!/bin/sh
echo "$*" >> "$HOME/calls"
[ "$1" = --user ] && shift
read -r state < "$HOME/state"
case "$1 $state" in
    "enable "*|"install "*|"stop "*|"load absent") echo stopped > "$HOME/state" ;;
    "start "*|"load "*) echo running > "$HOME/state" ;;
    "disable "*|"remove "*|"uninstall "*) echo absent > "$HOME/state" ;;
    "status absent") exit 4 ;;
    "print absent") exit 64 ;;
    "status stopped") case "$0" in *systemctl) exit 3 ;; esac ;;
    "status running"|"print running") echo "state = running" ;;
esac
"#;
const DATA: &str = r#"my "50%" $data"#;
const UNIT: &str = ".config/systemd/user/scrubjay.service";

/// A home folder, and a PATH with nothing but the stand-ins.
struct Account {
    home: TempDir,
    manager: &'static str,
}

impl Account {
    fn with(manager: &'static str) -> Self {
        let account = Self { home: TempDir::new().unwrap(), manager };
        fs::write(account.path("state"), "absent\n").unwrap();
        for program in ["systemctl", "launchctl", "winsw.exe"].map(|name| account.path(name)) {
            fs::write(&program, STAND_IN).unwrap();
            fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
        }
        account
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    async fn run(&self, arguments: &[&str]) -> Outcome {
        let mut command = scrubjay(&self.path(DATA));
        command.args(["service", "--manager", self.manager]).args(arguments);
        command.envs(["HOME", "PATH", "ProgramData"].map(|name| (name, self.home.path())));
        Outcome::of(command.env_remove("XDG_CONFIG_HOME").env_remove("WINSW_PATH"), "").await
    }

    /// Takes a service through its life, and returns the definition that it had in `file`.
    async fn live_through(&self, file: &str) -> String {
        assert_eq!(self.run(&["status"]).await.failed("not installed"), 5);
        self.run(&["start"]).await.failed("not installed");
        self.run(&["install", "--", "--listen", "127.0.0.1:7500"]).await.ok();
        let definition = self.read(file);
        self.run(&["start"]).await.ok();
        assert_eq!(self.run(&["status"]).await.ok(), "Running.\n");
        self.run(&["stop"]).await.ok();
        assert_eq!(self.run(&["status"]).await.failed("stopped"), 5);
        self.run(&["remove"]).await.ok();
        assert!(!self.path(file).exists());
        assert_eq!(self.run(&["remove"]).await.ok(), "It is not installed.\n");
        definition.replace(self.home.path().to_str().unwrap(), "~")
    }
}

#[tokio::test]
async fn systemd_gets_a_user_unit_with_every_argument_quoted() {
    let account = Account::with("systemd");
    let unit = account.live_through(UNIT).await;
    let arguments = r#""serve" "--data" "~/my \"50%%\" $$data" "--listen" "127.0.0.1:7500""#;
    assert!(unit.contains(arguments), "{unit}");
    assert!(account.read("calls").lines().all(|call| call.starts_with("--user ")));
}

#[tokio::test]
#[ignore = "needs systemd-analyze"]
async fn systemd_itself_accepts_the_unit() {
    let account = Account::with("systemd");
    account.run(&["install"]).await.ok();
    let mut verify = Command::new("systemd-analyze");
    let outcome = Outcome::of(verify.arg("verify").arg(account.path(UNIT)), "").await;
    assert!(!outcome.stderr.contains("scrubjay.service"), "{outcome:?}");
    outcome.ok();
}

#[tokio::test]
async fn launchd_gets_an_agent_with_each_argument_apart() {
    let agent = Account::with("launchd").live_through("Library/LaunchAgents/scrubjay.plist").await;
    assert!(
        agent.replace("&quot;", "\"").contains(&format!("<string>~/{DATA}</string>")),
        "{agent}"
    );
}

#[tokio::test]
async fn windows_gets_a_quoted_command_line() {
    let account = Account::with("winsw");
    let service = account.live_through("service-manager/scrubjay/scrubjay.xml").await;
    assert!(service.contains(r#""--data" "~/my \"50%\" $data""#), "{service}");
    account.run(&["install", "--data", "%TEMP%"]).await.failed("two % signs");
}

#[tokio::test]
async fn flags_that_would_fail_later_or_show_a_password_are_refused() {
    let account = Account::with("systemd");
    for (flag, cause) in [
        ("--lisen=127.0.0.1:1", "--lisen"),
        ("--log=warn\nNice=1", "control characters"),
        ("--database-url=postgres://ilse:marmalade@db.example/memory", "passwords"),
    ] {
        assert_eq!(account.run(&["install", "--", flag]).await.failed(cause), 2);
    }
    assert!(!account.path(UNIT).exists());
    fs::remove_file(account.path("systemctl")).unwrap();
    account.run(&["install"]).await.failed("systemctl is not on the PATH");
}
