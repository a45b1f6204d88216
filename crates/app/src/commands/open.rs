//! `scrubjay open`.

use std::time::Duration;

use anyhow::Result;
use scrubjay_core::{Principal, TokenId, time, token::Signer};
use url::Url;

use crate::{connection::ClientArgs, output};

const LINK_LIFETIME: Duration = Duration::from_mins(5);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only print the link
    #[arg(long)]
    print: bool,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(Args { print, client }: Args) -> Result<()> {
    let mut url = client.server.locate().await?;
    client.server.dial(&url).await?;
    // A given token is not put in a link, where it would stay in the browser's history.
    if client.token()?.is_none() && client.server.is_local() {
        let signer = Signer::new(&client.server.data.secret()?)?;
        url = sign_in_link(url, &signer, Principal::local(), LINK_LIFETIME);
        output::note("This link signs you in once, within five minutes.");
    } else {
        output::note("Sign in there with your token.");
    }
    output::text(&url)?;
    if !print && let Err(error) = open::that_detached(url.as_str()) {
        output::note(format_args!("warning: no browser opened: {error}"));
    }
    Ok(())
}

/// The token is in the fragment, which a browser sends to no server or proxy.
pub(super) fn sign_in_link(
    mut url: Url,
    signer: &Signer,
    user: Principal,
    lifetime: Duration,
) -> Url {
    let link = Principal { token: Some(TokenId::for_link()), ..user };
    let token = signer.issue(&link, Some(time::now() + lifetime));
    url.set_fragment(Some(&format!("link={token}&role={}", link.role)));
    url
}
