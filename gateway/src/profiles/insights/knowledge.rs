//! The three tools for knowledge bases.

use std::time::Duration;

use scrubjay_core::{Error, ErrorKind, Result};
use scrubjay_proto::{
    json, reply,
    v1::{
        CreateKnowledgeBaseRequest, DeleteKnowledgeBaseRequest, FacetFilter, GetJobRequest,
        GetKnowledgeBaseRequest, JobState, Kind, KnowledgeBase, LearnRequest,
        ListKnowledgeBasesRequest, Memory, RecallRequest,
    },
};
use scrubjay_runtime::{Clients, deadline};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Run, closest, rows_or};
use crate::{
    mcp::tool::{Tool, plain, tools},
    problem,
    profiles::{Nothing, if_known, paging, unless_empty},
};

const USUAL_PAGES: i32 = 1_000;
const USUAL_HITS: usize = 5;
const POLL: Duration = Duration::from_millis(200);
/// What is kept of a call's time to answer in.
const MARGIN: Duration = Duration::from_secs(10);

pub(super) fn tools() -> Vec<Tool<Run>> {
    tools! {
        property;
        "add_knowledge_base"(Adds, "name* url* description scrape_only limit") => add,
            "Make a knowledge base from a site, or from one page.";
        "search_knowledge_base"(Reads, "query* kb_name limit") => search,
            "Find passages of documentation by meaning.";
        "list_knowledge_bases"(Reads, "") => list,
            "List the knowledge bases, newest first.";
    }
}

fn property(name: &str) -> (Value, &'static str) {
    match name {
        "name" => (plain("string"), "A name that no other base has"),
        "url" => (plain("string"), "Where to start"),
        "description" => (plain("string"), "What it is about"),
        "scrape_only" => (plain("boolean"), "Take this page alone"),
        "limit" => (plain("integer"), "The most pages to crawl (1000), or hits to return (5)"),
        "query" => (plain("string"), "A question or keywords"),
        "kb_name" => (plain("string"), "Only this base"),
        other => unreachable!("{other} is not a parameter"),
    }
}

#[derive(Deserialize)]
struct Add {
    name: String,
    url: String,
    #[serde(default)]
    description: String,
    #[serde(default)]
    scrape_only: bool,
    limit: Option<i32>,
}

async fn add(clients: Clients, given: Add) -> Result<Value> {
    let Add { name, url, description, scrape_only, limit } = given;
    let limit = limit.unwrap_or(USUAL_PAGES);
    let failure = |error| format!("✗ Failed to ingest KB '{name}': {}", problem::disclose(error));
    let base = CreateKnowledgeBaseRequest { name: name.clone(), description, ..Default::default() };
    match reply(clients.knowledge().create_knowledge_base(base).await) {
        Ok(_) => {}
        Err(error) if error.kind == ErrorKind::Conflict => {
            return Ok(format!("Knowledge base '{name}' already exists.").into());
        }
        Err(error) => return Ok(failure(error).into()),
    }

    let (source, crawl) = (url.clone(), !scrape_only);
    let request =
        LearnRequest { name: name.clone(), url: source, crawl, limit, ..Default::default() };
    let patience = deadline::remaining().saturating_sub(MARGIN);
    let sentence = match tokio::time::timeout(patience, fill(&clients, request)).await {
        Ok(Ok(chunks)) => {
            let extent =
                if crawl { format!(" (crawled up to {limit} pages)") } else { String::new() };
            format!("✓ Created KB '{name}' with {chunks} chunks from {url}{extent}")
        }
        Err(_) if crawl => {
            format!("✓ Created KB '{name}'; the crawl of {url} goes on in the background")
        }
        failed => {
            let base = DeleteKnowledgeBaseRequest { name: name.clone() };
            reply(clients.knowledge().delete_knowledge_base(base).await)?;
            let error = failed.ok().and_then(Result::err);
            failure(error.unwrap_or_else(|| Error::unavailable("the page took too long")))
        }
    };
    Ok(sentence.into())
}

/// Learns, waits for any crawl, and returns the number of chunks.
async fn fill(clients: &Clients, request: LearnRequest) -> Result<i32> {
    let learned = reply(clients.knowledge().learn(request).await)?;
    let Some(mut job) = learned.job else { return Ok(learned.chunks) };
    loop {
        match job.state() {
            JobState::Completed | JobState::Partial => return Ok(job.stored),
            JobState::Failed => return Err(Error::invalid(job.reason)),
            _ => tokio::time::sleep(POLL).await,
        }
        job = reply(clients.jobs().get_job(GetJobRequest { id: job.id }).await)?;
    }
}

#[derive(Deserialize)]
struct Search {
    query: String,
    kb_name: Option<String>,
    limit: Option<usize>,
}

async fn search(clients: Clients, Search { query, kb_name, limit }: Search) -> Result<Value> {
    let (mut facets, mut owner, mut visibility) = (FacetFilter::default(), None, 0);
    if let Some(name) = kb_name {
        let request = GetKnowledgeBaseRequest { name: name.clone() };
        let Some(base) = if_known(reply(clients.knowledge().get_knowledge_base(request).await))?
        else {
            return Ok(format!("Knowledge base '{name}' not found.").into());
        };
        facets.knowledge_bases.push(base.name);
        (owner, visibility) = (Some(base.owner), base.visibility);
    }
    let kinds = vec![Kind::Chunk.into()];
    let request =
        RecallRequest { query, kinds, visibility, facets: Some(facets), ..Default::default() };
    let row = |(chunk, score): (Memory, f64)| {
        json!({
            "score": score,
            "frame": chunk.facets.as_ref().and_then(|facets| unless_empty(&facets.frame)),
            "text": chunk.content,
            "original_text": chunk.details.as_ref().and_then(|details| unless_empty(&details.original)),
            "source": chunk.source.as_ref().and_then(|source| unless_empty(&source.uri)),
        })
    };
    let mut hits = closest(&clients, request, limit.unwrap_or(USUAL_HITS)).await?;
    // A teammate's base may have the same name.
    hits.retain(|(chunk, _)| owner.as_ref().is_none_or(|owner| chunk.owner == *owner));
    Ok(rows_or(hits.into_iter().map(row), "No matching content found in knowledge bases."))
}

async fn list(clients: Clients, _: Nothing) -> Result<Value> {
    let clients = &clients;
    let fetch = |page_size, page_token| async move {
        let request = ListKnowledgeBasesRequest { page_size, page_token };
        let page = reply(clients.knowledge().list_knowledge_bases(request).await)?;
        Ok((page.knowledge_bases, page.next_page_token))
    };
    let bases = paging::first(usize::MAX, fetch).await?;
    let row = |base: KnowledgeBase| {
        let source_type =
            (base.source_type != 0).then(|| json::to_value(&base)["source_type"].take());
        json!({
            "name": base.name,
            "description": unless_empty(&base.description),
            "source_type": source_type,
            "chunk_count": base.chunk_count,
        })
    };
    Ok(rows_or(bases.into_iter().map(row), "No knowledge bases found."))
}
