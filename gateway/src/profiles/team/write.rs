//! Storing a record, or a conversation for a language model to draw records from.

use std::collections::BTreeMap;

use scrubjay_core::{Digest, Error, MemoryId, UserId, limits};
use scrubjay_proto::{
    convert::Enumeration as _,
    reply,
    v1::{
        BatchCreateMemoriesRequest, CreateMemoryRequest, ExtractFrom, Extraction, Facets, Kind,
        Scope, Source, Visibility,
    },
};
use serde_json::Value;

use super::{
    Call,
    fault::{Flaw, Result},
    input::Input,
    record::{CONVERSATION, SOURCE_TYPE},
    task::Task,
    value::{self, list, one_of, text},
    vocabulary::{self, CONCEPTS, DOMAINS, OBSERVATION_TYPES, SOURCE_TYPES},
};

pub(super) const CONTENT_CHARS: usize = 10_000;
pub(super) const TAGS: usize = 20;
const MOST_CONCEPTS: usize = 5;
const RELATED_IDS: usize = 10;
const MESSAGES: usize = 500;
const RUN_ID_CHARS: usize = 100;
const RUN_ID: &str = "run_id";

pub(super) async fn record(Call { actor, input }: &mut Call) -> Result<Task> {
    let memory = reply(actor.clients.ingest().create_memory(read_record(input)?).await)?;
    Ok(Task::stored(memory))
}

fn read_record(input: &mut Input) -> Result<CreateMemoryRequest> {
    let content = input.required("content", text(CONTENT_CHARS))?;
    let category = vocabulary::category(&input.required("category", value::string)?)?;
    let project = match (input.scope()?, input.project()?) {
        (Scope::Project, project) if project.is_empty() => {
            return Err(Error::invalid("project_id is required when scope is project").into());
        }
        (Scope::Global, _) if !category.needs_project() => String::new(),
        (_, project) => vocabulary::project_for(category, project)?,
    };
    let visibility = match input.visibility()? {
        Visibility::Unspecified => category.visibility().to_wire(),
        given => given.into(),
    };
    let concepts = input.optional("concepts", list(MOST_CONCEPTS, one_of(CONCEPTS)))?;
    let facets = Facets {
        category: category.to_string(),
        domain: input.choice("domain", DOMAINS)?.unwrap_or_default(),
        observation: input.choice("observation_type", OBSERVATION_TYPES)?.unwrap_or_default(),
        concepts: concepts.unwrap_or_default(),
        ..Facets::default()
    };
    let related = input.optional("related_memory_ids", list(RELATED_IDS, value::id::<MemoryId>))?;
    let derived_from = related.iter().flatten().map(MemoryId::to_string).collect();
    let source_type = input.choice(SOURCE_TYPE, SOURCE_TYPES)?;
    Ok(CreateMemoryRequest {
        content,
        visibility,
        project,
        tags: input.optional("tags", list(TAGS, value::string))?.unwrap_or_default(),
        metadata: metadata(input, source_type)?,
        facets: Some(facets),
        expires_at: input.optional("expires_at", value::time)?,
        confidence: input.optional("confidence", value::fraction)?,
        source: Some(Source { derived_from, ..Source::default() }),
        ..CreateMemoryRequest::default()
    })
}

pub(super) async fn conversation(Call { actor, input }: &mut Call) -> Result<Task> {
    let batch = read_conversation(input)?;
    let job = reply(actor.clients.ingest().batch_create_memories(batch).await)?.job;
    Ok(job.ok_or_else(|| Error::internal("an extraction was given no job"))?.into())
}

fn read_conversation(input: &mut Input) -> Result<BatchCreateMemoriesRequest> {
    let mut messages = input.required("messages", list(MESSAGES, message))?;
    messages.retain(|(_, content)| !content.trim().is_empty());
    let Some((role, opening)) = messages.first() else {
        let flaw = Flaw("too_short", "no message has any content".to_owned());
        return Err(input.place.fault("messages", flaw));
    };
    let metadata = metadata(input, None)?;
    let domain = input.choice("domain", DOMAINS)?.unwrap_or_default();
    // In a thread, a conversation that is sent again adds only its new messages.
    let thread = metadata.get(RUN_ID).cloned();
    let common = CreateMemoryRequest {
        kind: Kind::Message.into(),
        visibility: Visibility::Private.into(),
        project: input.project()?,
        thread: thread.unwrap_or_else(|| Digest::of([role, opening]).to_string()),
        facets: Some(Facets { domain, ..Facets::default() }),
        metadata,
        source: Some(Source { client: CONVERSATION.to_owned(), ..Source::default() }),
        ..CreateMemoryRequest::default()
    };
    let extraction = Extraction {
        from: ExtractFrom::Messages.into(),
        visibility: input.visibility()?.into(),
        place_by_category: true,
    };
    let said = |(speaker, content)| CreateMemoryRequest { speaker, content, ..common.clone() };
    let memories = messages.into_iter().map(said).collect();
    Ok(BatchCreateMemoriesRequest { memories, extraction: Some(extraction), ..Default::default() })
}

/// A message's role and its text, which chat APIs may give in parts or not at all.
fn message(message: Value) -> Result<(String, String), Flaw> {
    let Value::Object(mut fields) = message else {
        return Err(value::mismatch("dict_type", "an object", &message));
    };
    let mut take = |name| fields.remove(name).filter(|value| !value.is_null() && value != "");
    let role = take("role").map(text(limits::LABEL_CHARS)).transpose()?;
    let content = match take("content") {
        Some(Value::Array(parts)) => {
            let texts = parts.iter().filter_map(|part| part.as_str().or(part["text"].as_str()));
            Vec::from_iter(texts).join("\n")
        }
        other => other.map(value::string).transpose()?.unwrap_or_default(),
    };
    Ok((role.unwrap_or_else(|| "user".to_owned()), content))
}

fn metadata(input: &mut Input, source_type: Option<String>) -> Result<BTreeMap<String, String>> {
    let entries = [
        (SOURCE_TYPE, source_type),
        ("agent_id", input.id::<UserId>("agent_id")?.map(|id| id.to_string())),
        (RUN_ID, input.optional(RUN_ID, text(RUN_ID_CHARS))?),
    ];
    Ok(entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect())
}
