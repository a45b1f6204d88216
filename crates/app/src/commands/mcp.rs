//! `scrubjay mcp`. Standard output belongs to the protocol.

use std::time::Duration;

use anyhow::Result;
use scrubjay_core::{Principal, time};
use scrubjay_gateway::{Caller, Profile};
use scrubjay_runtime::Credential;

use crate::{
    connection::{self, ClientArgs, Identity},
    local_server::LocalServer,
    profiles::DefaultUser,
};

/// Longer than any one call of a tool.
const TOKEN_LIFETIME: Duration = Duration::from_mins(5);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Offer another system's tools, such as `team`, in place of the native ones
    #[arg(long, value_name = "NAME", value_parser = Profile::named)]
    profile: Option<&'static Profile>,
    #[command(flatten)]
    default_user: DefaultUser,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(Args { profile, default_user, client }: Args) -> Result<()> {
    let identity = client.identity()?;
    let channel = match &client.server.url {
        // A server that is down fails each tool call until it is back, rather than the whole client.
        Some(url) => connection::endpoint(url)?.connect_lazy(),
        None => LocalServer::attach(client.server.data.folder()?, identity.clone()).await?,
    };
    let clients = identity.on(channel.clone());
    let caller = match identity {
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
    Ok(scrubjay_gateway::serve_stdio(caller, profile).await?)
}
