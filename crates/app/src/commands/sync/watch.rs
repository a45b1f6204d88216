//! `scrubjay sync --watch`.

use std::{path::Path, sync::Arc, time::Duration};

use anyhow::Result;
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use scrubjay_core::{Error, ErrorKind};
use scrubjay_runtime::Clients;
use scrubjay_sync::{Change, Deletions, Report};
use tokio::{
    sync::Notify,
    time::{Instant, timeout},
};

use super::{WITHHELD, advise, tell};
use crate::{
    connection::ClientArgs,
    output::{self, Format},
    topics::{self, News, Tie},
};

/// How often the server is asked, at most. It also finds what the system's notices miss.
const POLL: Duration = Duration::from_secs(2);
/// A large folder is polled less often, so that syncs take a small share of the time.
const REST_PER_SYNC: u32 = 10;
/// Editors and git change files in several steps, which should be over before we look.
const QUIET: Duration = Duration::from_millis(250);

pub(super) async fn run(tie: &Tie, client: &ClientArgs, format: Format) -> Result<()> {
    // What no waiting can cure is refused at once.
    client.identity()?;
    tie.place.open()?;
    let (path, side) = (tie.place.path(), topics::side(tie.project.as_ref()));
    output::note(format_args!("Keeping {} and {side} in step. Ctrl-C stops.", path.display()));
    let changed = Arc::new(Notify::new());
    let (mut connection, mut news, mut trouble, mut watcher) = (None, News::default(), None, None);
    loop {
        watcher = watcher.or_else(|| watch(&path, Arc::clone(&changed)).ok());
        let began = Instant::now();
        let rest = match sync(tie, client, &mut connection).await {
            Ok(report) => {
                if trouble.take().is_some() {
                    output::note("Syncing again.");
                }
                let events = news.of(report);
                events.iter().try_for_each(|event| tell(event, format))?;
                if events.iter().any(|event| event.change == Change::Withheld) {
                    output::note(WITHHELD);
                }
                began.elapsed() * REST_PER_SYNC
            }
            Err(error) if is_refusal(&error) => return Err(error),
            Err(error) => {
                let cause = format!("{:#}", advise(error));
                if trouble.as_ref() != Some(&cause) {
                    output::note(format_args!("waiting: {cause}"));
                }
                // A folder that comes back is another one to the system.
                (trouble, watcher) = (Some(cause), None);
                POLL
            }
        };
        if timeout(rest.clamp(POLL, POLL * 15), changed.notified()).await.is_ok() {
            let quiet = async { while timeout(QUIET, changed.notified()).await.is_ok() {} };
            // A file that never rests must not hold back the others.
            let _ = timeout(POLL, quiet).await;
        }
    }
}

/// A connection is kept only while it works, since a local server may come back on another port.
async fn sync(tie: &Tie, client: &ClientArgs, connection: &mut Option<Clients>) -> Result<Report> {
    let clients = match connection.take() {
        Some(clients) => clients,
        None => client.connect().await?,
    };
    let report = tie.sync(&clients, Deletions::Guarded, false).await?;
    *connection = Some(clients);
    Ok(report)
}

fn is_refusal(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<Error>().map(|error| error.kind);
    matches!(kind, Some(ErrorKind::Unauthenticated | ErrorKind::PermissionDenied))
}

fn watch(folder: &Path, changed: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // A sync reads every file, which must not set off the next.
        if event.is_ok_and(|event| !event.kind.is_access()) {
            changed.notify_one();
        }
    })?;
    watcher.watch(folder, RecursiveMode::NonRecursive)?;
    Ok(watcher)
}
