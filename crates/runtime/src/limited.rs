//! The calls that a token limited to one project may make, which answer from that project alone,
//! and the one that a link's may.

use scrubjay_core::{Error, ErrorKind, Principal, Result, TokenId};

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
    if caller.token.as_ref().is_some_and(TokenId::is_link) && call != "IssueToken" {
        let message = "a sign-in link can only be exchanged for a token";
        return Err(Error::new(ErrorKind::PermissionDenied, message).because("token_limited"));
    }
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
