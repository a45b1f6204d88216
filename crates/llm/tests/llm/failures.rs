//! How failures are sorted, and what they may say.

use std::{fs, time::Duration};

use scrubjay_core::{
    Error,
    language_model::{FAILED, LanguageModel as _, REFUSED, TIMED_OUT},
};
use scrubjay_llm::{RemoteModel, Settings};
use scrubjay_provider::Provider::{self, *};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpSocket};
use tracing::{Level, instrument::WithSubscriber as _};

use crate::server::*;

const UNAVAILABLE: &str = "unavailable";

/// An error in the provider's form, which quotes all that must not be passed on.
fn complaint(provider: Provider) -> Value {
    let message = format!("{KEY} may not say {INPUT}");
    match provider {
        OpenAi => json!({"error": {"message": message, "type": "error", "code": null}}),
        Anthropic => json!({"type": "error", "error": {"type": "api_error", "message": message}}),
        Gemini => json!({"error": {"code": 400, "message": message, "status": "UNKNOWN"}}),
        Bedrock => json!({"message": message}),
    }
}

async fn fails(model: &RemoteModel, reason: &str, cause: &str) -> Error {
    let error = model.complete(&prompt()).await.unwrap_err();
    assert_eq!((&*error.reason, error.is_transient()), (reason, reason == UNAVAILABLE), "{error}");
    assert!(error.message.contains(cause), "{error}");
    for secret in [KEY, "Odile", "127.0.0.1"] {
        assert!(!error.message.contains(secret), "{error}");
    }
    error
}

#[tokio::test]
async fn each_status_has_its_reason_after_one_call() {
    for provider in [OpenAi, Anthropic, Gemini, Bedrock] {
        let server = Server::answering(200, json!({})).await;
        let model = server.model(provider, "m");
        let cases = [
            (200, FAILED, "no text"),
            (307, REFUSED, "URL"),
            (400, REFUSED, "model"),
            (401, REFUSED, "key"),
            (403, REFUSED, "key"),
            (404, REFUSED, "URL"),
            (429, UNAVAILABLE, "429"),
            (500, FAILED, "500"),
            (502, UNAVAILABLE, "502"),
            (503, UNAVAILABLE, "503"),
            (504, FAILED, "504"),
            (529, UNAVAILABLE, "529"),
        ];
        for (status, reason, cause) in cases {
            server.answer(status, complaint(provider));
            server.add_header("location", "/elsewhere");
            assert_eq!(fails(&model, reason, cause).await.retry_after, None);
        }
        assert_eq!(server.calls(), cases.len());
    }
}

#[tokio::test]
async fn a_spent_quota_is_a_refusal() {
    for (provider, status, error) in [
        (OpenAi, 429, json!({"code": "insufficient_quota"})),
        (Anthropic, 429, json!({"details": {"error_code": "enforced_spend_limit_reached"}})),
        (Anthropic, 400, json!({"message": "Your credit balance is too low"})),
        (Anthropic, 400, json!({"message": "You have reached your specified API usage limits"})),
    ] {
        let server = Server::answering(status, json!({"error": error})).await;
        fails(&server.model(provider, "m"), REFUSED, "quota").await;
    }
}

#[tokio::test]
async fn a_declined_text_is_a_refusal_even_with_part_of_a_reply() {
    let refusal = json!({"role": "assistant", "content": null, "refusal": INPUT});
    let notice = json!({"role": "assistant", "content": [{"text": "Blocked."}]});
    for (provider, reply) in [
        (OpenAi, openai_reply(r#"{"ci"#, "content_filter")),
        (OpenAi, json!({"choices": [{"message": refusal, "finish_reason": "stop"}]})),
        (Anthropic, json!({"content": [], "stop_reason": "refusal", "usage": {}})),
        (Gemini, json!({"candidates": [{"finishReason": "SAFETY"}]})),
        (Gemini, json!({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}})),
        (Bedrock, json!({"output": {"message": notice}, "stopReason": "guardrail_intervened"})),
    ] {
        let server = Server::answering(200, reply).await;
        fails(&server.model(provider, "m"), REFUSED, "declined").await;
    }
}

#[tokio::test]
async fn no_call_goes_out_while_a_retry_after_stands() {
    let server = Server::answering(429, complaint(OpenAi)).await;
    let model = server.model(OpenAi, "m");
    server.add_header("retry-after", "0");
    fails(&model, UNAVAILABLE, "429").await;
    server.add_header("retry-after", "600");
    let wait = fails(&model, UNAVAILABLE, "429").await.retry_after.unwrap();
    assert_eq!(wait, Duration::from_secs(600));

    let rest = fails(&model, UNAVAILABLE, "pause").await.retry_after.unwrap();
    assert!((wait / 2..=wait).contains(&rest));
    assert_eq!(server.calls(), 2);
}

#[tokio::test]
async fn geminis_retry_delay_is_a_retry_after() {
    let busy = json!({"error": {"code": 429, "details": [{"retryDelay": "600s"}]}});
    let server = Server::answering(429, busy).await;
    let error = fails(&server.model(Gemini, "m"), UNAVAILABLE, "429").await;
    assert_eq!(error.retry_after, Some(Duration::from_secs(600)));
}

#[tokio::test]
async fn a_refused_connection_is_an_outage() {
    let closed = TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/?key={KEY}", closed.local_addr().unwrap());
    fails(&RemoteModel::new(settings(&url, OpenAi, "m")).unwrap(), UNAVAILABLE, "reached").await;
}

#[tokio::test]
async fn a_server_that_never_answers_times_out() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let hasty = Settings { timeout: Duration::from_secs(2), ..settings(&url, OpenAi, "m") };
    fails(&RemoteModel::new(hasty).unwrap(), TIMED_OUT, "in time").await;
}

#[tokio::test]
async fn the_most_detailed_log_holds_no_prompt_reply_or_key() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let log = tracing_subscriber::fmt().with_max_level(Level::TRACE);
    let server = Server::answering(400, json!({"error": format!("temperature {INPUT}")})).await;
    let model = server.model(OpenAi, "m");
    let calls = async {
        model.complete(&prompt()).await.unwrap_err();
        server.answer(200, openai_reply(REPLY, "stop"));
        model.complete(&prompt()).await.unwrap();
    };
    calls.with_subscriber(log.with_writer(file.reopen().unwrap()).finish()).await;

    let log = fs::read_to_string(file.path()).unwrap();
    for secret in [KEY, "Lyon", "127.0.0.1"] {
        assert!(!log.contains(secret), "{log}");
    }
}
