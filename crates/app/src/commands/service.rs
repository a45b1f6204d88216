//! `scrubjay service`: has the system start the server, and restart it when it fails.

mod definition;

use std::{env, path::PathBuf};

use anyhow::{Context as _, Result, ensure};
use scrubjay_core::Error;
use service_manager::{
    LaunchdServiceManager, ServiceLabel, ServiceManager, ServiceStartCtx, ServiceStatus,
    ServiceStatusCtx, ServiceStopCtx, ServiceUninstallCtx, SystemdServiceManager, WinSwConfig,
    WinSwServiceManager,
};

use self::definition::Definition;
use crate::{data_folder::DataArgs, input, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
    /// The service manager [default: this system's]
    #[arg(long, global = true, ignore_case = true)]
    manager: Option<Manager>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Have the server start when you log in, or change its flags
    Install {
        #[command(flatten)]
        data: DataArgs,
        /// Flags for `scrubjay serve`
        #[arg(last = true, value_name = "FLAGS")]
        flags: Vec<String>,
    },
    /// Start it now
    Start,
    /// Stop it until you next log in
    Stop,
    /// Say whether it runs; the exit code is 5 unless it does
    Status,
    /// Stop and remove the service, and leave the data
    Remove,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Manager {
    Systemd,
    Launchd,
    /// Windows runs a plain program as a service only through such a wrapper
    Winsw,
}

pub(crate) async fn run(Args { command, manager }: Args) -> Result<()> {
    let kind = manager.unwrap_or(Manager::NATIVE);
    let (manager, label) = (kind.open()?, label());
    let status = || {
        let status = manager.status(ServiceStatusCtx { label: label.clone() });
        status.with_context(|| format!("cannot ask {} about the service", kind.program()))
    };
    let installed = || {
        let status = status()?;
        let advice = "the service is not installed: run `scrubjay service install`";
        ensure!(status != ServiceStatus::NotInstalled, Error::unavailable(advice));
        Ok(status)
    };
    let stop = || manager.stop(ServiceStopCtx { label: label.clone() }).context("cannot stop it");
    let outcome = match command {
        Command::Install { data, flags } => {
            let definition = Definition::new(&data.folder()?, flags)?.for_manager(kind)?;
            manager.install(definition).context("cannot install the service")?;
            "Installed. Start it now with `scrubjay service start`."
        }
        Command::Start => {
            installed()?;
            manager.start(ServiceStartCtx { label: label.clone() }).context("cannot start it")?;
            "Started."
        }
        Command::Stop => {
            installed()?;
            stop()?;
            "Stopped."
        }
        Command::Status => {
            let is_running = installed()? == ServiceStatus::Running;
            ensure!(is_running, Error::unavailable("the service is installed, and stopped"));
            "Running."
        }
        Command::Remove if status()? == ServiceStatus::NotInstalled => "It is not installed.",
        Command::Remove => {
            // One that is waiting to be restarted counts as stopped, and must be stopped too.
            stop().or_else(|error| {
                (status()? != ServiceStatus::Running).then_some(()).ok_or(error)
            })?;
            let context = ServiceUninstallCtx { label: label.clone() };
            manager.uninstall(context).context("cannot remove the service")?;
            "Removed. The data folder is untouched."
        }
    };
    output::text(outcome)
}

fn label() -> ServiceLabel {
    ServiceLabel { qualifier: None, organization: None, application: "scrubjay".to_owned() }
}

impl Manager {
    const NATIVE: Self = if cfg!(windows) {
        Self::Winsw
    } else if cfg!(target_os = "macos") {
        Self::Launchd
    } else {
        Self::Systemd
    };

    fn program(self) -> &'static str {
        match self {
            Self::Systemd => "systemctl",
            Self::Launchd => "launchctl",
            Self::Winsw => "winsw.exe",
        }
    }

    fn open(self) -> Result<Box<dyn ServiceManager>> {
        let manager: Box<dyn ServiceManager> = match self {
            Self::Systemd => Box::new(SystemdServiceManager::user()),
            Self::Launchd => Box::new(LaunchdServiceManager::user()),
            Self::Winsw => {
                let shared = env::var_os("ProgramData").context("ProgramData is not set")?;
                // Removing a service deletes its folder in here, so that must be nobody's data folder.
                let service_definition_dir_path = PathBuf::from(shared).join("service-manager");
                let mut config = WinSwConfig { service_definition_dir_path, ..Default::default() };
                config.options.stop_timeout = Some(format!("{} sec", definition::STOP_SECONDS));
                Box::new(WinSwServiceManager { config })
            }
        };
        let missing = || input::invalid(format!("{} is not on the PATH", self.program()));
        ensure!(manager.available()?, missing());
        Ok(manager)
    }
}
