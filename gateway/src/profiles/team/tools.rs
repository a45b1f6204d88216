//! The seven tools. Each answers with one block of JSON, and so does a failure.

mod parameters;

use std::sync::LazyLock;

use futures::{FutureExt as _, TryFutureExt as _, future::BoxFuture};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Map, Value, json};

use self::parameters::parameters;
use super::{
    Call, SERVICE, browse, change,
    fault::Result,
    graph,
    input::{Input, Place},
    record::without_nulls,
    search,
    task::Task,
    write,
};
use crate::{
    Caller,
    caller::Actor,
    mcp::{
        ToolSet,
        tool::{Effect, Tool},
    },
};

type Run = fn(Call) -> BoxFuture<'static, Result<Value>>;

pub(super) static SET: LazyLock<ToolSet> =
    LazyLock::new(|| ToolSet::new(SERVICE, include_str!("guide.md"), &*TOOLS, answer));

static TOOLS: LazyLock<[Tool<Run>; 7]> = LazyLock::new(|| {
    [
        Tool::<Run> {
            name: "recall_memories",
            description: "Search your private memories and the team's shared ones, best first. \
                With project_id, it covers that project and global memories.",
            effect: Effect::Reads,
            parameters: parameters("query* project_id categories limit visibility include_shared"),
            run: |call| {
                search::search(call).map_ok(|found| without_nulls(found.records.into())).boxed()
            },
        },
        Tool::<Run> {
            name: "remember",
            description: "Store one fact. Its category decides whether it belongs to a project, \
                and whether the team sees it unless you give a visibility.",
            effect: Effect::Adds,
            parameters: parameters(
                "content* category* project_id tags visibility domain observation_type concepts \
                source_type related_memory_ids confidence expires_at wait",
            ),
            run: |call| remember(call).boxed(),
        },
        Tool::<Run> {
            name: "remember_conversation",
            description: "Store a conversation privately, and have its lasting facts drawn out \
                and categorised. Sending it again adds only what is new.",
            effect: Effect::Adds,
            parameters: parameters("messages* project_id wait"),
            run: |call| remember_conversation(call).boxed(),
        },
        Tool::<Run> {
            name: "get_project_context",
            description: "Load a project's memories and the global ones, by category. Call it first.",
            effect: Effect::Reads,
            parameters: parameters("project_id*"),
            run: |call| browse::project_context(call).map_ok(without_nulls).boxed(),
        },
        Tool::<Run> {
            name: "search_knowledge_graph",
            description: "Search for entities (nodes), the facts between them (edges), the \
                memories that state those (episodes), and groups of entities (communities).",
            effect: Effect::Reads,
            parameters: parameters("query* project_id limit"),
            run: |call| graph::search(call).boxed(),
        },
        Tool::<Run> {
            name: "list_memories",
            description: "List your private memories and the team's shared ones, newest first.",
            effect: Effect::Reads,
            parameters: parameters("scope category project_id limit visibility include_shared"),
            run: |call| browse::list(call).map_ok(without_nulls).boxed(),
        },
        Tool::<Run> {
            name: "delete_memories",
            description: "Erase one memory of yours by id, or all of yours that match the filters. \
                No filter means all. Shared ones are spared unless include_shared is true: ask \
                the user before you set that.",
            effect: Effect::Alters,
            parameters: parameters(
                "memory_id scope category project_id filter_null_category include_shared",
            ),
            run: |call| change::delete(call).boxed(),
        },
    ]
});

async fn answer(tool: &Tool<Run>, caller: Caller, mut given: Map<String, Value>) -> CallToolResult {
    // Models send an empty string for "not given", but a delete must not take one for "all".
    if !matches!(tool.effect, Effect::Alters) {
        given.retain(|_, value| value != "");
    }
    let outcome = Call::new(caller, Input::new(Place::Arguments, given)).and_then(tool.run).await;
    let reply = outcome.unwrap_or_else(|fault| json!({"error": fault.into_message()}));
    CallToolResult::success(vec![ContentBlock::text(reply.to_string())])
}

async fn remember(mut call: Call) -> Result<Value> {
    let wait = call.input.flag("wait", false)?;
    conclude(write::record(&mut call).await?, &call.actor, wait).await
}

async fn remember_conversation(mut call: Call) -> Result<Value> {
    let wait = call.input.flag("wait", false)?;
    conclude(write::conversation(&mut call).await?, &call.actor, wait).await
}

async fn conclude(task: Task, actor: &Actor, wait: bool) -> Result<Value> {
    if !wait {
        return Ok(task.receipt());
    }
    let mut report = task.awaited(actor).await?.report(actor);
    // Clients take any `error` for a failure.
    if let Value::Object(fields) = &mut report {
        fields.retain(|name, value| name != "error" || !value.is_null());
    }
    Ok(report)
}
