//! Sending secrets through every route that takes text.

use axum::{
    Router,
    response::{Html, Redirect},
    routing::get,
};
use base64::{Engine as _, prelude::BASE64_STANDARD};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    planted::{WORD, all, key, pdf, private_key},
    stage::Stage,
};
use crate::harness::{MockServer, Reply, User, grpc, items, text};

pub(super) async fn plant_everywhere(stage: &mut Stage) {
    memories(stage).await;
    models(stage).await;
    knowledge(stage).await;
    tasks(&stage.ilse).await;
    activity(&stage.ilse).await;
    topics(stage).await;
    plant(&stage.ilse, "/v1/tokens", json!({"name": key()})).await;
    commands(stage).await;
    native_tools(stage).await;
    team_profile(stage).await;
    activity_profile(stage).await;
    other_profiles(stage).await;
}

/// Makes a call whose reply must say that something was redacted.
async fn plant(user: &User, path: &str, body: Value) -> Value {
    let reply = user.post(path, body).await.ok();
    assert!(!items(&reply["redactions"]).is_empty(), "{path}: {reply}");
    reply
}

/// A memory with a secret in every field that takes text.
fn riddled(opening: &str) -> Value {
    let key = key();
    json!({
        "content": all(opening), "title": key, "tags": [key], "speaker": key, "thread": key,
        "metadata": {&key: all("A value"), "db_password": WORD},
        "facets": {"category": key, "domain": key, "concepts": [key]},
        "details": {"rationale": all("A reason"), "attendees": [key], "section": key},
        "source": {"client": key, "uri": format!("https://ilse:{WORD}@example.com/?k={key}")},
        "entities": [{"name": key, "type": key, "aliases": [key]}],
        "facts": [{"subject": "Staging", "relation": "uses", "object": key}],
    })
}

async fn memories(Stage { ilse, .. }: &Stage) {
    let memory = plant(ilse, "/v1/memories", riddled("REST")).await;
    assert!(!items(&ilse.edit(&memory, riddled("An edit")).await.ok()["redactions"]).is_empty());
    plant(ilse, "/v1/memories/batch", json!({"memories": [riddled("A batch")]})).await;
    ilse.grpc().ingest().create_memory(grpc::memory_request(&all("gRPC"))).await.unwrap();

    let mut imported = riddled("An import");
    imported["source"]["former_id"] = "old-1".into();
    let row = json!({"memory": {"memory": imported, "versions": [riddled("A version")]}});
    let reply = plant(ilse, "/v1/memories/import", json!({"rows": [row]})).await;
    assert_eq!(reply["outcomes"][0]["result"], "added", "{reply}");
}

/// What goes to a language model, an embedder or a reranker, and what a model answers.
async fn models(Stage { ilse, model, .. }: &Stage) {
    let fact = json!({"content": all("A model's fact"), "entities": [{"name": key()}]});
    model.gives("A conversation", json!([fact]));
    let job = &ilse.converse("chat", &[("user", &all("A conversation"))]).await["job"];
    assert_eq!(ilse.job_reaches(job, "completed").await["stored"], 1);

    let lesson = json!({"text": all("A model's lesson"), "entities": [key()]});
    model.says("A lesson", &format!("```json\n{}\n```", json!({"insights": [lesson]})));
    let request = json!({"text": all("A lesson"), "domains": [key()], "git": {"repo": key()}});
    assert_eq!(plant(ilse, "/v1/insights", request).await["fallback_reason"], "");

    assert!(!ilse.recall(&all("A query")).await.is_empty());
    for path in ["/v1/recall/by-use", "/v1/graph/search"] {
        ilse.post(path, json!({"query": all("A query")})).await.ok();
    }
}

/// Its first page links to a signed address, and to two pages that lead to one.
async fn site() -> MockServer {
    let signed = format!("/signed?k={}", key());
    let index = format!(
        "<title>{0}</title><main><h1 id='{WORD}'>Keys {0}</h1><p>{1}</p><pre>{2}</pre>\
        <a href='{signed}'>one</a> <a href='/moved'>two</a> <a href='/away'>three</a></main>",
        key(),
        all("A page").replace("ghp_", "ghp&#95;"),
        private_key(400),
    );
    let away = format!("/private?k={}", key());
    let routes = Router::new()
        .route("/", get(Html(index)))
        .route("/signed", get(Html(format!("<main>{}</main>", all("A signed page")))))
        .route("/moved", get(Redirect::temporary(&signed)))
        .route("/away", get(Redirect::temporary(&away)))
        .route("/robots.txt", get("User-agent: *\nDisallow: /private"));
    MockServer::start(routes).await
}

