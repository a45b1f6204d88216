//! `scrubjay remember`.

use std::io::{self, IsTerminal as _};

use anyhow::Result;
use prost_types::Timestamp;
use scrubjay_core::{Kind, MemoryId, ProjectId, lifecycle::MemoryType};
use scrubjay_proto::{
    reply,
    v1::{CreateMemoryRequest, Facets, Review, ReviewMemoryRequest, Source, Visibility},
};

use super::{
    citation::Citation,
    fields::{choice, or_empty, timestamp},
};
use crate::{
    connection::ClientArgs,
    input,
    output::{self, Format, note_redactions},
    render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to remember; with `-` or nothing, standard input
    text: Vec<String>,
    /// Let everyone in your tenant read it
    #[arg(long)]
    shared: bool,
    /// The project it belongs to
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// What sort of record it is
    #[arg(long, short, default_value = "fact", value_parser = choice::<Kind>())]
    kind: i32,
    /// A short name, searched along with the text
    #[arg(long)]
    title: Option<String>,
    /// A label to filter by; repeat for several
    #[arg(long = "tag", short, value_name = "TAG")]
    tags: Vec<String>,
    /// A value of your own, stored but not searched; repeat for several
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    metadata: Vec<(String, String)>,
    /// Who said it
    #[arg(long)]
    speaker: Option<String>,
    /// The conversation or document it is part of
    #[arg(long)]
    thread: Option<String>,
    /// When it was said or happened, such as 2026-05-01T16:00Z [default: now]
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    occurred_at: Option<Timestamp>,
    /// When it began to hold
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    valid_from: Option<Timestamp>,
    /// When it stops holding
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    valid_to: Option<Timestamp>,
    /// When to purge it
    #[arg(long, value_name = "TIME", value_parser = timestamp)]
    expires_at: Option<Timestamp>,
    /// Put it at the head of the brief
    #[arg(long)]
    pinned: bool,
    /// Let disuse weaken it, until it is archived
    #[arg(long)]
    fades: bool,
    /// working, episodic, semantic or procedural [default: by its wording]
    #[arg(long = "type", value_name = "TYPE")]
    memory_type: Option<MemoryType>,
    /// How much it matters, from 0 to 1
    #[arg(long)]
    importance: Option<f64>,
    /// How sure you are, from 0 to 1
    #[arg(long)]
    confidence: Option<f64>,
    /// The address of the original
    #[arg(long, value_name = "URI")]
    source: Option<String>,
    /// A memory that this one supersedes; repeat for several
    #[arg(long, value_name = "ID")]
    replaces: Vec<MemoryId>,
    /// Makes a retry safe: the same id returns the first result
    #[arg(long, value_name = "TEXT")]
    request_id: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    citation: Citation,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let cited = args.citation.read()?;
    // Connecting first spares the user from typing a memory that has nowhere to go.
    let clients = args.client.connect().await?;
    let visibility = if args.shared { Visibility::Shared } else { Visibility::Private };
    let request = CreateMemoryRequest {
        content: input::content(&args.text)?,
        visibility: visibility.into(),
        project: or_empty(args.project),
        kind: args.kind,
        title: or_empty(args.title),
        tags: args.tags,
        metadata: args.metadata.into_iter().collect(),
        speaker: or_empty(args.speaker),
        thread: or_empty(args.thread),
        occurred_at: args.occurred_at,
        valid_from: args.valid_from,
        valid_to: args.valid_to,
        expires_at: args.expires_at,
        pinned: args.pinned,
        fades: args.fades,
        facets: Some(Facets { memory_type: or_empty(args.memory_type), ..Facets::default() }),
        importance: args.importance,
        confidence: args.confidence,
        source: Some(Source {
            client: "cli".into(),
            uri: or_empty(args.source),
            ..cited.unwrap_or_default()
        }),
        replaces: args.replaces.iter().map(MemoryId::to_string).collect(),
        request_id: or_empty(args.request_id),
        ..CreateMemoryRequest::default()
    };
    let memory = reply(clients.ingest().create_memory(request).await)?;
    note_redactions(&memory.redactions);
    args.format.print(&memory, |memory| memory.id.clone())?;
    // A script wants the id alone, and no wait. The write has succeeded in any case.
    if !args.format.json
        && io::stderr().is_terminal()
        && let Ok(review) =
            reply(clients.graph().review_memory(ReviewMemoryRequest { id: memory.id }).await)
    {
        report(review);
    }
    Ok(())
}

fn report(Review { replaced, replaced_by, near_duplicates, conflicts, .. }: Review) {
    for (heading, memories) in [
        ("It supersedes", replaced),
        ("It is superseded by", Vec::from_iter(replaced_by)),
        ("It may contradict", conflicts),
        ("Near-duplicates", near_duplicates),
    ] {
        if !memories.is_empty() {
            output::note(format_args!("\n{heading}:\n{}", render::openings(&memories, "")));
        }
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}
