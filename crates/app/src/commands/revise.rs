//! `scrubjay revise`.

use anyhow::Result;
use scrubjay_core::{CommitmentStatus, MemoryId, Visibility, lifecycle::MemoryType};
use scrubjay_proto::{
    reply,
    v1::{GetMemoryRequest, Source, State, UpdateMemoryRequest},
};

use super::{citation::Citation, fields::choice};
use crate::{
    connection::ClientArgs,
    output::{Format, note_redactions},
    render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memories to change
    #[arg(value_name = "ID", required = true)]
    ids: Vec<MemoryId>,
    #[command(flatten)]
    edit: Edit,
    #[command(flatten)]
    citation: Citation,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

#[derive(clap::Args)]
#[group(required = true, args = ["commit", "paths"])]
struct Edit {
    /// New text
    #[arg(long)]
    content: Option<String>,
    /// A new title
    #[arg(long)]
    title: Option<String>,
    /// The full new list of tags; repeat for several, or give "" for none
    #[arg(long = "tag", short, value_name = "TAG")]
    tags: Vec<String>,
    /// A new memory type, which starts its stability afresh
    #[arg(long = "type", value_name = "TYPE")]
    memory_type: Option<MemoryType>,
    /// How much it matters, from 0 to 1
    #[arg(long)]
    importance: Option<f64>,
    /// Share it or make it private
    #[arg(long, value_parser = choice::<Visibility>())]
    visibility: Option<i32>,
    /// Pin it, or with `--pinned=false` unpin it
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pinned: Option<bool>,
    /// Let it fade, or with `--fades=false` stop that
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    fades: Option<bool>,
    /// Close or reopen a commitment
    #[arg(long, value_parser = choice::<CommitmentStatus>())]
    status: Option<i32>,
    /// Make it active again, after it was archived or superseded
    #[arg(long)]
    restore: bool,
}

pub(crate) async fn run(Args { ids, edit, citation, format, client }: Args) -> Result<()> {
    let request = UpdateMemoryRequest {
        content: edit.content,
        title: edit.title,
        tags: edit.tags,
        memory_type: edit.memory_type.map(|memory_type| memory_type.to_string()),
        importance: edit.importance,
        visibility: edit.visibility.unwrap_or_default(),
        pinned: edit.pinned,
        fades: edit.fades,
        status: edit.status.unwrap_or_default(),
        state: if edit.restore { State::Active } else { State::Unspecified }.into(),
        ..UpdateMemoryRequest::default()
    };
    let (cited, clients) = (citation.read()?, client.connect().await?);
    for id in ids {
        let mut request = UpdateMemoryRequest { id: id.to_string(), ..request.clone() };
        // An edit replaces the whole source, so the rest of that has to be read first.
        if let Some(cited) = &cited {
            let old = GetMemoryRequest { id: id.to_string() };
            let old = reply(clients.search().get_memory(old).await)?;
            request.expected_version = Some(old.version);
            request.source = Some(citing(old.source.unwrap_or_default(), cited.clone()));
        }
        let memory = reply(clients.ingest().update_memory(request).await)?;
        note_redactions(&memory.redactions);
        format.print(&memory, |memory| {
            render::entry(memory, &format!("version {}", memory.version), render::OPENING_CHARS)
        })?;
    }
    Ok(())
}

/// A commit alone confirms the memory there, for the paths that it has.
fn citing(old: Source, Source { commit, paths, .. }: Source) -> Source {
    Source { commit, paths: if paths.is_empty() { old.paths } else { paths }, ..old }
}
