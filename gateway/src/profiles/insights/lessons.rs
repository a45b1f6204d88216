//! The tools for insights and their subjects.

mod subjects;

use scrubjay_core::{Error, Result, limits, text::preview};
use scrubjay_proto::{
    reply,
    v1::{
        CreateInsightsRequest, DeleteMemoryRequest, FacetFilter, FindSharingRequest, GitContext,
        Kind, ListMemoriesRequest, ListMentionsRequest, Memory, RecallRequest, ReviewMemoryRequest,
        Source, State, UpdateMemoryRequest,
    },
};
use scrubjay_runtime::Clients;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Run, closest, rows_or};
use crate::{
    mcp::tool::{Tool, plain, tools},
    profiles::{paging, shown_id},
};

const SHORTEST_ID: usize = 8;

pub(super) fn tools() -> Vec<Tool<Run>> {
    tools! {
        property;
        "store_insight"(Adds, "text* domain source repo pr author project task") => store,
            "Store what you have learned. It is split into statements, each filed by its subjects.";
        "search_insights"(Reads, "query* domain limit") => search,
            "Find insights by meaning.";
        "list_insights"(Reads, "domain frame limit") => list,
            "List insights, newest first.";
        "search_by_subject"(Reads, "name* kind limit") => by_subject,
            "List the insights that have a subject of exactly this name.";
        "related_insights"(Reads, "insight_id* limit") => related,
            "Find the insights that have the most subjects in common with one.";
        "update_insight"(Alters, "insight_id* confidence") => update,
            "Set an insight's confidence.";
        "forget"(Alters, "insight_id*") => forget,
            "Erase an insight.";
        "add_subject_relation"(Adds, "from_name* from_kind* to_name* to_kind* relation_type*") => subjects::relate,
            "Relate two known subjects.";
        "get_subject_relations"(Reads, "name* kind relation_type limit") => subjects::relations,
            "List the relations that lead from a subject.";
    }
}

