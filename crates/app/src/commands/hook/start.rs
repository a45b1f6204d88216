//! At the start of a session: the project's name, the brief, and the two indexes of topics.

use anyhow::Result;
use itertools::Itertools as _;
use scrubjay_core::{
    ProjectId,
    text::{fit_to_budget, preview},
};
use scrubjay_gateway::{brief_sections, quote};
use scrubjay_proto::{
    reply,
    v1::{GetBriefRequest, GetTopicRequest, Kind},
};
use scrubjay_runtime::Clients;
use scrubjay_topics::{FileName, index};

use super::{checkout::Checkout, context, deadline::Deadline, event::Event, or_noted};
use crate::{connection::ClientArgs, local_server::LocalServer};

// Claude Code moves a context of over 10,000 characters to a file. A token is estimated at four
// bytes or fewer, so these three leave room for the rest.
const BRIEF_TOKENS: usize = 1_200;
const PROJECT_INDEX_TOKENS: usize = 700;
const USER_INDEX_TOKENS: usize = 400;

const MEMORIES_PER_SECTION: i32 = 5;
const INDEX_LINE_CHARS: usize = 300;

pub(super) async fn run(
    event: &Event,
    project: Option<ProjectId>,
    client: &ClientArgs,
    deadline: Deadline,
) -> Result<()> {
    let checkout = deadline.bound("finding the project", Checkout::of(event, project)).await?;
    let project = checkout.project.as_str();
    let mut parts = vec![format!("In Scrubjay, the project of this folder is `{project}`.")];
    let trouble = match deadline.bound("connecting", connect(client)).await {
        Ok(clients) => {
            let index = async |heading, folder, max_tokens| {
                let reading = index_of(&clients, heading, folder, max_tokens);
                or_noted(deadline.bound("reading an index of topics", reading).await)
            };
            let (brief, shared, own) = tokio::join!(
                brief(&clients, &checkout, deadline),
                index("The project's topics", project, PROJECT_INDEX_TOKENS),
                index("The user's own topics", "", USER_INDEX_TOKENS),
            );
            let trouble = brief.map(|brief| parts.push(brief)).err();
            parts.extend(shared.into_iter().chain(own));
            trouble
        }
        Err(error) => Some(error),
    };
    // Said once, or a revoked token would go unnoticed.
    let notice = trouble.map(|error| format!("Scrubjay gave no brief: {error:#}"));
    context::print("SessionStart", &parts, notice)
}

/// On a laptop this hook may come before the MCP server has started the local one.
async fn connect(client: &ClientArgs) -> Result<Clients> {
    if client.server.url.is_some() {
        return client.connect().await;
    }
    let identity = client.identity()?;
    Ok(identity.on(LocalServer::attach(client.server.data.folder()?, identity.clone()).await?))
}

async fn brief(clients: &Clients, checkout: &Checkout, deadline: Deadline) -> Result<String> {
    let request = GetBriefRequest {
        project: checkout.project.to_string(),
        limit: MEMORIES_PER_SECTION,
        ..GetBriefRequest::default()
    };
    let asking = async { anyhow::Ok(reply(clients.search().get_brief(request).await)?) };
    let mut listed = brief_sections(deadline.bound("asking the server", asking).await?);
    // The indexes list these.
    listed.retain(|(_, memory)| memory.pinned || memory.kind() != Kind::Topic);
    Ok(context::memories(listed, BRIEF_TOKENS, checkout, deadline).await)
}

/// The quoted lines of a folder's index that fit. An empty folder gives no text.
async fn index_of(
    clients: &Clients,
    heading: &str,
    project: &str,
    max_tokens: usize,
) -> Result<String> {
    let request =
        GetTopicRequest { project: project.to_owned(), file_name: FileName::index().to_string() };
    let topic = reply(clients.topics().get_topic(request).await)?;
    let topic_lines = index::topic_lines(&topic.text);
    let lines = topic.body.lines().chain(topic_lines.iter().map(|(_, line)| line.as_str()));
    let lines = lines.map(str::trim).filter(|line| !line.is_empty()).unique();
    let lines = lines.map(|line| preview(line, INDEX_LINE_CHARS)).collect_vec();
    if lines.is_empty() {
        return Ok(String::new());
    }
    let render = |lines: &[String], cut: bool| {
        let rest = cut.then(|| "There are more topics.".to_owned());
        let lines = lines.iter().map(|line| quote(line)).chain(rest).join("\n");
        context::inert(&format!("{heading}, which the recall tool finds by name:\n{lines}"))
    };
    let (lines, cut) = fit_to_budget(lines, max_tokens, render, |line, chars| preview(line, chars));
    Ok(render(&lines, cut))
}
