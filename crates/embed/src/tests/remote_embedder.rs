//! Each provider's embedding API, against servers on loopback.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse as _, Response},
    routing::post,
};
use parking_lot::Mutex;
use scrubjay_core::{Result, Vector, embedder::Embedder as _};
use scrubjay_provider::Provider::{self, *};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::texts;
use crate::{
    Options, install_tls,
    remote::{Account, RemoteEmbedder},
};

#[tokio::test]
async fn openai_is_sent_the_size_and_its_reply_is_put_in_order() {
    let server = Server::start(openai).await;
    server.embeds_in_order(OpenAi, "small").await;
    let body = json!({ "model": "small", "input": ["q"], "dimensions": 2 });
    server.was_sent("/embeddings", ("authorization", "Bearer sesame"), &body);
}

#[tokio::test]
async fn gemini_is_sent_a_request_for_each_text() {
    let server = Server::start(|body| {
        let embed =
            |request: &Value| json!({ "values": of(&request["content"]["parts"][0]["text"]) });
        ok(json!({ "embeddings": each(&body["requests"], embed) }))
    })
    .await;
    server.embeds_in_order(Gemini, "gemini-embedding-001").await;
    let request = json!({
        "model": "models/gemini-embedding-001",
        "content": { "parts": [{ "text": "q" }] },
        "taskType": "RETRIEVAL_QUERY",
        "outputDimensionality": 2,
    });
    let path = "/v1beta/models/gemini-embedding-001:batchEmbedContents";
    server.was_sent(path, ("x-goog-api-key", "sesame"), &json!({ "requests": [request] }));
}

#[tokio::test]
async fn gemini_embedding_2_is_told_the_purpose_in_the_text() {
    let server = Server::start(|_| ok(json!({ "embeddings": [{ "values": [1, 2] }] }))).await;
    let embedder = server.connect(Gemini, "gemini-embedding-2").await.unwrap();
    embedder.embed_query("q").await.unwrap();
    embedder.embed_passages(texts(&["a"])).await.unwrap();
    let path = "/v1beta/models/gemini-embedding-2:batchEmbedContents";
    for text in ["task: search result | query: q", "title: none | text: a"] {
        let request = json!({
            "model": "models/gemini-embedding-2",
            "content": { "parts": [{ "text": text }] },
            "outputDimensionality": 2,
        });
        server.was_sent(path, ("x-goog-api-key", "sesame"), &json!({ "requests": [request] }));
    }
}

#[tokio::test]
async fn each_bedrock_model_is_invoked_in_its_own_form() {
    let cases: [(_, Respond, _); 3] = [
        (
            "amazon.titan-embed-text-v2:0",
            |body| ok(json!({ "embedding": of(&body["inputText"]), "inputTextTokenCount": 1 })),
            json!({ "inputText": "q", "dimensions": 2 }),
        ),
        (
            "cohere.embed-english-v3",
            |body| ok(json!({ "embeddings": each(&body["texts"], of) })),
            json!({ "texts": ["q"], "input_type": "search_query", "truncate": "END" }),
        ),
        (
            "cohere.embed-v4:0",
            |body| ok(json!({ "embeddings": { "float": each(&body["texts"], of) } })),
            json!({ "texts": ["q"], "input_type": "search_query", "output_dimension": 2 }),
        ),
    ];
    for (model, respond, body) in cases {
        let server = Server::start(respond).await;
        server.embeds_in_order(Bedrock, model).await;
        let path = format!("/model/{model}/invoke");
        server.was_sent(&path, ("authorization", "Bearer sesame"), &body);
    }
}

#[tokio::test]
async fn a_model_that_refuses_to_be_told_a_size_is_asked_without() {
    let server = Server::start(|body| match body.get("dimensions") {
        Some(_) => StatusCode::BAD_REQUEST.into_response(),
        None => openai(body),
    });
    server.await.embeds_in_order(OpenAi, "ada").await;
}

#[tokio::test]
async fn a_refused_batch_is_halved_until_it_is_taken_or_is_one_text() {
    let server = Server::start(|body| {
        let inputs = body["input"].as_array().unwrap();
        if inputs.len() > 10 || inputs.contains(&json!("bad")) {
            return StatusCode::BAD_REQUEST.into_response();
        }
        openai(body)
    })
    .await;
    let embedder = server.connect(OpenAi, "small").await.unwrap();
    let passages = (1..=70).map(|length| "a".repeat(length)).collect();
    let expected = (1..=70_u8).map(|length| Vector::quantize(&[1.0, f32::from(length)]));
    assert_eq!(embedder.embed_passages(passages).await.unwrap(), Vec::from_iter(expected));

    let error = embedder.embed_passages(texts(&["a", "bad", "c"])).await.unwrap_err();
    assert_eq!(error.reason, "embedder_refused");
}

