//! The `revise` tool.

use scrubjay_core::{Error, Result, text::preview};
use scrubjay_proto::{
    json, reply,
    v1::{GetMemoryRequest, Keep, LinkMemoriesRequest, SettleConflictRequest, UpdateMemoryRequest},
};
use scrubjay_runtime::Clients;
use serde_json::{Value, json};

use super::{
    card::{CAUTION, Card},
    tool::{Arguments, Effect, Parameters, Reply, Tool, one_of},
};
use crate::rest::input::clear_emptied;

/// Enough of the text to show that the right memory was changed.
const SHOWN_CHARS: usize = 200;

pub(super) fn tool() -> Tool {
    Tool {
        name: "revise",
        description: "Edit, share, pin, link, close or restore a memory. Only given fields change.",
        effect: Effect::Alters,
        parameters: Parameters::default()
            .fields::<UpdateMemoryRequest>(&[
                ("id", ""),
                ("content", ""),
                ("title", ""),
                ("tags", "The full new list"),
                ("project", ""),
                ("visibility", ""),
                ("pinned", ""),
                ("status", "Of a commitment"),
                ("valid_to", "When it stopped being true"),
                ("expires_at", ""),
                ("clear", "Fields to empty"),
                ("replaces", "Ids that this supersedes"),
                ("expected_version", ""),
            ])
            .with("state", one_of(&["active", "archived"]))
            .with("keep_both", json!({"type": "string", "description": "Id of a memory that is also true: ends their conflict or supersession"}))
            .with("link_to", json!({"type": "string", "description": "Id of a memory to link this one to"}))
            .fields::<LinkMemoriesRequest>(&[("relation", "")])
            .require("id"),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    let mut take_id = |name| match arguments.take(name) {
        Some(Value::String(id)) => Ok(Some(id).filter(|id| !id.is_empty())),
        Some(_) => Err(Error::invalid(format!("{name} is not an id"))),
        None => Ok(None),
    };
    let (other, target) = (take_id("keep_both")?, take_id("link_to")?);
    let relation = arguments.take("relation").filter(|relation| relation != "");
    if relation.is_some() && target.is_none() {
        return Err(Error::invalid("relation needs link_to"));
    }
    let edits = arguments.0.len() > 1 || (other.is_none() && target.is_none());
    clear_emptied(&mut arguments.0)?;
    let request: UpdateMemoryRequest = arguments.into_request()?;
    if let Some(target) = target {
        let link: LinkMemoriesRequest = json::from_value(
            json!({"source_id": request.id, "target_id": target, "relation": relation}),
        )?;
        reply(clients.ingest().link_memories(link).await)?;
    }
    if let Some(older_id) = other {
        let ruling = SettleConflictRequest {
            older_id,
            newer_id: request.id.clone(),
            keep: Keep::Both.into(),
            merge: false,
        };
        reply(clients.ingest().settle_conflict(ruling).await)?;
    }
    // Owning either of the two is enough to settle them, but not to edit.
    let memory = match edits {
        true => clients.ingest().update_memory(request).await,
        false => clients.search().get_memory(GetMemoryRequest { id: request.id }).await,
    };
    let mut memory = reply(memory)?;
    memory.content = preview(&memory.content, SHOWN_CHARS);
    let line = Card::new("revised", &memory).line();
    Ok(Reply {
        text: format!("Now at version {}. {CAUTION}\n{line}", memory.version),
        data: json!({"id": memory.id, "version": memory.version}),
    }
    .noting(&memory.redactions))
}
