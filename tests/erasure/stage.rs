//! A deployment in which users leave a word in everything that they can write.

use axum::{Router, response::Html, routing::get};
use scrubjay_core::Role;
use serde_json::{Value, json};

use crate::harness::{Deployment, MockModel, MockServer, User, items};

pub(super) struct Stage {
    pub(super) deployment: Deployment,
    /// Of the tenant `heron`.
    pub(super) admin: User,
    model: MockModel,
}

impl Stage {
    pub(super) async fn start() -> Self {
        let model = MockModel::start().await;
        let settings = [("SCRUBJAY_CRAWL_ALLOW", "127.0.0.1"), ("SCRUBJAY_CRAWL_DELAY", "0")];
        let deployment = model.deployment(&settings).await;
        Self { admin: deployment.user_in_role("heron", "osk", Role::Admin), deployment, model }
    }

    /// Their task has the id `task`.
    pub(super) async fn plant(&self, user: &User, word: &str, task: &str) {
        let memory = edited_memory(user, word).await;
        let shared = json!({"content": format!("The {word} kiln is free"), "visibility": "shared", "project": "kiln", "request_id": word});
        let link = json!({"source_id": user.store(shared).await["id"], "target_id": memory["id"], "relation": "relates_to"});
        user.post("/v1/links", link).await.ok();
        let old = user.remember(&format!("The {word} shelf is oak")).await;
        user.store(json!({"content": format!("The {word} shelf is ash"), "replaces": [old["id"]]}))
            .await;
        let archived = user.remember(&format!("Nobody needs {word} now")).await;
        user.edit(&archived, json!({"state": "archived"})).await.ok();

        self.model.gives(word, json!([{"content": format!("They are fond of {word}")}]));
        let talk = user.converse(word, &[("user", &format!("I do like {word}"))]).await;
        assert_eq!(user.job_reaches(&talk["job"], "completed").await["stored"], 1);

        let page = Html(format!("<main>The handbook of {word} is short</main>"));
        let site = MockServer::start(Router::new().route(&format!("/{word}"), get(page))).await;
        let learn = format!("/v1/knowledge/{task}/learn");
        user.post(&learn, json!({"content": format!("Wedge {word} twice"), "document": word}))
            .await
            .ok();
        // Its one page cannot be read, so the job stays failed, with its frontier.
        let crawl = json!({"url": format!("{}/{word}/missing", site.url()), "crawl": true});
        user.job_reaches(&user.post(&learn, crawl).await.ok()["job"], "failed").await;

        let topic = format!("---\nname: {word}\ndescription: On {word}\n---\nAll about {word}");
        for (path, body) in [
            ("/v1/topics", json!({"file_name": format!("{word}.md"), "text": topic})),
            ("/v1/activity/events", json!({"app": "Notes", "window": word})),
            ("/v1/activity/settings", json!({"own_rules": {"titles": [format!("{word} diary")]}})),
            ("/v1/lifecycle", json!({"key": "decay.growth_factor", "value": "3"})),
            ("/v1/tokens", json!({"name": word})),
            ("/v1/runs", json!({"own": true})),
            ("/v1/tasks", json!({"id": task, "title": word, "description": word})),
            (&format!("/v1/tasks/{task}/locks"), json!({"paths": [word]})),
            (&format!("/v1/tasks/{task}/events"), json!({"event_type": word})),
        ] {
            user.post(path, body).await.ok();
        }
        user.status_reaches("/pending", 0).await;
    }
}

/// A memory with the word in its text, an earlier version, its entities and its facts.
pub(super) async fn edited_memory(user: &User, word: &str) -> Value {
    let version = |verb| {
        json!({
            "content": format!("The glaze {word} {verb}"), "tags": [word],
            "entities": [{"name": word, "type": "topic", "aliases": [format!("{word} blue")]}],
            "facts": [{"subject": word, "relation": "needs", "object": "cobalt"}],
        })
    };
    let memory = user.store(version("runs")).await;
    user.status_reaches("/pending", 0).await;
    user.edit(&memory, version("crawls")).await.ok();
    user.status_reaches("/pending", 0).await;
    memory
}

/// Makes an erasure that must leave nothing, and returns its receipt.
pub(super) async fn erase(user: &User, request: Value) -> Value {
    let receipt = user.post("/v1/erasures", request).await.ok();
    assert_eq!(receipt["complete"], true, "{receipt}");
    assert!(items(&receipt["tables"]).iter().all(|rows| rows["left"] == 0), "{receipt}");
    receipt
}

pub(super) fn erased(receipt: &Value, table: &str) -> i64 {
    let rows = items(&receipt["tables"]).iter().find(|rows| rows["table"] == table);
    rows.unwrap_or_else(|| panic!("{table} was not checked: {receipt}"))["erased"].as_i64().unwrap()
}
