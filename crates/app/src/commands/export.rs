//! `scrubjay export`: what one user owns, as JSON Lines, through the public API.

use std::{
    io::Write as _,
    path::{self, Path, PathBuf},
};

use anyhow::{Context as _, Result};
use futures::{StreamExt as _, TryStreamExt as _, stream};
use scrubjay_core::{Error, ErrorKind, time};
use scrubjay_proto::{
    json::to_value,
    reply,
    v1::{
        GetLifecycleRequest, GetStatusRequest, ListLinksRequest, ListMemoriesRequest,
        ListMemoryVersionsRequest, Memory, State,
    },
};
use scrubjay_runtime::Clients;
use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;

use super::pages;
use crate::{connection::ClientArgs, output};

const PAGE_SIZE: i32 = 500;
const CALLS_AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write to this file, which only you can read, once all has arrived [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let clients = args.client.connect().await?;
    let Some(path) = args.out else {
        return export(&clients, |line| output::json(&line)).await.map(drop);
    };
    let cannot_write = || format!("cannot write {}", path.display());
    let folder = path::absolute(&path)?.parent().map(Path::to_owned).unwrap_or_default();
    let mut file = NamedTempFile::new_in(folder).with_context(cannot_write)?;
    let count =
        export(&clients, |line| writeln!(file, "{line}").with_context(cannot_write)).await?;
    file.as_file().sync_all().with_context(cannot_write)?;
    file.persist(&path).with_context(cannot_write)?;
    output::note(format_args!("Memories exported: {count}"));
    Ok(())
}

/// Returns how many memories it wrote.
async fn export(clients: &Clients, mut write: impl FnMut(String) -> Result<()>) -> Result<usize> {
    let caller = reply(clients.search().get_status(GetStatusRequest {}).await)?;
    let header = json!({
        "scrubjay_export": 1,
        "exported_at": time::now(),
        "tenant": caller.tenant,
        "user": caller.user,
        "release": caller.version,
    });
    write(header.to_string())?;

    let states = [State::Active, State::Archived, State::Superseded].map(i32::from).to_vec();
    let mut request = ListMemoriesRequest { page_size: PAGE_SIZE, states, ..Default::default() };
    let mut count = 0;
    loop {
        let page = reply(clients.search().list_memories(request.clone()).await)?;
        let owned = page.memories.into_iter().filter(|memory| memory.owner == caller.user);
        let mut lines =
            stream::iter(owned).map(|memory| line(clients, memory)).buffered(CALLS_AT_ONCE);
        while let Some(line) = lines.try_next().await? {
            if let Some(line) = line {
                write(line.to_string())?;
                count += 1;
            }
        }
        if page.next_page_token.is_empty() {
            break;
        }
        request.page_token = page.next_page_token;
    }
    write(json!({"lifecycle": changed_settings(clients).await?}).to_string())?;
    Ok(count)
}

/// Nothing for a memory that has been erased since it was listed.
async fn line(clients: &Clients, memory: Memory) -> Result<Option<Value>> {
    let is_gone = |error: &Error| error.kind == ErrorKind::NotFound;
    match tokio::try_join!(earlier_versions(clients, &memory), outgoing_links(clients, &memory)) {
        Ok((versions, links)) => {
            Ok(Some(json!({"memory": to_value(&memory), "versions": versions, "links": links})))
        }
        Err(error) if error.downcast_ref().is_some_and(is_gone) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Oldest first.
async fn earlier_versions(clients: &Clients, memory: &Memory) -> Result<Vec<Value>> {
    if memory.version <= 1 {
        return Ok(Vec::new());
    }
    let all = pages::all(async |page_token| {
        let request =
            ListMemoryVersionsRequest { id: memory.id.clone(), page_size: PAGE_SIZE, page_token };
        clients.search().list_memory_versions(request).await
    });
    let versions = all.await?.versions;
    Ok(versions.iter().rev().filter(|each| each.version < memory.version).map(to_value).collect())
}

async fn outgoing_links(clients: &Clients, memory: &Memory) -> Result<Vec<Value>> {
    let all = pages::all(async |page_token| {
        let request = ListLinksRequest { id: memory.id.clone(), page_size: PAGE_SIZE, page_token };
        clients.graph().list_links(request).await
    });
    let links = all.await?.links.into_iter().filter_map(|linked| linked.link);
    Ok(links.filter(|link| link.source_id == memory.id).map(|link| to_value(&link)).collect())
}

async fn changed_settings(clients: &Clients) -> Result<Map<String, Value>> {
    let lifecycle = reply(clients.ingest().get_lifecycle(GetLifecycleRequest {}).await)?;
    let changed = lifecycle.settings.into_iter().filter(|(key, _)| lifecycle.changed.contains(key));
    changed.map(|(key, json)| Ok((key, serde_json::from_str(&json)?))).collect()
}