fn property(name: &str) -> (Value, &'static str) {
    let description = match name {
        "limit" => return (plain("integer"), "The most to return"),
        "confidence" => return (plain("number"), "From 0 to 1"),
        "text" => "One or more lessons",
        "query" => "A question or keywords",
        "domain" => "A field of work; when storing, several with commas",
        "source" => "Where it came from",
        "repo" | "pr" | "author" | "project" | "task" => "Git context, which becomes a subject",
        "frame" => "causal, constraint, pattern, procedure, equivalence or taxonomy",
        "insight_id" => "Its id, or 8 or more characters that begin no other",
        "name" | "from_name" | "to_name" => "A subject's name",
        "kind" | "from_kind" | "to_kind" => {
            "domain, entity, problem, resolution, context, repo, pr, person, project or task"
        }
        "relation_type" => "Such as solved_by, addresses or resolves",
        other => unreachable!("{other} is not a parameter"),
    };
    (plain("string"), description)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Store {
    text: String,
    domain: String,
    source: String,
    repo: String,
    pr: String,
    author: String,
    project: String,
    task: String,
}

async fn store(clients: Clients, input: Store) -> Result<Value> {
    let Store { text, domain, source, repo, pr, author, project, task } = input;
    let request = CreateInsightsRequest {
        text,
        domains: domain.split(',').map(str::to_owned).collect(),
        git: Some(GitContext { repo, pr, author, project, task }),
        source: Some(Source { uri: source, ..Source::default() }),
        ..CreateInsightsRequest::default()
    };
    let insights = reply(clients.ingest().create_insights(request).await)?.insights;
    if insights.is_empty() {
        return Ok("No insights extracted from text.".into());
    }
    await_subjects(&clients, &insights).await;
    Ok(json!({"stored": insights.len(), "ids": Value::from_iter(insights.iter().map(shown_id))}))
}

/// Clients expect to find a memory by its subjects at once. The write stands even if they are late.
async fn await_subjects(clients: &Clients, memories: &[Memory]) {
    for memory in memories {
        let review =
            clients.graph().review_memory(ReviewMemoryRequest { id: memory.id.clone() }).await;
        if !review.is_ok_and(|review| review.get_ref().complete) {
            return;
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Find {
    query: String,
    domain: Option<String>,
    frame: Option<String>,
    name: String,
    kind: String,
    limit: Option<usize>,
}

impl Find {
    fn facets(&self) -> Option<FacetFilter> {
        let wanted = |value: &Option<String>| {
            value.iter().map(|value| value.trim().to_lowercase()).collect()
        };
        Some(FacetFilter {
            concepts: wanted(&self.domain),
            frames: wanted(&self.frame),
            ..FacetFilter::default()
        })
    }

    fn limit_or(&self, default: usize) -> usize {
        self.limit.unwrap_or(default).min(limits::LIST_ITEMS)
    }
}

async fn search(clients: Clients, input: Find) -> Result<Value> {
    let (facets, limit) = (input.facets(), input.limit_or(5));
    let request =
        RecallRequest { query: input.query, kinds: insights(), facets, ..RecallRequest::default() };
    let row = |(memory, score): (Memory, f64)| {
        let mut row = row(&memory);
        let original =
            memory.details.map(|details| details.original).filter(|text| !text.is_empty());
        (row["score"], row["original_text"]) = (score.into(), original.into());
        row
    };
    Ok(rows_or(
        closest(&clients, request, limit).await?.into_iter().map(row),
        "No matching insights found.",
    ))
}

async fn list(clients: Clients, input: Find) -> Result<Value> {
    let filters =
        ListMemoriesRequest { kinds: insights(), facets: input.facets(), ..Default::default() };
    let memories = paging::memories(&clients, &filters, input.limit_or(20)).await?;
    Ok(rows_or(memories.iter().map(row), "No insights stored."))
}

async fn by_subject(clients: Clients, input: Find) -> Result<Value> {
    let request = ListMentionsRequest {
        name: input.name.clone(),
        r#type: input.kind.clone(),
        kinds: insights(),
        ..Default::default()
    };
    let memories = paging::first(input.limit_or(20), async |page_size, page_token| {
        let request = ListMentionsRequest { page_size, page_token, ..request.clone() };
        reply(clients.graph().list_mentions(request).await)
            .map(|page| (page.memories, page.next_page_token))
    });
    Ok(rows_or(memories.await?.iter().map(row), "No insights found for that subject."))
}

#[derive(Deserialize)]
struct One {
    insight_id: String,
    confidence: Option<f64>,
    limit: Option<usize>,
}

async fn related(clients: Clients, input: One) -> Result<Value> {
    let mut hits = Vec::new();
    if let Some(Memory { id, .. }) = find(&clients, &input.insight_id).await? {
        let limit = input.limit.unwrap_or_default().min(limits::HITS) as i32;
        hits = reply(clients.graph().find_sharing(FindSharingRequest { id, limit }).await)?.hits;
    }
    let rows = hits.iter().filter_map(|hit| {
        let memory = hit.memory.as_ref()?;
        Some(json!({"score": hit.score, "id": shown_id(memory), "text": memory.content}))
    });
    Ok(rows_or(rows, "No related insights found."))
}

async fn update(clients: Clients, One { insight_id, confidence, .. }: One) -> Result<Value> {
    let Some(Memory { id, .. }) = find(&clients, &insight_id).await? else {
        return Ok(missing(&insight_id));
    };
    reply(
        clients
            .ingest()
            .update_memory(UpdateMemoryRequest { id, confidence, ..Default::default() })
            .await,
    )?;
    Ok(format!("Updated insight {insight_id}.").into())
}

async fn forget(clients: Clients, One { insight_id, .. }: One) -> Result<Value> {
    let Some(Memory { id, .. }) = find(&clients, &insight_id).await? else {
        return Ok(missing(&insight_id));
    };
    reply(clients.ingest().delete_memory(DeleteMemoryRequest { id }).await)?;
    Ok(format!("Forgot insight {insight_id}.").into())
}

async fn find(clients: &Clients, id: &str) -> Result<Option<Memory>> {
    let id_prefix = id.trim().to_lowercase();
    if id_prefix.len() < SHORTEST_ID || limits::check_label("", &id_prefix).is_err() {
        return Ok(None);
    }
    let states = [State::Active, State::Superseded, State::Archived].map(i32::from).into();
    let filters =
        ListMemoriesRequest { id_prefix, kinds: insights(), states, ..Default::default() };
    let mut found = paging::memories(clients, &filters, 2).await?;
    if found.len() > 1 {
        return Err(Error::invalid(format!(
            "the ids of several insights begin with {id}: give more of it"
        )));
    }
    Ok(found.pop())
}

fn missing(id: &str) -> Value {
    format!("Insight {} not found.", preview(id, 100)).into()
}

fn insights() -> Vec<i32> {
    vec![Kind::Insight.into()]
}

fn row(memory: &Memory) -> Value {
    json!({
        "id": shown_id(memory),
        "frame": memory.facets.as_ref().map(|facets| &facets.frame),
        "text": memory.content,
        "domains": Some(&memory.tags).filter(|tags| !tags.is_empty()),
    })
}
