//! `scrubjay dream`.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::{Kind, ProjectId};
use scrubjay_proto::{
    convert::Enumeration as _,
    reply,
    v1::{Dream, ListMemoriesRequest, Memory, StartDreamRequest},
};

use super::fields::positive;
use crate::{
    connection::ClientArgs,
    output::{self, Format},
    render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this project [default: each in turn]
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Merge topics, and write no reflections
    #[arg(long, conflicts_with = "list")]
    only_merge: bool,
    /// Change nothing, and show the newest reflections
    #[arg(long)]
    list: bool,
    /// How many to list, up to 1,000
    #[arg(long, short = 'n', default_value_t = 20, value_parser = positive(), requires = "list")]
    limit: i32,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    let Args { project, only_merge, list, limit, format, client } = args;
    let (clients, project) = (client.connect().await?, project.map(|id| id.to_string()));
    if list {
        let request = ListMemoriesRequest {
            kinds: vec![Kind::Reflection.to_wire()],
            project: project.unwrap_or_default(),
            page_size: limit,
            ..ListMemoriesRequest::default()
        };
        let page = reply(clients.search().list_memories(request).await)?;
        return format.print(&page, |page| {
            render::entries(page.memories.iter().map(reflection), "No reflections.")
        });
    }
    let dream =
        reply(clients.dreams().start_dream(StartDreamRequest { project, only_merge }).await)?;
    if !dream.fallback_reason.is_empty() {
        output::note(format_args!("The model failed: {}", dream.fallback_reason));
    }
    format.print(&dream, |dream| {
        dream.reflections.iter().map(reflection).chain([summary(dream)]).join("\n\n")
    })
}

fn reflection(memory: &Memory) -> String {
    let category = memory.metadata.get("category").map_or("", String::as_str);
    let suggestion = memory.details.iter().map(|details| &details.suggestion);
    let suggestion = suggestion
        .filter(|it| !it.is_empty())
        .map(|it| format!("    Suggestion: {}", it.lines().join(" ")));
    let sources = memory.source.iter().flat_map(|source| &source.derived_from);
    let sources = sources.map(|id| format!("    Source: {id}"));
    [render::entry(memory, category, render::WHOLE)]
        .into_iter()
        .chain(suggestion)
        .chain(sources)
        .join("\n")
}

fn summary(dream: &Dream) -> String {
    let (considered, merged) = (render::memory_count(dream.considered), dream.merged_topics);
    format!(
        "Looked at {considered}. Topics merged: {merged}. Reflections: {}.",
        dream.reflections.len()
    )
}
