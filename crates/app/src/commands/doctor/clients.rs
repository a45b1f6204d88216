//! Which MCP clients are connected, and whether their entries can still work.

use std::{env, iter, path::Path};

use clap::ValueEnum as _;
use itertools::Itertools as _;

use super::{Finding, token};
use crate::{
    mcp_client::{McpClient, Route, Settings},
    permissions,
};

#[derive(Default)]
pub(super) struct Survey {
    pub(super) findings: Vec<Finding>,
    /// Some client would start a local server if none ran.
    pub(super) starts_a_server: bool,
}

impl Survey {
    pub(super) fn take() -> Self {
        let mut survey = Self::default();
        for &client in McpClient::value_variants() {
            let Ok(file) = client.settings_file() else { continue };
            match Settings::open(client, &file).and_then(|settings| settings.route()) {
                Ok(None) => {}
                Ok(Some(route)) => {
                    survey.starts_a_server |= starts_a_server(&route);
                    survey.findings.push(examine(client, &file, &route));
                }
                Err(error) => {
                    let advice = format!("mend the file, then run `scrubjay connect {client}`");
                    survey.findings.push(Finding::warning(client, error, advice));
                }
            }
        }
        if survey.findings.is_empty() {
            let detail = "no MCP client has Scrubjay in its user's settings";
            let advice = "run `scrubjay connect CLIENT`";
            survey.findings.push(Finding::warning("clients", detail, advice));
        }
        survey
    }
}

fn starts_a_server(route: &Route) -> bool {
    let names_a_url = |argument: &String| argument.starts_with("--url");
    matches!(route, Route::Stdio { arguments, .. } if !arguments.iter().any(names_a_url))
}

fn examine(client: McpClient, file: &Path, route: &Route) -> Finding {
    let again = format!("run `scrubjay connect {client}` again");
    let detail = match route {
        Route::Stdio { program, .. } if !can_run(program) => {
            return Finding::failure(client, format!("its command {program} is missing"), again);
        }
        Route::Stdio { program, arguments, .. } => {
            // An entry that was written by hand may have a token among its arguments.
            let shown = arguments.iter().take_while(|argument| !argument.starts_with("--token"));
            format!("runs {}", iter::once(program).chain(shown).join(" "))
        }
        Route::Http { url, .. } => format!("calls {url}"),
    };
    let Some(token) = route.token().filter(|token| !names_a_variable(token)) else {
        return Finding::ok(client, detail);
    };
    if permissions::is_exposed(file) {
        let detail = format!("{} holds a token, and is open to other users", file.display());
        return Finding::failure(client, detail, format!("run `chmod 600 {file:?}`"));
    }
    token::until_expiry(&client.to_string(), &detail, token, &format!("{again}, with a new token"))
}

fn can_run(program: &str) -> bool {
    let exists = |path: &Path| {
        path.is_file() || path.with_added_extension(env::consts::EXE_EXTENSION).is_file()
    };
    // Joining an absolute path gives that path.
    let search_path = env::var_os("PATH").unwrap_or_default();
    names_a_variable(program)
        || env::split_paths(&search_path).any(|folder| exists(&folder.join(program)))
}

/// Only the client knows what it would put in its place.
fn names_a_variable(text: &str) -> bool {
    text.starts_with('$')
}
