//! The calls that a token limited to one project may make.
//!
//! These answer from that project alone. Any other is refused.

use scrubjay_core::{Error, ErrorKind, Principal, Result};

const WHOLE_SERVICES: [&str; 4] =
    ["GraphService", "KnowledgeService", "TopicService", "TaskService"];
const CALLS: [&str; 27] = [
    "CreateMemory",
    "BatchCreateMemories",
    "UpdateMemory",
    "DeleteMemory",
    "ForgetMemories",
    "SettleConflict",
    "LinkMemories",
    "UnlinkMemories",
    "CreateInsights",
    "GetLifecycle",
    "Recall",
    "RecallByUse",
    "GetMemory",
    "ListMemories",
    "ListMemoryVersions",
    "FindSimilar",
    "GetBrief",
    "GetBriefing",
    "GetStatistics",
    "GetStatus",
    "GetJob",
    "RecordEvent",
    "ListEvents",
    "GetActivitySettings",
    "GetCaller",
    "ListProjects",
    "RevokeToken",
];

pub(crate) fn check(caller: &Principal, service: &str, call: &str) -> Result<()> {
    match &caller.project {
        Some(project) if !WHOLE_SERVICES.contains(&service) && !CALLS.contains(&call) => {
            let message = format!(
                "the token is limited to the project {project}, and {call} reaches further"
            );
            Err(Error::new(ErrorKind::PermissionDenied, message).because("token_limited"))
        }
        _ => Ok(()),
    }
}
