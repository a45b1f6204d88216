//! The privacy filter.

mod planted;
mod replies;
mod routes;
mod stage;

use scrubjay_gateway::Profile;
use scrubjay_proto::json::shape;
use serde_json::{Value, json};

use self::stage::Stage;
use crate::harness::{Reply, items, mcp_path, text};

/// Calls and tools that change something, but take only ids, filters, numbers and known words.
const STORE_NO_TEXT: &str = "DeleteMemory ForgetMemories SettleConflict RetryFailedWork LinkMemories \
    UnlinkMemories UpdateLifecycle RetryJob RefreshKnowledgeBase DeleteKnowledgeBase PruneEvents \
    ArchiveTopic Recall RecallByUse FindSimilar StartReindex Explore SearchGraph ReviewMemory FindSharing \
    StartRun UndoRun StartDream RenewLease AddDependencies RemoveDependencies ReleaseLocks \
    UpdateProject SetMember RemoveMember UpdateUser HandOver RevokeToken CreateErasure \
    native/forget team/delete_memories lifecycle/memory_relate lifecycle/memory_unrelate \
    lifecycle/memory_archive lifecycle/memory_restore lifecycle/memory_delete lifecycle/memory_config \
    lifecycle/memory_consolidate insights/update_insight insights/forget \
    insights/add_task_dependencies insights/release_task_locks";

#[tokio::test]
async fn a_planted_secret_is_in_no_table_index_log_trace_backup_or_model_request() {
    let mut stage = Stage::start().await;
    routes::plant_everywhere(&mut stage).await;
    stage.ilse.settle().await;

    let mut untried = [untried_calls(&stage).await, untried_tools(&stage).await].concat();
    untried.retain(|name| !STORE_NO_TEXT.split_whitespace().any(|listed| listed == name));
    assert_eq!(untried, [""; 0], "these may store text, and no secret was sent through them");
    stage.assert_no_trace().await;
}

async fn untried_calls(stage: &Stage) -> Vec<String> {
    let metrics = stage.deployment.metrics().await;
    let may_write = |name: &String| !name.starts_with("Get") && !name.starts_with("List");
    let is_untried = |name: &String| {
        let labels = [&format!("/{name}\""), r#"code="Ok""#];
        metrics.values("scrubjay_rpcs_total", &labels).is_empty()
    };
    shape::public_services()
        .flat_map(|service| Vec::from_iter(service.methods().map(|call| call.name().to_owned())))
        .filter(may_write)
        .filter(is_untried)
        .collect()
}

async fn untried_tools(stage: &Stage) -> Vec<String> {
    let mut untried = Vec::new();
    for set in Profile::ALL.iter().map(|profile| profile.name).chain(["native"]) {
        let request = stage.ilse.mcp_request_at(&mcp_path(set), "tools/list", json!({}));
        let listing = Reply::to(request).await.ok();
        let writes = |tool: &&Value| tool["annotations"]["readOnlyHint"] != true;
        let tools = items(&listing["result"]["tools"]).iter().filter(writes);
        untried.extend(tools.map(|tool| format!("{set}/{}", text(&tool["name"]))));
    }
    untried.retain(|tool| !stage.tools_used.contains(tool));
    untried
}