#[tokio::test]
async fn no_call_goes_out_while_a_retry_after_stands() {
    let server = Server::start(|body| match body["input"][0].as_str() {
        Some("q") => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "600")]).into_response(),
        _ => openai(body),
    })
    .await;
    let embedder = server.connect(OpenAi, "small").await.unwrap();
    let error = embedder.embed_query("q").await.unwrap_err();
    assert_eq!(error.retry_after, Some(Duration::from_secs(600)));

    let calls = server.requests.lock().len();
    let error = embedder.embed_passages(texts(&["a"])).await.unwrap_err();
    assert!(error.is_transient() && error.retry_after.is_some(), "{error}");
    assert_eq!(server.requests.lock().len(), calls);
}

#[tokio::test]
async fn geminis_retry_delay_is_a_retry_after() {
    let server = Server::start(|_| {
        let busy = json!({ "error": { "code": 429, "details": [{ "retryDelay": "600s" }] } });
        (StatusCode::TOO_MANY_REQUESTS, Json(busy)).into_response()
    })
    .await;
    let error = server.connect(Gemini, "gemini-embedding-001").await.err().unwrap();
    assert_eq!(error.retry_after, Some(Duration::from_secs(600)));
}

#[tokio::test]
async fn a_spent_quota_or_a_timeout_is_waited_out_and_an_overlong_text_is_not() {
    // The query is the answer to give.
    let server = Server::start(|body| match body["input"][0].as_str().unwrap().split_once('|') {
        Some((status, said)) => {
            (status.parse::<StatusCode>().unwrap(), said.to_owned()).into_response()
        }
        None => openai(body),
    })
    .await;
    let embedder = server.connect(OpenAi, "small").await.unwrap();
    for (answer, cause, transient) in [
        ("429|insufficient_quota", "quota and credit", true),
        ("408|", "answered 408", true),
        ("500|", "answered 500", true),
        ("500|input (992 tokens) is too large to process", "--ubatch-size", false),
    ] {
        let error = embedder.embed_query(answer).await.unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(error.is_transient(), transient, "{error}");
    }
}

#[tokio::test]
async fn a_provider_or_model_with_no_embeddings_is_refused_unasked() {
    let server = Server::start(openai).await;
    for (provider, cause) in [(Anthropic, "no embedding API"), (Bedrock, "Titan or a Cohere")] {
        let error = server.connect(provider, "other").await.err().unwrap();
        assert!(error.message.contains(cause), "{error}");
    }
    assert!(server.requests.lock().is_empty());
}

/// A vector that tells the text's length.
fn of(text: &Value) -> Value {
    json!([1, text.as_str().unwrap().len()])
}

fn each(list: &Value, embed: impl Fn(&Value) -> Value) -> Value {
    list.as_array().unwrap().iter().map(embed).collect()
}

fn ok(body: Value) -> Response {
    Json(body).into_response()
}

fn openai(body: &Value) -> Response {
    let inputs = body["input"].as_array().unwrap().iter().enumerate().rev();
    let data = inputs.map(|(index, text)| json!({ "index": index, "embedding": of(text) }));
    ok(json!({ "object": "list", "data": Value::from_iter(data) }))
}

type Respond = fn(&Value) -> Response;

struct Server {
    url: String,
    requests: Mutex<Vec<(Uri, HeaderMap, Value)>>,
}

impl Server {
    async fn start(respond: Respond) -> Arc<Self> {
        install_tls();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Arc::new(Self { url, requests: Mutex::default() });
        let state = server.clone();
        let answer = async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            state.requests.lock().push((uri, headers, body.clone()));
            respond(&body)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(post(answer))).into_future());
        server
    }

    async fn connect(&self, provider: Provider, model: &str) -> Result<RemoteEmbedder> {
        let account = Account { model: Some(model.into()), key: Some("sesame".into()) };
        let options = Options { provider: Some(provider), dimensions: Some(2), probes: None };
        RemoteEmbedder::connect(&self.url.parse().unwrap(), account, &options).await
    }

    /// Embeds two passages, and then the query `q`.
    async fn embeds_in_order(&self, provider: Provider, model: &str) {
        let embedder = self.connect(provider, model).await.unwrap();
        let vectors = embedder.embed_passages(texts(&["abc", "de"])).await.unwrap();
        assert_eq!(vectors, [Vector::quantize(&[1.0, 3.0]), Vector::quantize(&[1.0, 2.0])]);
        assert_eq!(embedder.embed_query("q").await.unwrap(), Vector::quantize(&[1.0, 1.0]));
    }

    fn was_sent(&self, path: &str, (header, key): (&str, &str), body: &Value) {
        let requests = self.requests.lock();
        let is_it = |sent: &(Uri, HeaderMap, Value)| {
            sent.0 == path && sent.1[header] == key && sent.2 == *body
        };
        assert!(requests.iter().any(is_it), "{requests:?}");
    }
}
