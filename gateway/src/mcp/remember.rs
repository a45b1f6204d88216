//! The `remember` tool.

use itertools::Itertools as _;
use scrubjay_core::{Error, Result, limits};
use scrubjay_proto::{
    json, reply,
    v1::{
        BatchCreateMemoriesRequest, BatchCreateMemoriesResponse, CreateMemoryRequest, Details,
        Facets, Kind, Memory, Review, ReviewMemoryRequest, Source, Visibility,
    },
};
use scrubjay_runtime::Clients;
use serde_json::{Value, json};

use super::{
    card::{CAUTION, Card},
    tool::{Arguments, Effect, Parameters, Reply, Tool, list, plain},
};

/// Enough of another memory to tell whether it disagrees.
const SHOWN_CHARS: usize = 200;
const MESSAGE_FIELDS: [&str; 4] = ["content", "role", "speaker", "occurred_at"];

pub(super) fn tool() -> Tool {
    let list_of = |texts: &[&str]| {
        let properties = Value::from_iter(texts.iter().map(|&name| (name, plain("string"))));
        list(json!({"type": "object", "properties": properties}))
    };
    let mut entities = list_of(&["name", "type"]);
    entities["items"]["properties"]["aliases"] = list(plain("string"));
    Tool {
        name: "remember",
        description: "Store a fact, decision or commitment (content) or a conversation (messages). \
            Private unless shared with the team. Times are RFC 3339.",
        effect: Effect::Adds,
        parameters: Parameters::default()
            .fields::<CreateMemoryRequest>(&[
                ("content", "A statement that stands alone"),
                ("kind", ""),
                ("project", ""),
                ("visibility", ""),
                ("tags", ""),
                ("title", ""),
                ("metadata", ""),
                ("pinned", ""),
                ("fades", "Archive it once it goes unused"),
                ("occurred_at", "Default now"),
                ("expires_at", "When to erase it"),
                ("replaces", "Ids that this supersedes"),
                ("request_id", "Makes a retry safe"),
                ("thread", "Names the conversation, so sending it again adds only new messages"),
            ])
            .fields::<Details>(&[("due_at", "For a commitment")])
            .fields::<Facets>(&[("category", "")])
            .fields::<Source>(&[("commit", "Git hash"), ("paths", "Files it tells of, at commit")])
            .with("messages", list_of(&MESSAGE_FIELDS))
            .with("entities", entities)
            .with("facts", list_of(&["subject", "relation", "object"])),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    let messages = arguments.take("messages").map_or(Ok(Vec::new()), json::listed);
    let messages = messages.map_err(|error| error.at("messages"))?;
    let request = CreateMemoryRequest {
        details: take_part(&mut arguments, &["due_at"])?,
        facets: take_part(&mut arguments, &["category"])?,
        source: take_part(&mut arguments, &["commit", "paths"])?,
        ..arguments.into_request()?
    };
    if messages.is_empty() {
        store_one(clients, request).await
    } else {
        store_conversation(clients, conversation(request, messages)?).await
    }
}

/// The arguments that are fields of one part of the request, if any was given.
fn take_part<Part: prost::Name + Default>(
    arguments: &mut Arguments,
    names: &[&str],
) -> Result<Option<Part>> {
    let given = names.iter().filter_map(|&name| Some((name, arguments.take(name)?))).collect_vec();
    (!given.is_empty()).then(|| json::from_value(Value::from_iter(given))).transpose()
}

async fn store_one(clients: Clients, request: CreateMemoryRequest) -> Result<Reply> {
    // Only a batch says what was new, but it would read a lone message as a transcript.
    let (memory, known) = if request.kind() == Kind::Message {
        (reply(clients.ingest().create_memory(request).await)?, false)
    } else {
        let batch = BatchCreateMemoriesRequest { memories: vec![request], ..Default::default() };
        let mut stored = store(&clients, batch, ("memories[0]", "")).await?;
        let memory = stored.memories.pop().unwrap_or_default();
        (Memory { redactions: stored.redactions, ..memory }, stored.added == 0)
    };
    let outcome = if known { "Already known" } else { "Remembered" };
    let audience = if memory.visibility() == Visibility::Shared { "shared" } else { "private" };
    let mut answer = Reply {
        text: format!("{outcome} as {} ({audience}).", memory.id),
        data: json!({"id": memory.id, "version": memory.version, "already_known": known}),
    }
    .noting(&memory.redactions);
    // The write has succeeded, whatever becomes of its review.
    let review = clients.graph().review_memory(ReviewMemoryRequest { id: memory.id }).await;
    add_review(&mut answer, reply(review).unwrap_or_default());
    Ok(answer)
}

fn add_review(reply: &mut Reply, review: Review) {
    let Review { replaced, replaced_by, near_duplicates, conflicts, complete } = review;
    let mut lines = Vec::new();
    for (name, heading, memories) in [
        ("replaced", "It supersedes (to undo, revise with keep_both):", replaced),
        ("replaced_by", "It is history, superseded by:", Vec::from_iter(replaced_by)),
        (
            "conflicts",
            "It may contradict (to settle, revise with replaces or keep_both):",
            conflicts,
        ),
        ("near_duplicates", "Near-duplicates:", near_duplicates),
    ] {
        let cards = memories
            .iter()
            .map(|memory| Card::new(name, memory).shortened(SHOWN_CHARS))
            .collect_vec();
        lines.extend((!cards.is_empty()).then(|| heading.to_owned()));
        lines.extend(cards.iter().map(Card::line));
        reply.data[name] = cards.iter().map(Card::as_memory).collect();
    }
    reply.data["reviewed"] = complete.into();
    if !lines.is_empty() {
        reply.text = format!("{}\n{CAUTION}\n{}", reply.text, lines.join("\n"));
    }
    if !complete {
        reply.text += "\nIt has not been compared with other memories yet.";
    }
}

async fn store_conversation(clients: Clients, batch: BatchCreateMemoriesRequest) -> Result<Reply> {
    let BatchCreateMemoriesResponse { memories, added, job, redactions } =
        store(&clients, batch, ("memories[", "messages[")).await?;
    let known = memories.len().saturating_sub(added.unsigned_abs() as usize);
    let ids = Value::from_iter(memories.into_iter().map(|memory| memory.id));
    let mut reply = Reply {
        text: format!("Remembered the conversation. Messages: {added} new, {known} already known."),
        data: json!({"ids": ids, "added": added, "already_known": added == 0}),
    };
    if let Some(job) = job {
        reply.text += &format!(" Job {} draws facts from it.", job.id);
        reply.data["job_id"] = job.id.into();
    }
    Ok(reply.noting(&redactions))
}

/// The place of an error or a redaction in the batch is renamed to that among the tool's arguments.
async fn store(
    clients: &Clients,
    batch: BatchCreateMemoriesRequest,
    (in_batch, in_arguments): (&str, &str),
) -> Result<BatchCreateMemoriesResponse> {
    let rename = |text: &str| {
        text.replacen(in_batch, in_arguments, 1).trim_start_matches([':', ' ', '.']).to_owned()
    };
    let stored = reply(clients.ingest().batch_create_memories(batch).await);
    let mut stored = stored.map_err(|error| Error { message: rename(&error.message), ..error })?;
    stored.redactions.iter_mut().for_each(|redaction| redaction.field = rename(&redaction.field));
    Ok(stored)
}

/// Gives each message the call's other arguments.
fn conversation(
    mut common: CreateMemoryRequest,
    messages: Vec<Value>,
) -> Result<BatchCreateMemoriesRequest> {
    // Checked here as well as by ingest, because each message gets a copy of `common`.
    limits::check("messages", messages.len(), limits::BATCH_MEMORIES, "entries")?;
    let copied = prost::Message::encoded_len(&common) * messages.len();
    limits::check("the conversation", copied, limits::REQUEST_BYTES, "bytes of arguments")?;
    for (name, given) in [
        ("content", !common.content.is_empty()),
        ("replaces", !common.replaces.is_empty()),
        ("entities", !common.entities.is_empty()),
        ("facts", !common.facts.is_empty()),
        ("kind", !matches!(common.kind(), Kind::Unspecified | Kind::Message)),
    ] {
        if given {
            return Err(Error::invalid(format!("{name} cannot be given along with messages")));
        }
    }
    common.set_kind(Kind::Message);
    let request_id = std::mem::take(&mut common.request_id);
    let memories = messages.into_iter().enumerate().map(|(index, message)| {
        let CreateMemoryRequest { content, speaker, occurred_at, .. } =
            read_message(message).map_err(|error| error.at(format_args!("messages[{index}]")))?;
        let occurred_at = occurred_at.or(common.occurred_at);
        Ok(CreateMemoryRequest { content, speaker, occurred_at, ..common.clone() })
    });
    Ok(BatchCreateMemoriesRequest {
        memories: memories.collect::<Result<_>>()?,
        request_id,
        extraction: None,
    })
}

fn read_message(message: Value) -> Result<CreateMemoryRequest> {
    let Value::Object(mut fields) = message else {
        return Err(json::mismatch("an object", &message));
    };
    if let Some(name) = fields.keys().find(|name| !MESSAGE_FIELDS.contains(&name.as_str())) {
        return Err(json::unknown_field(name, MESSAGE_FIELDS.iter()));
    }
    fields.retain(|_, value| !value.is_null() && value != "");
    if let Some(role) = fields.remove("role") {
        fields.entry("speaker").or_insert(role);
    }
    json::from_value(fields.into())
}
