//! `scrubjay mcp`. Standard output belongs to the protocol.

use std::{path::PathBuf, sync::Arc, time::Duration};

use anyhow::{Result, ensure};
use scrubjay_core::{Principal, ProjectId, time};
use scrubjay_gateway::{Caller, Profile};
use scrubjay_runtime::Credential;

use crate::{
    connection::{self, ClientArgs, Identity},
    input,
    local_server::LocalServer,
    profiles::DefaultUser,
    topics::Roots,
};

/// Longer than any one call of a tool.
const TOKEN_LIFETIME: Duration = Duration::from_mins(5);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Offer another system's tools, such as `team`, in place of the native ones
    #[arg(long, value_name = "NAME", value_parser = Profile::named)]
    profile: Option<&'static Profile>,
    /// For the `markdown` profile, the folder that has `.neoism/memory` [default: the working folder]
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// For the `markdown` profile, the project [default: the git remote's name, or the workspace's]
    #[arg(long)]
    project: Option<ProjectId>,
    #[command(flatten)]
    default_user: DefaultUser,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let Args { profile, workspace, project, default_user, client } = args;
    let has_files = profile.is_some_and(|profile| profile.name == "markdown");
    let misplaced = "--workspace and --project are for --profile markdown";
    ensure!(has_files || (workspace.is_none() && project.is_none()), input::invalid(misplaced));
    let client = client.with_plugin_options()?;
    let identity = client.identity()?;
    let channel = match &client.server.url {
        // A server that is down fails each tool call until it is back, rather than the whole client.
        Some(url) => connection::endpoint(url)?.connect_lazy(),
        None => LocalServer::attach(client.server.data.folder()?, identity.clone()).await?,
    };
    let clients = identity.on(channel.clone());
    let roots = has_files.then(|| Roots::new(workspace, project, &client.server, clients.clone()));
    let mut caller = match identity {
        // Whoever holds the secret can sign for any user, so a profile's tools may name one.
        Identity::Local(signer) if profile.is_some() => {
            let clients_of = move |principal: Principal| {
                let token = signer.issue(&principal, Some(time::now() + TOKEN_LIFETIME));
                Ok(Identity::Given(Credential::bearer(&token)?).on(channel.clone()))
            };
            Caller::local(clients, default_user.name()?, Box::new(clients_of))
        }
        _ => Caller::with_token(clients, None),
    };
    if let Some(roots) = roots.transpose()? {
        caller = caller.in_workspace(Arc::new(roots));
    }
    Ok(scrubjay_gateway::serve_stdio(caller, profile).await?)
}
