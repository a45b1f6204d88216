//! `scrubjay demo`: a throw-away server with a made-up team's memories.

mod script;

use std::{env, net::SocketAddr, path::Path, process::Stdio, time::Duration};

use anyhow::{Context as _, Result, bail, ensure};
use scrubjay_core::token::Signer;
use tokio::{
    process::{Child, Command},
    time::{sleep, timeout},
};
use url::Url;

use self::script::{Team, principal};
use super::open::sign_in_link;
use crate::{
    connection::{START_PATIENCE, START_POLL},
    data_folder::DataFolder,
    output,
    secrets::random_secret,
    serve,
};

const LINK_LIFETIME: Duration = Duration::from_hours(24);
/// The only settings that reach the server, so that sample data cannot land in a real database.
const KEPT_SETTINGS: [&str; 2] = ["SCRUBJAY_MODELS", "SCRUBJAY_EMBEDDER"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The address to serve on [default: a free port on loopback]
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", hide_default_value = true)]
    listen: SocketAddr,
}

pub(crate) async fn run(Args { listen }: Args) -> Result<()> {
    let told_to_stop = serve::stop_signal()?;
    let scratch = tempfile::Builder::new().prefix("scrubjay-demo-").tempdir()?;
    let secret = random_secret()?;
    let mut server = spawn(scratch.path(), listen, &secret)?;
    let outcome = tokio::select! {
        // Ctrl-C stops the server too, which is then no failure.
        biased;
        () = told_to_stop => Ok(()),
        outcome = show(&mut server, scratch.path(), &secret) => outcome,
    };
    // It may have ended already.
    _ = server.kill().await;
    outcome
}

fn spawn(folder: &Path, listen: SocketAddr, secret: &str) -> Result<Child> {
    let mut command = Command::new(env::current_exe()?);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("SCRUBJAY_") && !KEPT_SETTINGS.iter().any(|kept| text.starts_with(kept))
        {
            command.env_remove(&name);
        }
    }
    command.args(["serve", "--log", "warn", "--listen", &listen.to_string(), "--data"]).arg(folder);
    command.env("SCRUBJAY_SECRET", secret).stdin(Stdio::null()).kill_on_drop(true);
    command.spawn().context("cannot start the server")
}

/// Returns only with an error.
async fn show(server: &mut Child, folder: &Path, secret: &str) -> Result<()> {
    let url = timeout(START_PATIENCE, address_of(server, &DataFolder::at(folder)?)).await;
    let (url, signer) = (url.context("the server did not start")??, Signer::new(secret)?);
    output::note("Loading a made-up team's month of memories…");
    Team::new(url.clone(), signer.clone())?.play().await?;

    let link = |user| {
        Ok::<_, anyhow::Error>(sign_in_link(url.clone(), &signer, principal(user)?, LINK_LIFETIME))
    };
    output::note(format_args!("\nSign in as {}, an admin. Each link works once.\n", script::ADMIN));
    output::text(link(script::ADMIN)?)?;
    output::note(format_args!("\nOr see what {}, a teammate, sees.\n", script::TEAMMATE));
    output::text(link(script::TEAMMATE)?)?;
    output::note("\nCtrl-C stops the server and deletes the sample data.");
    bail!("the server stopped ({})", server.wait().await?)
}

async fn address_of(server: &mut Child, folder: &DataFolder) -> Result<Url> {
    loop {
        if let Some(address) = folder.server_address() {
            return Ok(format!("http://{address}").parse()?);
        }
        ensure!(server.try_wait()?.is_none(), "the server did not start");
        sleep(START_POLL).await;
    }
}
