//! Attaching, tokens and sizes.

use reqwest::Method;
use scrubjay_core::Role;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader},
    net::TcpStream,
};

use super::{Office, assert_has, assert_refused, each, one_desk, parsed};
use crate::harness::{
    INTERNAL_KEY, Outcome, Port, Reply, SECRET, Service, StdioClient, greeting, within_patience,
};

const KEY: &str = "example-activity-key-not-for-use";

/// Sends the head of a bundle and then `rest`, and returns the first line of the answer.
async fn answer_to(office: &Office, rest: &str) -> String {
    let mut stream = BufReader::new(TcpStream::connect(office.port.address()).await.unwrap());
    let request = format!(
        "POST /api/ingest/bundle HTTP/1.1\r\nhost: localhost\r\nauthorization: {}\r\n{rest}",
        office.client("ilse").authorization(),
    );
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut line = String::new();
    within_patience("it answers", stream.read_line(&mut line)).await.unwrap();
    line
}

#[tokio::test]
async fn the_app_attaches_and_what_it_captures_reaches_the_local_users_tools() {
    let office = Office::start_with(&[("KG_MCP_TOKEN", KEY)]).await;
    let health = office.caller(None).get("/health").await.ok();
    assert_has(&health, json!({"status": "ok", "service": "neural-memory"}));
    assert!(health["version"].is_string());

    let app = office.caller(Some(KEY));
    let is_cluster = office.deployment.is_cluster();
    let config = json!({
        "llm_enabled": false, "llm_mode": "disabled", "litellm_model": "", "gemini_model": "",
        "mcp_port": office.port.address().port(),
        "storage_mode": if is_cluster { "open_local_neo4j" } else { "embedded_sqlite" },
    });
    assert_eq!(app.get("/api/config").await.ok(), config);

    let now = scrubjay_core::time::now().strftime("%FT%TZ").to_string();
    let focus = json!({
        "project_id": "default", "event_type": "window_focus", "timestamp": now,
        "data": {"app": "Mail", "window": "Roof quote", "reason": "focus_change", "has_screenshot": "false"},
        "text_content": "App: Mail | Title: Roof quote | Reason: focus_change",
    });
    assert_has(&app.event(focus.clone()).await, focus);
    let typed = app.bundle(json!({
        "project_id": "default", "timestamp": now, "app": "Mail", "window_title": "Roof quote",
        "keystrokes_typed": "We decided to go with the slate roof.",
        "mouse_actions": ["enter_pressed"], "trigger_reason": "enter_pressed",
    }));
    assert_eq!(typed.await["timestamp"], now);
    office.client("local").native.settle().await;
    let graph = app.get("/api/graph/data").await.ok();
    assert_eq!(graph["nodes"][0]["labels"], json!(["Decision"]), "{graph}");

    let mut command = office.deployment.caller(None).command(&["mcp", "--profile", "activity"]);
    command.env("SCRUBJAY_SECRET", SECRET);
    let mut stdio = StdioClient::start(command).await;
    let decisions = parsed(&stdio.tool("recall_decisions", json!({"topic": "slate"})).await.ok());
    assert_eq!(each(&decisions, "id"), [graph["nodes"][0]["id"].as_str().unwrap()]);
    stdio.close().await;
}

#[tokio::test]
async fn every_route_but_health_needs_the_right_token() {
    let office = Office::start_with(&[("SCRUBJAY_ACTIVITY_KEY", KEY)]).await;
    let posts = "ingest/bundle ingest/event ingest/slice search/deep memory/consolidate \
        memory/dream memory/commitments/1";
    let gets = "memory/reflections memory/briefing graph/data config";
    for (method, routes) in [(Method::POST, posts), (Method::GET, gets)] {
        for route in routes.split_whitespace() {
            for (token, status) in [(None, 401), (Some("another-key"), 403)] {
                let request =
                    office.caller(token).request(method.clone(), &format!("/api/{route}"));
                assert_refused(&Reply::to(request).await, status, "token");
            }
        }
    }
    let holder = office.caller(Some(KEY));
    holder.get("/api/memory/briefing").await.ok();
    holder.native.get("/v1/memories").await.refused(401, "token");
    assert_refused(&holder.get("/v1/memories").await, 404, "Not Found");

    let reader = office.join(office.deployment.user_in_role("default", "odile", Role::Reader));
    assert_refused(&reader.post("/api/ingest/bundle", json!({})).await, 403, "writer");
}

