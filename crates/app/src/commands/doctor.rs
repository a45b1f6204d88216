//! `scrubjay doctor`: checks an installation, and says what to do. It changes nothing.

mod clients;
mod finding;
mod folder;
mod server;
mod token;

use anyhow::{Result, ensure};
use itertools::Itertools as _;
use serde_json::json;

use self::{
    clients::Survey,
    finding::{Finding, Level},
};
use crate::{connection::ClientArgs, output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(Args { json, client }: Args) -> Result<()> {
    let mut findings = Vec::new();
    if client.server.url.is_none() || (client.server.is_local() && client.token()?.is_none()) {
        findings.extend(folder::examine(&client.server.data));
    }
    let survey = Survey::take();
    findings.extend(server::examine(&client, survey.starts_a_server).await);
    findings.extend(survey.findings);

    let failures = findings.iter().filter(|finding| finding.level == Level::Failure);
    let failed = failures.map(|finding| &finding.check).join(", ");
    let printed = match json {
        true => output::json(&json!({"ok": failed.is_empty(), "findings": findings}).to_string()),
        false => output::text(Finding::table(&findings)),
    };
    // A reader that has left must not turn a failure into success.
    ensure!(failed.is_empty(), "these checks failed: {failed}");
    printed
}
