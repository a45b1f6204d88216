//! The server, and what it says of the caller.

use std::time::Duration;

use anyhow::Result;
use scrubjay_core::{Error, ErrorKind};
use scrubjay_proto::{
    reply,
    v1::{EmbedderState, GetStatusRequest, GetStatusResponse},
};
use scrubjay_runtime::Credential;
use tokio::time::timeout;
use tonic::transport::Channel;

use super::{Finding, token};
use crate::{
    commands::status::recall_mode,
    connection::{ClientArgs, Identity},
    render,
    secrets::configured_secret,
};

const SERVER: &str = "server";
const TOKEN: &str = "token";
const NEW_TOKEN: &str =
    "have whoever runs the server issue one with `scrubjay token issue`, and set SCRUBJAY_TOKEN";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const PATIENCE: Duration = Duration::from_secs(15);
/// Past this, recall may miss what is still unindexed.
const LONG_BACKLOG: i32 = 1_000;

pub(super) async fn examine(client: &ClientArgs, starts_on_demand: bool) -> Vec<Finding> {
    let (origin, channel) = match reach(client).await {
        Ok(reached) => reached,
        Err(error) => return vec![out_of_reach(client, &error, starts_on_demand)],
    };
    match ask(client, channel).await {
        Ok(status) => vec![
            version(&origin, &status),
            caller(client, &status),
            embedder(&status),
            backlog(&status),
            failed_work(&status),
            backup(&status),
        ],
        Err(error) if is_about_the_token(&error) => vec![
            Finding::ok(SERVER, format!("{origin} is listening")),
            Finding::failure(TOKEN, error, NEW_TOKEN),
        ],
        Err(error) => {
            let advice = "check that this is Scrubjay's address, then read the server's log";
            vec![Finding::failure(SERVER, format!("{origin} gave no status: {error:#}"), advice)]
        }
    }
}

async fn reach(client: &ClientArgs) -> Result<(String, Channel)> {
    let url = client.server.locate().await?;
    let channel = in_time(client.server.dial(&url)).await?;
    Ok((url.origin().ascii_serialization(), channel))
}

async fn ask(client: &ClientArgs, channel: Channel) -> Result<GetStatusResponse> {
    let mut search = identity(client)?.on(channel).search();
    in_time(async { Ok(reply(search.get_status(GetStatusRequest {}).await)?) }).await
}

async fn in_time<Reply>(call: impl Future<Output = Result<Reply>>) -> Result<Reply> {
    let late = |_| Error::unavailable(format!("no answer in {} seconds", PATIENCE.as_secs()));
    timeout(PATIENCE, call).await.map_err(late)?
}

/// As whom the other commands would call, short of making a secret to sign with.
fn identity(client: &ClientArgs) -> Result<Identity> {
    let has_means = client.token()?.is_some()
        || configured_secret()?.is_some()
        || client.server.data.folder()?.secret_file().exists();
    if has_means { client.identity() } else { Ok(Identity::Given(Credential::None)) }
}

fn is_about_the_token(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Error>().is_some_and(|error| {
        matches!(error.kind, ErrorKind::Unauthenticated | ErrorKind::InvalidArgument)
    })
}

fn out_of_reach(client: &ClientArgs, error: &anyhow::Error, starts_on_demand: bool) -> Finding {
    let server = &client.server;
    if server.url.is_some() {
        Finding::failure(SERVER, error, "check --url or SCRUBJAY_URL, and that the server is up")
    } else if server.data.folder().is_ok_and(|folder| folder.is_locked()) {
        Finding::failure(SERVER, error, "read the server's log, and restart it")
    } else if starts_on_demand {
        let advice = "open a connected client, which starts one, and check again";
        Finding::warning(SERVER, "none is running, so it was not checked", advice)
    } else {
        let advice = "run `scrubjay serve`, or connect a client, which starts one";
        Finding::failure(SERVER, "none is running", advice)
    }
}

fn version(origin: &str, status: &GetStatusResponse) -> Finding {
    let detail = format!("{origin}, version {}", status.version);
    if status.version == VERSION {
        return Finding::ok(SERVER, detail);
    }
    let advice = "upgrade the older of the two, and restart the server if that is the one";
    Finding::warning(SERVER, format!("{detail}, and this program is {VERSION}"), advice)
}

fn caller(client: &ClientArgs, status: &GetStatusResponse) -> Finding {
    let detail = format!("accepted as {} in tenant {}", status.user, status.tenant);
    match client.token() {
        Ok(Some(token)) => token::until_expiry(TOKEN, &detail, token, NEW_TOKEN),
        _ => Finding::ok(TOKEN, detail),
    }
}

fn embedder(status: &GetStatusResponse) -> Finding {
    let embedder = status.embedder.clone().unwrap_or_default();
    let detail = format!("recall works {}", recall_mode(&embedder));
    if matches!(embedder.state(), EmbedderState::Ready | EmbedderState::Off) {
        return Finding::ok("embedder", detail);
    }
    let advice = "wait for the first download, or check the server's SCRUBJAY_EMBEDDER";
    Finding::warning("embedder", detail, advice)
}

fn backlog(status: &GetStatusResponse) -> Finding {
    let detail = format!("{} pending", status.pending);
    if status.pending <= LONG_BACKLOG {
        return Finding::ok("backlog", detail);
    }
    let advice = "this is usual after an import; if it does not fall, read the server's log";
    Finding::warning("backlog", detail, advice)
}

fn failed_work(status: &GetStatusResponse) -> Finding {
    let Some(work) = status.failures.first() else { return Finding::ok("work", "none has failed") };
    let detail = format!("{} failed, such as `{}`: {}", status.failed, work.step, work.reason);
    Finding::failure("work", detail, "mend the cause, then run `scrubjay status --retry`")
}

fn backup(status: &GetStatusResponse) -> Finding {
    let advice = "run `scrubjay backup create` where the server runs";
    match render::day(status.last_backup_at) {
        None => Finding::warning("backup", "there is none", advice),
        Some(day) if status.backup_is_stale => {
            let detail = format!("the newest, of {day}, is over seven days old");
            Finding::warning("backup", detail, advice)
        }
        Some(day) => Finding::ok("backup", format!("the newest is of {day}")),
    }
}