async fn knowledge(Stage { ilse, .. }: &Stage) {
    let (learn, site) = ("/v1/knowledge/ops/learn", site().await);
    plant(ilse, "/v1/knowledge", json!({"name": "ops", "description": all("A base")})).await;
    plant(ilse, learn, json!({"content": all("A text"), "document": key()})).await;
    for (document, file) in [
        ("keys.md", format!("# {}\n\n{}\n\n{}", key(), all("A file"), private_key(100))),
        ("keys.pdf", pdf(&all("A PDF").replace('\n', " "))),
    ] {
        let upload = json!({"document": document, "content_base64": BASE64_STANDARD.encode(file)});
        plant(ilse, learn, upload).await;
    }
    plant(ilse, learn, json!({"url": site.url()})).await;
    let crawl = ilse.post(learn, json!({"url": site.url(), "crawl": true})).await.ok();
    ilse.job_reaches(&crawl["job"], "partial").await;
    let refresh = ilse.post("/v1/knowledge/ops/refresh", json!({})).await.ok();
    ilse.job_reaches(&refresh["job"], "partial").await;

    let with_password = site.url().replace("//", &format!("//ilse:{WORD}@"));
    for url in [with_password, format!("{}/?k={}", site.url(), key())] {
        ilse.post(learn, json!({"url": url, "crawl": true})).await.refused(400, "password");
    }
}

async fn tasks(ilse: &User) {
    let (key, payload) = (key(), json!({"password": WORD, "log": all("A log")}).to_string());
    let task = json!({"id": "t1", "title": all("A task"), "description": all("More")});
    plant(ilse, "/v1/tasks", task).await;
    plant(ilse, "/v1/tasks/claim", json!({"id": "t1", "actor": key, "paths": [key]})).await;
    plant(ilse, "/v1/tasks/t1/locks", json!({"paths": [format!("app/{key}")]})).await;
    plant(ilse, "/v1/tasks/t1/events", json!({"event_type": key, "payload": payload})).await;
    let done = json!({"status": "done", "reason": all("Why"), "evidence": all("Proof")});
    plant(ilse, "/v1/tasks/t1/transition", done).await;

    let task = json!({"id": "t2", "title": all("Old"), "status": "todo", "assignee": key});
    let event = json!({"id": "e1", "event_type": "note", "actor": key, "payload": payload});
    let imported = json!({"tasks": [{"task": task, "events": [event]}]});
    let reply = plant(ilse, "/v1/tasks/import", imported).await;
    assert_eq!(reply["outcomes"][0]["result"], "added", "{reply}");
}

async fn activity(ilse: &User) {
    let event = json!({
        "type": key(), "app": key(), "window": key(), "url": format!("https://example.com/{}", key()),
        "text": all("We decided that billing"), "data": {key(): all("A value")},
    });
    assert_eq!(plant(ilse, "/v1/activity/events", event).await["ignored"], false);
    ilse.post("/v1/activity/settings", json!({"own_rules": {"titles": [key()]}})).await.ok();
}

async fn topics(Stage { ilse, .. }: &Stage) {
    let file = format!(
        "---\nname: Keys\ndescription: {}\npassword: {WORD}\n---\n{}",
        key(),
        all("A topic")
    );
    plant(ilse, "/v1/topics", json!({"file_name": "keys.md", "text": file})).await;
    plant(ilse, "/v1/topics", json!({"file_name": "MEMORY.md", "text": all("An index")})).await;
    let parts = json!({"name": key(), "description": key(), "body": all("Parts"), "origin": key()});
    plant(ilse, "/v1/topics", json!({"parts": parts})).await;
    plant(ilse, "/v1/topics/keys.md/rename", json!({"new_file_name": key() + ".md"})).await;
}

async fn commands(stage: &Stage) {
    let (ilse, secrets) = (&stage.ilse, all("A command"));
    let memory = ilse.remember("A draft").await;
    let table = stage.file("notes.csv", &format!("Note,Tags\n\"{}\",{}\n", all("A row"), key()));
    for arguments in [
        &["remember", &secrets][..],
        &["insight", "add", &secrets],
        &["kb", "add", "ops", &stage.file("runbook.txt", &secrets)],
        &["task", "add", &secrets, "--id", "t3"],
        &["task", "note", "t3", &secrets],
        &["revise", text(&memory["id"]), "--content", &all("A revision")],
        &["import", &table],
    ] {
        let outcome = ilse.cli(arguments).await;
        assert!(outcome.stderr.contains("Redacted: private_key in "), "{outcome:?}");
        outcome.ok();
    }

    stage.file("notes/MEMORY.md", &all("A synced index"));
    let synced = stage.file("notes/synced.md", &all("A synced file"));
    let report =
        ilse.cli(&["sync", synced.trim_end_matches("synced.md"), "--project", "hive"]).await;
    assert!(format!("{report:?}").contains("the server has redacted"), "{report:?}");
    report.ok();
}

