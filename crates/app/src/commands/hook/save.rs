//! Before compaction and at the end: the conversation, as the user's private messages.

use std::{env, iter, process::Stdio, time::Duration};

use anyhow::{Context as _, Result};
use scrubjay_core::ProjectId;
use scrubjay_proto::{
    convert, reply,
    v1::{
        BatchCreateMemoriesRequest, CreateMemoryRequest, Kind, ListMemoriesRequest, Source,
        Visibility,
    },
};
use scrubjay_runtime::Clients;
use tokio::{io::AsyncWriteExt as _, process::Command, task, time::sleep};
use tonic::Code;

use super::{
    checkout::Checkout,
    deadline::Deadline,
    event::{Event, Session},
    or_noted,
    transcript::{self, Turn},
};
use crate::{connection::ClientArgs, output};

pub(super) const BACKGROUND_FLAG: &str = "background";
const CLIENT: &str = "claude-code";
const BATCH_TURNS: usize = 200;
const BATCH_BYTES: usize = 1 << 20;
/// After the end of a session no hook is left to try again, so a rate limit is waited out.
const PAUSES: [Duration; 3] =
    [Duration::from_secs(1), Duration::from_secs(10), Duration::from_secs(60)];

/// Hands the event to a process that can outlive this one, and waits for it until the deadline.
pub(super) async fn in_background(event: &Event, deadline: Deadline) -> Result<()> {
    let mut command = Command::new(env::current_exe()?);
    command.args(env::args_os().skip(1)).arg(format!("--{BACKGROUND_FLAG}"));
    // Claude Code waits for whoever holds the hook's own streams.
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    #[cfg(unix)]
    command.process_group(0);
    let mut saver = command.spawn().context("cannot start saving")?;
    let saving = async {
        let mut stdin = saver.stdin.take().context("it has no input")?;
        stdin.write_all(&serde_json::to_vec(event)?).await?;
        drop(stdin);
        Ok(saver.wait_with_output().await?.stderr)
    };
    let notes = deadline.bound("saving goes on in the background", saving).await?;
    String::from_utf8_lossy(&notes).lines().for_each(output::note);
    Ok(())
}

pub(super) async fn run(
    Session { session_id, transcript_path }: &Session,
    event: &Event,
    project: Option<ProjectId>,
    client: &ClientArgs,
) -> Result<()> {
    let path = transcript_path.clone();
    let turns = task::spawn_blocking(move || transcript::read(&path)).await?;
    let turns = turns.with_context(|| format!("cannot read {}", transcript_path.display()))?;
    if turns.is_empty() {
        return Ok(());
    }
    let (checkout, clients) = tokio::try_join!(Checkout::of(event, project), client.connect())?;
    let common = CreateMemoryRequest {
        kind: Kind::Message.into(),
        visibility: Visibility::Private.into(),
        project: checkout.project.to_string(),
        thread: format!("{CLIENT}:{session_id}"),
        source: Some(Source { client: CLIENT.into(), ..Source::default() }),
        ..CreateMemoryRequest::default()
    };
    let message = |turn: &Turn| CreateMemoryRequest {
        content: turn.text.clone(),
        speaker: turn.speaker.to_string(),
        occurred_at: turn.time.map(convert::timestamp),
        ..common.clone()
    };
    let resume = or_noted(last_saved(&clients, &common, &turns).await).unwrap_or(0);
    for batch in batches(&turns[resume..]) {
        store(&clients, batch.iter().map(message).collect()).await?;
    }
    Ok(())
}

/// The place of the newest turn that the server has. It would know the earlier ones again too, but
/// not those that their owner has erased since.
async fn last_saved(
    clients: &Clients,
    common: &CreateMemoryRequest,
    turns: &[Turn],
) -> Result<usize> {
    let request = ListMemoriesRequest {
        page_size: 1,
        kinds: vec![common.kind],
        visibility: common.visibility,
        project: common.project.clone(),
        thread: common.thread.clone(),
        ..ListMemoriesRequest::default()
    };
    let newest = reply(clients.search().list_memories(request).await)?.memories.pop();
    let Some(time) = newest.and_then(|memory| memory.occurred_at) else { return Ok(0) };
    Ok(turns.iter().position(|turn| turn.time.map(convert::timestamp) == Some(time)).unwrap_or(0))
}

fn batches(mut turns: &[Turn]) -> impl Iterator<Item = &[Turn]> {
    iter::from_fn(move || {
        let mut bytes = 0;
        let has_room = |turn: &&Turn| {
            bytes += turn.text.len();
            bytes <= BATCH_BYTES
        };
        let count = turns.iter().take(BATCH_TURNS).take_while(has_room).count();
        turns.split_off(..count.max(1))
    })
}

async fn store(clients: &Clients, memories: Vec<CreateMemoryRequest>) -> Result<()> {
    let batch = BatchCreateMemoriesRequest { memories, ..BatchCreateMemoriesRequest::default() };
    let mut pauses = PAUSES.into_iter();
    loop {
        let outcome = clients.ingest().batch_create_memories(batch.clone()).await;
        match (&outcome, pauses.next()) {
            (Err(status), Some(pause)) if status.code() == Code::ResourceExhausted => {
                sleep(pause).await;
            }
            _ => return Ok(reply(outcome).map(drop)?),
        }
    }
}
