//! Whatever goes wrong, the agent goes on.

use std::{
    future,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{
    Router,
    body::Body,
    extract::Request,
    response::{IntoResponse as _, Response},
};
use serde_json::json;
use tonic::Status;
use tower::ServiceExt as _;

use super::{NO_HURRY, Workspace, hook, line_of, turn};
use crate::harness::{MockServer, Outcome, Port, User, one_user, text};

/// The same user behind a server that passes on each call, unless `refusal` has one for its path.
async fn behind(
    user: &User,
    refusal: impl Fn(&str) -> Option<Status> + Clone + Send + Sync + 'static,
) -> User {
    let channel = user.channel();
    let relay = async move |request: Request| -> Response {
        if let Some(status) = refusal(request.uri().path()) {
            return status.into_http::<Body>();
        }
        channel.oneshot(request.map(tonic::body::Body::new)).await.unwrap().into_response()
    };
    user.at(MockServer::start(Router::new().fallback(relay)).await.url())
}

#[tokio::test]
async fn no_hook_fails_when_the_server_is_down_hung_limiting_or_refusing() {
    let (deployment, ilse) = one_user().await;
    let (workspace, vacant) = (Workspace::new(), Port::reserve());
    workspace.record(&[turn(0, "user", "Hello")]);
    let hung = MockServer::start(Router::new().fallback(future::pending::<()>)).await;
    // A limited save would go on trying after the test.
    let limit = |path: &str| match path.ends_with("BatchCreateMemories") {
        true => Some(Status::unavailable("try later")),
        false => Some(Status::resource_exhausted("slow down")),
    };
    for user in [
        ilse.at(format!("http://{}", vacant.address())),
        ilse.at(hung.url()),
        behind(&ilse, limit).await,
        deployment.caller(Some("forged")),
    ] {
        let run = async |event: serde_json::Value| {
            Outcome::of(&mut user.command(&["hook"]), &event.to_string()).await
        };
        let start = run(workspace.event("SessionStart")).await.json();
        assert!(text(&start["systemMessage"]).contains("no brief"), "{start}");
        assert!(text(&start["hookSpecificOutput"]["additionalContext"]).contains("`hive`"));
        for event in [workspace.prompt("Hello"), workspace.event("PreCompact")] {
            let outcome = run(event).await;
            assert!(outcome.stderr.starts_with("warning"), "{outcome:?}");
            assert_eq!(outcome.ok(), "");
        }
    }
}

#[tokio::test]
async fn bad_input_and_bad_settings_are_named_and_block_nothing() {
    let (_deployment, ilse) = one_user().await;
    let workspace = Workspace::new();
    let prompt = workspace.prompt("Hello").to_string();
    for (setting, input, cause) in [
        (NO_HURRY, "", "reading the event"),
        (NO_HURRY, r#"{"hook_event_name": "UserPromptSubmit", "cwd": "."}"#, "`prompt`"),
        (("SCRUBJAY_URL", "memory.example"), &prompt, "--url"),
        (("CLAUDE_PLUGIN_OPTION_URL", "memory.example"), &prompt, "the plugin's URL"),
    ] {
        let outcome = Outcome::of(ilse.command(&["hook"]).envs([NO_HURRY, setting]), input).await;
        assert!(outcome.stderr.contains(cause), "{outcome:?}");
        assert_eq!(outcome.ok(), "");
    }
    assert_eq!(hook(&ilse, &workspace.event("Notification")).await, "");
}

#[tokio::test]
async fn a_part_that_is_refused_is_left_out_alone() {
    let (_deployment, ilse) = one_user().await;
    let fact = ilse.remember("The queen is marked blue").await;
    let parts = json!({"name": "Swarms", "description": "What to do in May"});
    ilse.post("/v1/topics", json!({"project": "hive", "parts": parts})).await.ok();
    let workspace = Workspace::new();
    let event = workspace.event("SessionStart").to_string();
    let without = async |call: &'static str| {
        let refusal = move |path: &str| path.ends_with(call).then(|| Status::permission_denied(""));
        let mut command = behind(&ilse, refusal).await.command(&["hook"]);
        let answer = Outcome::of(command.envs([NO_HURRY]), &event).await.json();
        text(&answer["hookSpecificOutput"]["additionalContext"]).to_owned()
    };

    let context = without("GetTopic").await;
    assert!(line_of(&context, &fact).contains("queen") && !context.contains("May"), "{context}");
    let context = without("GetBrief").await;
    assert!(context.contains("May") && !context.contains("queen"), "{context}");
}

#[tokio::test]
async fn saving_waits_out_a_rate_limit() {
    let (_deployment, ilse) = one_user().await;
    let (workspace, was_limited) = (Workspace::new(), Arc::new(AtomicBool::new(false)));
    workspace.record(&[turn(0, "user", "Hello")]);
    let once = move |path: &str| {
        let limits =
            path.ends_with("BatchCreateMemories") && !was_limited.swap(true, Ordering::SeqCst);
        limits.then(|| Status::resource_exhausted("slow down"))
    };
    hook(&behind(&ilse, once).await, &workspace.event("SessionEnd")).await;
    assert_eq!(ilse.list().await, ["Hello"]);
}
