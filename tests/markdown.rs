//! Topics, and the `markdown` profile.

mod access;
mod finding;
mod index;
mod other_routes;
mod resources;
mod tool;
mod topics;

use serde_json::{Value, json};

use crate::harness::{Reply, User, items, text};

const INVOICE: &str = r#"---
name: "Late invoice: retry!"
description: "Retries must reuse the first request key"
type: "bug"
scope: "project"
origin: "neoism-agent"
created: "2026-03-02"
updated: "2026-03-09"
---

A fresh key on retry bills the customer twice.
"#;

/// Stores a whole file in the folder of the project `kiln`.
async fn put(user: &User, file_name: &str, text: &str) -> Value {
    user.post("/v1/topics", json!({"project": "kiln", "file_name": file_name, "text": text}))
        .await
        .ok()
}

async fn get(user: &User, file_name: &str) -> Reply {
    user.get(&format!("/v1/topics/{file_name}?project=kiln")).await
}

async fn act(user: &User, file_name: &str, action: &str, mut request: Value) -> Reply {
    request["project"] = "kiln".into();
    user.post(&format!("/v1/topics/{file_name}/{action}"), request).await
}

async fn file_names(user: &User, project: &str) -> Vec<String> {
    let page = user.get(&format!("/v1/topics?project={project}&page_size=1000")).await.ok();
    items(&page["topics"]).iter().map(|topic| text(&topic["file_name"]).to_owned()).collect()
}

/// The index below its heading and guidance, without blank lines.
async fn index_lines(user: &User) -> Vec<String> {
    let index = get(user, "MEMORY.md").await.ok();
    text(&index["text"])
        .lines()
        .skip(3)
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The result of a call of the `memory` tool that worked, about the project `kiln`.
async fn call(user: &User, operation: &str, arguments: Value) -> (String, Value) {
    let reply = user.profile_tool("markdown", "memory", completed(operation, arguments)).await;
    (reply.ok(), reply.data().clone())
}

async fn refused(user: &User, operation: &str, arguments: Value, message: &str) {
    user.profile_tool("markdown", "memory", completed(operation, arguments)).await.refused(message);
}

fn completed(operation: &str, mut arguments: Value) -> Value {
    (arguments["operation"], arguments["project_id"]) = (operation.into(), "kiln".into());
    arguments
}

/// Writes a topic that is described by its name, and returns its path.
async fn write(user: &User, scope: &str, name: &str, body: &str) -> String {
    call(user, "write", json!({"scope": scope, "name": name, "description": name, "body": body}))
        .await
        .0
}

/// Each entry of a reply, as `scope:path`.
async fn found(user: &User, operation: &str, arguments: Value) -> Vec<String> {
    let (_, data) = call(user, operation, arguments).await;
    let place = |entry: &Value| format!("{}:{}", text(&entry["scope"]), text(&entry["path"]));
    items(&data["entries"]).iter().map(place).collect()
}
