//! `scrubjay kb`.

mod progress;
mod upload;

use std::path::PathBuf;

use anyhow::Result;
use scrubjay_core::{ProjectId, Visibility};
use scrubjay_proto::{
    reply,
    v1::{
        CreateKnowledgeBaseRequest, DeleteKnowledgeBaseRequest, GetKnowledgeBaseRequest, Job,
        KnowledgeBase, LearnRequest, ListKnowledgeBasesRequest, RefreshKnowledgeBaseRequest,
        SourceType,
    },
};
use scrubjay_runtime::Clients;

use self::upload::Upload;
use super::{
    fields::{choice, or_empty, positive},
    pages::{Paging, pages},
};
use crate::{
    connection::ClientArgs,
    output::{Format, note_redactions},
    render,
};

pages!(ListKnowledgeBasesResponse.knowledge_bases);

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Make a knowledge base, and fill it if a source is given
    New {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        source: Source,
        /// What it is about
        #[arg(long)]
        description: Option<String>,
        /// Who sees it [default: private]
        #[arg(long, value_parser = choice::<Visibility>())]
        visibility: Option<i32>,
        /// The project of its chunks
        #[arg(long, short)]
        project: Option<ProjectId>,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Add files, folders, a page or a site to a knowledge base, which is made if need be
    #[command(mut_group("source", |source| source.required(true)))]
    Add {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        source: Source,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// List the knowledge bases that you may see
    List {
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Fetch a knowledge base's pages and sites again, and swap in what changed
    Refresh {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        client: ClientArgs,
    },
    /// Erase a knowledge base and its chunks
    Delete {
        /// The knowledge base
        name: String,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        client: ClientArgs,
    },
}

#[derive(clap::Args)]
struct Target {
    /// The knowledge base
    name: String,
    /// The most pages to take from a site [default: 1000, or as before]
    #[arg(long, value_name = "N", value_parser = positive())]
    limit: Option<i32>,
    /// Leave a crawl to the server, and return at once
    #[arg(long)]
    no_wait: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
#[group(id = "source", multiple = false)]
struct Source {
    /// Markdown, text, HTML and PDF files, or folders of them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A site, from this page down
    #[arg(long, value_name = "URL")]
    crawl: Option<String>,
    /// One page
    #[arg(long, value_name = "URL")]
    scrape: Option<String>,
    /// A folder of pages that Firecrawl saved as JSON, or of documents
    #[arg(long, value_name = "DIR")]
    from_dir: Option<PathBuf>,
}

pub(crate) async fn run(args: Args) -> Result<()> {
    match args.command {
        Command::New { target, source, description, visibility, project, client } => {
            let (uploads, clients) = (source.uploads()?, client.connect().await?);
            let source_type =
                if uploads.is_empty() { SourceType::Unspecified } else { SourceType::File };
            let base = CreateKnowledgeBaseRequest {
                name: target.name.clone(),
                description: or_empty(description),
                source_type: source_type.into(),
                visibility: visibility.unwrap_or_default(),
                project: or_empty(project),
            };
            note_redactions(
                &reply(clients.knowledge().create_knowledge_base(base).await)?.redactions,
            );
            let outcome = target.fill(&clients, source, uploads).await;
            if outcome.is_err() && target.read(&clients).await?.chunk_count == 0 {
                let base = DeleteKnowledgeBaseRequest { name: target.name };
                reply(clients.knowledge().delete_knowledge_base(base).await)?;
            }
            outcome
        }
        Command::Add { target, source, client } => {
            let uploads = source.uploads()?;
            target.fill(&client.connect().await?, source, uploads).await
        }
        Command::List { paging, client } => {
            let mut knowledge = client.connect().await?.knowledge();
            let fetch = async |page_size, page_token| {
                let request = ListKnowledgeBasesRequest { page_size, page_token };
                knowledge.list_knowledge_bases(request).await
            };
            let none = "No knowledge bases.";
            paging.print(fetch, |page| render::lines(&page.knowledge_bases, line, none)).await
        }
        Command::Refresh { target, client } => {
            let (clients, limit) = (client.connect().await?, target.limit.unwrap_or_default());
            let request = RefreshKnowledgeBaseRequest { name: target.name.clone(), limit };
            let job = reply(clients.knowledge().refresh_knowledge_base(request).await)?.job;
            target.conclude(&clients, job).await
        }
        Command::Delete { name, format, client } => {
            let request = DeleteKnowledgeBaseRequest { name: name.clone() };
            let erased =
                reply(client.connect().await?.knowledge().delete_knowledge_base(request).await)?;
            format.print(&erased, |erased| {
                format!("Erased {name} and its {}.", chunks(erased.chunks))
            })
        }
    }
}

impl Source {
    fn uploads(&self) -> Result<Vec<Upload>> {
        match &self.from_dir {
            Some(folder) => upload::saved_pages(folder),
            None => upload::documents(&self.paths),
        }
    }
}

impl Target {
    async fn fill(&self, clients: &Clients, source: Source, uploads: Vec<Upload>) -> Result<()> {
        let (name, crawl, limit) =
            (self.name.clone(), source.crawl.is_some(), self.limit.unwrap_or_default());
        let job = match source.crawl.or(source.scrape) {
            Some(url) => {
                let request = LearnRequest { name, url, crawl, limit, ..Default::default() };
                let learned = reply(clients.knowledge().learn(request).await)?;
                note_redactions(&learned.redactions);
                learned.job
            }
            None => upload::send(clients, &name, uploads).await.map(|()| None)?,
        };
        self.conclude(clients, job).await
    }

    async fn conclude(&self, clients: &Clients, job: Option<Job>) -> Result<()> {
        if let Some(job) = job.filter(|_| !self.no_wait) {
            progress::follow(clients, job).await?;
        }
        self.format.print(&self.read(clients).await?, |base| match base.job_id.as_str() {
            "" => format!("{} has {}.", base.name, chunks(base.chunk_count)),
            job => format!("{} is being crawled: see `scrubjay jobs show {job}`.", base.name),
        })
    }

    async fn read(&self, clients: &Clients) -> Result<KnowledgeBase> {
        let request = GetKnowledgeBaseRequest { name: self.name.clone() };
        Ok(reply(clients.knowledge().get_knowledge_base(request).await)?)
    }
}

fn line(base: &KnowledgeBase) -> String {
    let description = match base.description.lines().next() {
        Some(opening) => format!(" - {opening}"),
        None => String::new(),
    };
    let source_type = match base.source_type() {
        SourceType::Unspecified => String::new(),
        known => format!(" [{}]", render::word(known)),
    };
    format!("  {}{description}{source_type}", base.name)
}

fn chunks(count: i32) -> String {
    format!("{count} {}", if count == 1 { "chunk" } else { "chunks" })
}
