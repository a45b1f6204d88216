//! `scrubjay insight`.

use anyhow::Result;
use scrubjay_core::{MemoryId, ProjectId};
use scrubjay_proto::{
    reply,
    v1::{
        CreateInsightsRequest, FindSharingRequest, GitContext, Hit, Kind, ListMentionsRequest,
        ListSubjectRelationsRequest, SubjectRelation, Visibility,
    },
};

use super::{fields::or_empty, pages::Paging};
use crate::{
    connection::ClientArgs,
    input,
    output::{self, Format, note_redactions},
    render,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Split a text into insights, and store them
    Add(Box<Add>),
    /// List the insights about a subject, newest first
    About {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Find the insights that share the most subjects with one
    Related {
        id: MemoryId,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// List the relations that lead from a subject
    Relations {
        #[command(flatten)]
        subject: Subject,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        client: ClientArgs,
    },
}

#[derive(clap::Args)]
struct Subject {
    /// The subject's name
    name: String,
    /// Only as a subject of this type, such as `problem` or `repo`
    #[arg(long = "type", value_name = "TYPE")]
    r#type: Option<String>,
}

#[derive(clap::Args)]
struct Add {
    /// What you learned; with `-` or nothing, standard input
    text: Vec<String>,
    /// A field of work; repeat for several
    #[arg(long = "domain", short, value_name = "DOMAIN", value_delimiter = ',')]
    domains: Vec<String>,
    /// The project they belong to
    #[arg(long, short)]
    project: Option<ProjectId>,
    /// Let everyone in your tenant read them
    #[arg(long)]
    shared: bool,
    /// The repository
    #[arg(long)]
    repo: Option<String>,
    /// The pull request
    #[arg(long)]
    pr: Option<String>,
    /// Who made the change
    #[arg(long)]
    author: Option<String>,
    /// The task or ticket
    #[arg(long)]
    task: Option<String>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    client: ClientArgs,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    match args.command {
        Command::Add(args) => add(*args).await,
        Command::About { subject, paging, client } => {
            let (mut graph, kinds) = (client.connect().await?.graph(), vec![Kind::Insight.into()]);
            let request = ListMentionsRequest {
                name: subject.name,
                r#type: or_empty(subject.r#type),
                kinds,
                ..Default::default()
            };
            let fetch = async |page_size, page_token| {
                let request = ListMentionsRequest { page_size, page_token, ..request.clone() };
                graph.list_mentions(request).await
            };
            paging.print(fetch, |page| render::openings(&page.memories, "No insights.")).await
        }
        Command::Related { id, format, client } => {
            let request = FindSharingRequest { id: id.to_string(), limit: 0 };
            let found = reply(client.connect().await?.graph().find_sharing(request).await)?;
            let entry = |hit: &Hit| {
                Some(render::entry(
                    hit.memory.as_ref()?,
                    &format!("{} in common", hit.score),
                    render::OPENING_CHARS,
                ))
            };
            format.print(&found, |found| {
                render::entries(found.hits.iter().filter_map(entry), "No insights.")
            })
        }
        Command::Relations { subject, format, client } => {
            let request = ListSubjectRelationsRequest {
                name: subject.name,
                r#type: or_empty(subject.r#type),
                ..Default::default()
            };
            let found =
                reply(client.connect().await?.graph().list_subject_relations(request).await)?;
            format.print(&found, |found| render::lines(&found.relations, relation, "No relations."))
        }
    }
}

async fn add(args: Add) -> Result<()> {
    let clients = args.client.connect().await?;
    let project = or_empty(args.project);
    let [repo, pr, author, task] = [args.repo, args.pr, args.author, args.task].map(or_empty);
    let request = CreateInsightsRequest {
        text: input::content(&args.text)?,
        domains: args.domains,
        git: Some(GitContext { repo, pr, author, project: project.clone(), task }),
        source: None,
        visibility: if args.shared { Visibility::Shared } else { Visibility::Private }.into(),
        project,
    };
    let stored = reply(clients.ingest().create_insights(request).await)?;
    note_redactions(&stored.redactions);
    if !stored.fallback_reason.is_empty() {
        output::note(format_args!("note: split by rule, since {}", stored.fallback_reason));
    }
    args.format
        .print(&stored, |stored| render::openings(&stored.insights, "The text holds no insight."))
}

fn relation(
    SubjectRelation { from_name, from_type, relation, to_name, to_type }: &SubjectRelation,
) -> String {
    format!("{from_name} ({from_type})  {relation}  {to_name} ({to_type})")
}
