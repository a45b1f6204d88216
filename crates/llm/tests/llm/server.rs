//! A server that records requests, and gives the answer that it is told to.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode, Uri},
    routing::post,
};
use parking_lot::Mutex;
use scrubjay_core::language_model::Prompt;
use scrubjay_llm::{RemoteModel, Settings};
use scrubjay_provider::Provider;
use serde_json::{Value, json};
use tokio::net::TcpListener;

pub(crate) const KEY: &str = "sesame-5512";
pub(crate) const INSTRUCTIONS: &str = "Name the city that the text mentions.";
pub(crate) const INPUT: &str = "Odile moved to Lyon.";
pub(crate) const REPLY: &str = r#"{"city":"Lyon"}"#;

pub(crate) fn prompt() -> Prompt {
    let schema = json!({
        "type": "object",
        "properties": {"city": {"type": "string"}},
        "required": ["city"],
        "additionalProperties": false,
    });
    Prompt {
        instructions: INSTRUCTIONS.into(),
        input: INPUT.into(),
        image: None,
        schema,
        max_reply_tokens: 50,
    }
}

pub(crate) fn settings(url: &str, provider: Provider, model: &str) -> Settings {
    scrubjay_embed::install_tls();
    Settings {
        url: url.parse().unwrap(),
        provider: Some(provider),
        model: model.into(),
        key: Some(KEY.into()),
        timeout: Duration::from_secs(120),
    }
}

pub(crate) fn openai_reply(text: &str, finish_reason: &str) -> Value {
    let message = json!({"role": "assistant", "content": text, "refusal": null});
    json!({
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 30, "completion_tokens": 12, "total_tokens": 42},
    })
}

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) path: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Value,
}

pub(crate) struct Server {
    pub(crate) url: String,
    answer: Mutex<(StatusCode, HeaderMap, Json<Value>)>,
    requests: Mutex<Vec<Request>>,
}

impl Server {
    pub(crate) async fn answering(status: u16, body: Value) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Arc::new(Self { url, answer: Mutex::default(), requests: Mutex::default() });
        server.answer(status, body);
        let state = server.clone();
        let respond = async move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| {
            state.requests.lock().push(Request { path: uri.to_string(), headers, body });
            state.answer.lock().clone()
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(post(respond))).into_future());
        server
    }

    pub(crate) fn answer(&self, status: u16, body: Value) {
        *self.answer.lock() = (status.try_into().unwrap(), HeaderMap::new(), Json(body));
    }

    pub(crate) fn add_header(&self, name: &'static str, value: &str) {
        self.answer.lock().1.insert(name, value.parse().unwrap());
    }

    pub(crate) fn model(&self, provider: Provider, name: &str) -> RemoteModel {
        RemoteModel::new(settings(&self.url, provider, name)).unwrap()
    }

    pub(crate) fn calls(&self) -> usize {
        self.requests.lock().len()
    }

    pub(crate) fn last(&self) -> Request {
        self.requests.lock().last().unwrap().clone()
    }
}
