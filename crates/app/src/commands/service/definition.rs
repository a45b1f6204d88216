//! The server's command line, in each manager's form. `service-manager` joins arguments with spaces
//! for systemd and WinSW, so they are quoted here.

use std::{env, path::Path};

use anyhow::{Context as _, Result, ensure};
use clap::Args as _;
use itertools::Itertools as _;
use service_manager::{RestartPolicy, ServiceInstallCtx};
use url::Url;

use super::{Manager, label};
use crate::{data_folder::DataFolder, input, serve};

/// Longer than the server takes to drain.
pub(super) const STOP_SECONDS: u32 = 30;
const RESTART_SECONDS: u32 = 5;

pub(super) struct Definition {
    program: String,
    arguments: Vec<String>,
}

impl Definition {
    /// Refuses now what would otherwise fail out of sight, at each start.
    pub(super) fn new(data: &DataFolder, flags: Vec<String>) -> Result<Self> {
        let program = text(&env::current_exe().context("cannot find this program's own file")?)?;
        let arguments = [vec!["serve".into(), "--data".into(), text(data.path())?], flags].concat();
        for word in arguments.iter().chain([&program]) {
            let fault = "a service's paths and flags cannot hold control characters";
            ensure!(!word.contains(char::is_control), input::invalid(fault));
            let fault = "other users can read a service's flags: keep passwords out of them";
            ensure!(!holds_password(word), input::invalid(fault));
        }
        let serve = serve::Args::augment_args(clap::Command::new("scrubjay serve"));
        serve.try_get_matches_from(&arguments).map_err(|error| {
            let message = error.to_string();
            input::invalid(message.lines().next().unwrap_or_default().trim_start_matches("error: "))
        })?;
        Ok(Self { program, arguments })
    }

    pub(super) fn for_manager(self, manager: Manager) -> Result<ServiceInstallCtx> {
        let (contents, arguments) = match manager {
            Manager::Systemd => (Some(self.systemd_unit()), Vec::new()),
            Manager::Launchd => (None, self.arguments),
            Manager::Winsw => {
                // WinSW has no escape for a variable.
                let signs: usize =
                    self.arguments.iter().map(|word| word.matches('%').count()).sum();
                let fault = "Windows would read the text between two % signs as a variable";
                ensure!(signs.max(self.program.matches('%').count()) < 2, input::invalid(fault));
                (None, self.arguments.iter().map(|word| windows_word(word)).collect())
            }
        };
        Ok(ServiceInstallCtx {
            label: label(),
            program: self.program.into(),
            args: arguments.into_iter().map(Into::into).collect(),
            contents,
            username: None,
            working_directory: None,
            environment: None,
            autostart: true,
            restart_policy: RestartPolicy::OnFailure {
                delay_secs: Some(RESTART_SECONDS),
                max_retries: None,
                reset_after_secs: None,
            },
        })
    }

    fn systemd_unit(&self) -> String {
        // systemd expands variables in the arguments, but not in the program's path.
        let program = systemd_word(&self.program);
        let arguments =
            self.arguments.iter().map(|word| systemd_word(word).replace('$', "$$")).join(" ");
        format!(
            "[Unit]\n\
             Description=Scrubjay, long-term memory for AI agents\n\n\
             [Service]\n\
             ExecStart={program} {arguments}\n\
             Restart=on-failure\n\
             RestartSec={RESTART_SECONDS}\n\
             TimeoutStopSec={STOP_SECONDS}\n\n\
             [Install]\n\
             WantedBy=default.target\n"
        )
    }
}

fn text(path: &Path) -> Result<String> {
    let text = path.to_str().map(str::to_owned);
    text.ok_or_else(|| input::invalid(format!("{} is not UTF-8", path.display())))
}

fn holds_password(word: &str) -> bool {
    let value = word.strip_prefix("--").and_then(|flag| flag.split_once('='));
    Url::parse(value.map_or(word, |(_, value)| value)).is_ok_and(|url| {
        url.password().is_some() || url.query_pairs().any(|(name, _)| name == "password")
    })
}

fn systemd_word(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}

/// Backslashes are plain, but for those before a quote.
fn windows_word(word: &str) -> String {
    let double_last_backslashes =
        |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.split('"').map(double_last_backslashes).join("\\\""))
}

#[cfg(test)]
mod tests {
    use super::windows_word;

    #[test]
    fn windows_doubles_only_the_backslashes_before_a_quote() {
        assert_eq!(windows_word(r"C:\My Data\"), r#""C:\My Data\\""#);
        assert_eq!(windows_word(r#"a\"b"#), r#""a\\\"b""#);
    }
}
