//! The `forget` tool. It changes a memory only when given its id.

use scrubjay_core::{Error, Result};
use scrubjay_proto::{
    json, reply,
    v1::{DeleteMemoryRequest, RecallRequest, State, UpdateMemoryRequest},
};
use scrubjay_runtime::Clients;
use serde_json::json;

use super::{
    budget::Budget,
    recall,
    tool::{Arguments, Effect, Parameters, Reply, Tool},
};

const PREVIEW: &str = "Preview only: nothing was forgotten. Call forget with an id of yours.";

pub(super) fn tool() -> Tool {
    Tool {
        name: "forget",
        description: "Archive a memory of yours by id; revise can restore it. A query only \
            previews matches.",
        effect: Effect::Alters,
        parameters: Parameters::default()
            .fields::<DeleteMemoryRequest>(&[("id", "")])
            .with("erase", json!({"type": "boolean", "description": "Delete it for good"}))
            .fields::<RecallRequest>(&[("query", ""), ("project", "")]),
        run: |clients, arguments| Box::pin(run(clients, arguments)),
    }
}

async fn run(clients: Clients, mut arguments: Arguments) -> Result<Reply> {
    let erase = arguments.take("erase").unwrap_or(false.into());
    let erase =
        erase.as_bool().ok_or_else(|| json::mismatch("true or false", &erase).at("erase"))?;
    arguments.0.retain(|_, value| value != "");
    let given = |name| arguments.0.contains_key(name);
    match (given("id"), given("query"), given("project")) {
        (true, false, false) => by_id(clients, arguments.into_request()?, erase).await,
        (false, true, _) => preview(clients, arguments).await,
        _ => Err(Error::invalid("give either an id, or a query with an optional project")),
    }
}

async fn by_id(clients: Clients, request: DeleteMemoryRequest, erase: bool) -> Result<Reply> {
    let id = request.id.clone();
    let (outcome, text) = if erase {
        reply(clients.ingest().delete_memory(request).await)?;
        ("erased", format!("Erased {id} for good."))
    } else {
        let state = State::Archived.into();
        let edit = UpdateMemoryRequest { id: request.id, state, ..Default::default() };
        reply(clients.ingest().update_memory(edit).await)?;
        ("archived", format!("Archived {id}. To restore it, revise it with state active."))
    };
    Ok(Reply { text, data: json!({"id": id, "outcome": outcome}) })
}

async fn preview(clients: Clients, arguments: Arguments) -> Result<Reply> {
    let (cards, caveats) = recall::search(clients, arguments).await?;
    Ok(Budget::default().fit(cards, |cards, cut| {
        let Reply { text, mut data } = recall::render(cards, cut, &caveats);
        data["outcome"] = "preview".into();
        Reply { text: format!("{PREVIEW}\n{text}"), data }
    }))
}