async fn native_tools(stage: &mut Stage) {
    let secrets = all("A tool");
    for (tool, arguments) in [
        ("native/remember", json!({"content": secrets})),
        ("native/remember", json!({"messages": [{"role": "user", "content": secrets}]})),
        ("native/learn", json!({"name": "ops", "content": secrets})),
        ("native/task", json!({"action": "create", "id": "t4", "text": secrets})),
        ("native/task", json!({"action": "note", "id": "t4", "text": secrets})),
    ] {
        let reply = stage.tool(tool, arguments).await;
        assert!(reply.contains("Redacted: private_key in "), "{tool}: {reply}");
    }
    let memory = stage.ilse.remember("A sketch").await;
    stage.tool("native/revise", json!({"id": memory["id"], "content": all("A tool's edit")})).await;
}

async fn team_profile(stage: &mut Stage) {
    let record =
        |opening| json!({"content": all(opening), "category": "workflow", "tags": [key()]});
    let talk = |opening| json!({"messages": [{"role": "user", "content": all(opening)}]});
    stage.tool("team/remember", record("A team's tool")).await;
    stage.tool("team/remember_conversation", talk("A team's talk")).await;

    let (listener, memory) = (stage.at("team"), stage.ilse.remember("A team's draft").await);
    for (path, body) in [("/v1/memories/raw", record("A route")), ("/v1/memories", talk("A route"))]
    {
        assert_eq!(listener.post(path, body).await.status, 202);
    }
    let edit = listener.request(Method::PUT, &format!("/v1/memories/{}", text(&memory["id"])));
    Reply::to(edit.json(&record("A team's edit"))).await.ok();
}

async fn activity_profile(stage: &mut Stage) {
    let (key, secrets, day) = (key(), all("We decided that capture"), "2026-03-02T09:00:00Z");
    let listener = stage.at("activity");
    for (route, body) in [
        (
            "bundle",
            json!({"window_title": key, "keystrokes_typed": secrets, "mouse_actions": [key]}),
        ),
        ("event", json!({"event_type": "note", "text_content": secrets, "data": {"a": [secrets]}})),
        ("slice", json!({"start_time": day, "end_time": day, "summary": secrets})),
    ] {
        listener.post(&format!("/api/ingest/{route}"), body).await.ok();
    }
    let context = json!({"project_id": "ops", "context": {"password": WORD, "notes": secrets}});
    stage.tool("activity/save_project_context", context).await;
}

async fn other_profiles(stage: &mut Stage) {
    let (key, secrets, site) = (key(), all("A profile"), site().await);
    let id = &stage.ilse.remember("A profile's draft").await["id"];
    let payload = json!({"log": secrets}).to_string();
    for (tool, arguments) in [
        ("lifecycle/memory_store", json!({"content": secrets, "tags": [key], "source": key})),
        ("lifecycle/memory_update", json!({"id": id, "content": all("An update")})),
        ("lifecycle/memory_recall", json!({"query": secrets})),
        (
            "markdown/memory",
            json!({"operation": "write", "force": true, "scope": "user", "name": format!("Ops {key}"), "description": "How to deploy", "body": secrets}),
        ),
        ("insights/store_insight", json!({"text": secrets, "domain": key, "repo": key})),
        (
            "insights/add_subject_relation",
            json!({"from_name": key, "from_kind": "repo", "to_name": "billing", "to_kind": "project", "relation_type": "contains"}),
        ),
        (
            "insights/add_knowledge_base",
            json!({"name": "wiki", "url": site.url(), "description": secrets, "scrape_only": true}),
        ),
        ("insights/create_task", json!({"task_id": "t5", "title": secrets, "owner": key})),
        (
            "insights/assign_task_locks",
            json!({"task_id": "t5", "resources": [format!("lib/{key}")]}),
        ),
        (
            "insights/append_task_event",
            json!({"task_id": "t5", "event_type": "note", "actor": key, "payload_json": payload}),
        ),
        (
            "insights/transition_task",
            json!({"task_id": "t5", "from_state": "todo", "to_state": "canceled", "actor": key, "expected_version": 0, "reason": secrets}),
        ),
    ] {
        stage.tool(tool, arguments).await;
    }
}
