//! `scrubjay connect`: registers Scrubjay in an MCP client's settings.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result, ensure};
use scrubjay_runtime::Credential;

use crate::{
    connection::ClientArgs,
    input,
    mcp_client::{McpClient, Route, Settings},
    output,
    secrets::configured_secret,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The program to connect
    #[arg(value_name = "CLIENT", ignore_case = true)]
    mcp_client: McpClient,
    /// Print the entry, and change nothing
    #[arg(long)]
    print: bool,
    /// Take the entry out
    #[arg(long, conflicts_with = "print")]
    remove: bool,
    /// The file to edit, such as a project's [default: the client's, for all your projects]
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) fn run(Args { mcp_client, print, remove, file, client }: Args) -> Result<()> {
    let file = file.map_or_else(|| mcp_client.settings_file(), Ok)?;
    let (title, place) = (mcp_client.title(), file.display());
    if remove {
        return output::text(match Settings::open(mcp_client, &file)?.disconnect()? {
            true => format!("Disconnected {title} in {place}."),
            false => format!("{title} is not connected in {place}."),
        });
    }
    let route = route(mcp_client, &client)?;
    if let Some(caveat) = caveat(&route, &client)? {
        output::note(format_args!("warning: {caveat}"));
    }
    if print {
        output::note(format_args!("For {place}:"));
        return output::text(Settings::sample(mcp_client, &route)?.trim_end());
    }
    output::text(match Settings::open(mcp_client, &file)?.connect(&route)? {
        true => format!("Connected {title} in {place}. Restart it to load the tools."),
        false => format!("{title} is already connected in {place}."),
    })
}

fn route(mcp_client: McpClient, client: &ClientArgs) -> Result<Route> {
    let (server, token) = (&client.server, client.token()?.map(str::to_owned));
    // A token that cannot be sent would otherwise fail later, out of sight.
    token.as_deref().map(Credential::bearer).transpose()?;
    // Only `scrubjay mcp` can sign the local user's tokens.
    let signs_itself = token.is_none() && server.is_local();
    let mut arguments = vec!["mcp".to_owned()];
    if let Some(url) = &server.url {
        if mcp_client.speaks_http() && !signs_itself {
            return Ok(Route::Http { url: url.join("mcp")?.into(), token });
        }
        let advice = format!("{} needs a token for that server: pass --token", mcp_client.title());
        ensure!(signs_itself || token.is_some(), input::invalid(advice));
        arguments.extend(["--url".to_owned(), url.origin().ascii_serialization()]);
    }
    // A client does not pass on the variables that chose the folder, so even the default is named.
    if server.url.is_none() || signs_itself {
        arguments.extend(["--data".to_owned(), text(server.data.folder()?.path())?]);
    }
    let program = text(&env::current_exe().context("cannot find this program's own file")?)?;
    Ok(Route::Stdio { program, arguments, token })
}

fn caveat(route: &Route, client: &ClientArgs) -> Result<Option<&'static str>> {
    let is_plain = client.server.url.as_ref().is_some_and(|url| url.scheme() == "http");
    Ok(match route {
        Route::Http { token: None, .. } => {
            Some("with no --token, the client must sign in at the server's identity provider")
        }
        Route::Stdio { token: None, .. } if configured_secret()?.is_some() => {
            Some("the client may not see SCRUBJAY_SECRET: if your server uses it, pass --token")
        }
        _ if is_plain && !client.server.is_local() => {
            Some("over http, the token and the memories cross the network unencrypted")
        }
        _ => None,
    })
}

fn text(path: &Path) -> Result<String> {
    let unwritable = || input::invalid(format!("the path {} is not UTF-8", path.display()));
    path.to_str().map(str::to_owned).ok_or_else(unwritable)
}
