//! The `revise` tool.

use scrubjay_core::{Error, Result, text::preview};
use scrubjay_proto::{
    from_status,
    v1::{GetMemoryRequest, Keep, SettleConflictRequest, UpdateMemoryRequest},
};
use scrubjay_runtime::Clients;
use serde_json::json;

use super::{
    card::{CAUTION, Card},
    tool::{Arguments, Effect, Parameters, Reply, Tool},
};
use crate::rest::input::clear_emptied;

/// Enough of the text to show that the right memory was changed.
const SHOWN_CHARS: usize = 200;

pub(super) fn tool() -> Tool {
    Tool {
        name: "revise",
        description: "Edit, share, pin or restore a memory of yours. Only given fields change.",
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
                ("valid_to", "When it stopped being true"),
                ("expires_at", ""),
                ("clear", "Fields to empty"),
                ("replaces", "Ids that this supersedes"),
                ("expected_version", ""),
            ])
            .with("state", json!({"type": "string", "enum": ["active", "archived"]}))
            .with("keep_both", json!({"type": "string", "description": "Id of a memory that is also true: ends their conflict or supersession"}))
            .require("id"),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    let other = arguments.take("keep_both").filter(|id| id != "");
    let only_settles = other.is_some() && arguments.0.len() == 1;
    clear_emptied(&mut arguments.0)?;
    let request: UpdateMemoryRequest = arguments.into_request()?;
    if let Some(other) = other {
        let older_id =
            other.as_str().ok_or_else(|| Error::invalid("keep_both is not an id"))?.to_owned();
        let ruling = SettleConflictRequest {
            older_id,
            newer_id: request.id.clone(),
            keep: Keep::Both.into(),
        };
        clients.ingest().settle_conflict(ruling).await.map_err(from_status)?;
    }
    // Owning either of the two is enough to settle them, but not to edit.
    let memory = match only_settles {
        true => clients.search().get_memory(GetMemoryRequest { id: request.id }).await,
        false => clients.ingest().update_memory(request).await,
    };
    let mut memory = memory.map_err(from_status)?.into_inner();
    memory.content = preview(&memory.content, SHOWN_CHARS);
    let line = Card::new("revised", &memory).line();
    Ok(Reply {
        text: format!("Now at version {}. {CAUTION}\n{line}", memory.version),
        data: json!({"id": memory.id, "version": memory.version}),
    })
}