#[tokio::test]
async fn it_lists_seven_tools_under_the_other_systems_name() {
    let (_office, ilse) = one_desk().await;
    let server = ilse.mcp("initialize", greeting("2025-06-18")).await;
    assert_eq!(server["serverInfo"]["name"], "Neural Memory");
    let names = "recall_decisions recall_commitments recall_meetings get_daily_briefing search \
        get_project_context save_project_context";
    assert_eq!(each(&ilse.mcp("tools/list", json!({})).await["tools"], "name").join(" "), names);
    let on_main_port = ilse.native.profile_tool("activity", "recall_meetings", json!({})).await;
    assert_eq!(on_main_port.ok(), "[]");
}

#[tokio::test]
async fn a_body_may_have_twelve_million_bytes() {
    let (office, _) = one_desk().await;
    for (bytes, status) in [(12_000_000, "100"), (12_000_001, "413")] {
        let rest = format!("expect: 100-continue\r\ncontent-length: {bytes}\r\n\r\n");
        assert!(answer_to(&office, &rest).await.contains(status), "{bytes}");
    }
}

#[tokio::test]
async fn the_caps_can_be_set_and_hold_for_a_body_that_declares_no_length() {
    let office = Office::start_with(&[
        ("MAX_REQUEST_BYTES", "500"),
        ("MAX_TEXT_CHARS", "5"),
        ("MAX_SCREENSHOT_BASE64_CHARS", "8"),
    ])
    .await;
    for (bytes, status) in [(500, "200"), (501, "413")] {
        let body = format!("{:bytes$}", "{}");
        let rest = format!("transfer-encoding: chunked\r\n\r\n{bytes:x}\r\n{body}\r\n0\r\n\r\n");
        assert!(answer_to(&office, &rest).await.contains(status), "{bytes}");
    }
    let ilse = office.client("ilse");
    for (field, limit) in [("keystrokes_typed", "is 5"), ("screenshot_base64", "is 8")] {
        let reply = ilse.post("/api/ingest/bundle", json!({field: "AAAAAAAAAAAA"})).await;
        assert_refused(&reply, 422, limit);
    }
}

#[tokio::test]
async fn mistaken_settings_stop_the_server() {
    let Office { deployment, .. } = &Office::stopped().await;
    for (name, value, cause) in [
        ("MAX_REQUEST_BYTES", "12 MB", "MAX_REQUEST_BYTES"),
        ("MAX_TEXT_CHARS", "16001", "to 16000"),
        ("KG_MCP_TOKEN", SECRET, "must differ"),
    ] {
        let mut serve = deployment.serve(deployment.first(Service::Gateway), "127.0.0.1:0");
        assert_eq!(Outcome::of(serve.env(name, value), "").await.failed(cause), 2);
    }
}

#[tokio::test]
async fn with_the_services_down_it_answers_503() {
    let (mut office, nowhere) = (Office::stopped().await, Port::reserve());
    let id = office.deployment.first(Service::Gateway);
    let gateway = &mut office.deployment[id];
    gateway.set("SCRUBJAY_ROLE", "gateway");
    gateway.set("SCRUBJAY_INTERNAL_KEY", INTERNAL_KEY);
    gateway.set("SCRUBJAY_LLM_URL", &format!("http://{}/v1", nowhere.address()));
    gateway.set("SCRUBJAY_LLM_MODEL", "scripted");
    // A token would be refused, since nobody can say whether it has been revoked.
    gateway.set("SCRUBJAY_TOKENLESS_USER", "ilse");
    for peer in ["INGEST", "SEARCH", "GRAPH", "CONSOLIDATOR", "TASKS"] {
        gateway.set(&format!("SCRUBJAY_{peer}_URL"), &format!("http://{}", nowhere.address()));
    }
    office.deployment.spawn(id);
    office.deployment[id].answers("/openapi.json", 200).await;

    let ilse = office.caller(None);
    assert_eq!(ilse.get("/health").await.status, 503);
    assert_refused(&ilse.post("/api/ingest/bundle", json!({})).await, 503, "ingest");
    assert_refused(&ilse.trigger("/api/memory/dream").await, 503, "consolidator");
    assert!(ilse.use_tool("recall_decisions", json!({})).await[0]["error"].is_string());
    assert_has(
        &ilse.get("/api/config").await.ok(),
        json!({"llm_enabled": true, "litellm_model": "scripted", "storage_mode": "open_local_neo4j"}),
    );
}
