//! A language model in OpenAI's form that answers by script.

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    response::{IntoResponse as _, Response},
    routing::post,
};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{Deployment, MockServer, items, text, within_patience};

pub(crate) struct MockModel {
    server: MockServer,
    script: watch::Sender<Script>,
}

#[derive(Default)]
struct Script {
    /// What to do with a conversation that holds this text. The last that fits wins.
    rules: Vec<(String, Act)>,
    /// The input of each call, with any picture as `image`.
    asked: Vec<Value>,
}

#[derive(Clone)]
enum Act {
    Say(String),
    Refuse(StatusCode, &'static str),
    Hang,
}

impl MockModel {
    /// It finds no facts until it is told otherwise.
    pub(crate) async fn start() -> Self {
        let script = watch::Sender::new(Script::default());
        let routes =
            Router::new().route("/v1/chat/completions", post(answer)).with_state(script.clone());
        Self { server: MockServer::start(routes).await, script }
    }

    pub(crate) fn url(&self) -> String {
        format!("{}/v1", self.server.url())
    }

    /// Starts the chosen set-up with this model.
    pub(crate) async fn deployment(&self, settings: &[(&str, &str)]) -> Deployment {
        let url = self.url();
        let own = [("SCRUBJAY_LLM_URL", url.as_str()), ("SCRUBJAY_LLM_MODEL", "scripted")];
        Deployment::start_with(&[&own, settings].concat()).await
    }

    pub(crate) fn gives(&self, text: &str, facts: Value) {
        self.says(text, &json!({"facts": facts}).to_string());
    }

    pub(crate) fn says(&self, text: &str, reply: &str) {
        self.on(text, Act::Say(reply.to_owned()));
    }

    pub(crate) fn refuses(&self, text: &str, status: u16, retry_after: &'static str) {
        self.on(text, Act::Refuse(StatusCode::from_u16(status).unwrap(), retry_after));
    }

    /// Keeps calls waiting until a later rule fits them.
    pub(crate) fn hangs(&self, text: &str) {
        self.on(text, Act::Hang);
    }

    pub(crate) fn calls(&self) -> usize {
        self.script.borrow().asked.len()
    }

    pub(crate) fn inputs(&self) -> Vec<Value> {
        self.script.borrow().asked.clone()
    }

    pub(crate) async fn was_called(&self, times: usize) {
        let mut script = self.script.subscribe();
        within_patience(
            "the model is called",
            script.wait_for(|script| script.asked.len() >= times),
        )
        .await
        .unwrap();
    }

    fn on(&self, text: &str, act: Act) {
        self.script.send_modify(|script| script.rules.push((text.to_owned(), act)));
    }
}

async fn answer(
    State(script): State<watch::Sender<Script>>,
    Json(request): Json<Value>,
) -> Response {
    let content = &items(&request["messages"]).last().unwrap()["content"];
    let parts = content.as_array().map_or(&[][..], Vec::as_slice);
    let said = parts.iter().find_map(|part| part.get("text")).unwrap_or(content);
    let mut input: Value = serde_json::from_str(text(said)).unwrap();
    if let Some(image) = parts.iter().find_map(|part| part.get("image_url")) {
        input["image"] = image["url"].clone();
    }
    let conversation = input.get("conversation").unwrap_or(&input).to_string();
    script.send_modify(|script| script.asked.push(input));
    let act = |script: &Script| {
        let rule = script.rules.iter().rfind(|(text, _)| conversation.contains(text));
        rule.map_or(Act::Say(r#"{"facts": []}"#.to_owned()), |(_, act)| act.clone())
    };
    let mut changes = script.subscribe();
    let act = act(&changes.wait_for(|script| !matches!(act(script), Act::Hang)).await.unwrap());
    let reply = match act {
        Act::Say(reply) => reply,
        Act::Refuse(status, retry_after) => {
            let body = Json(json!({"error": {"message": "the mock was told to refuse"}}));
            return (status, [("retry-after", retry_after)], body).into_response();
        }
        Act::Hang => unreachable!("that was waited out"),
    };
    let (prompt, completion) = (request["messages"].to_string().len() / 4, reply.len() / 4);
    Json(json!({
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "model": request["model"],
        "choices": [{"index": 0, "message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion},
    }))
    .into_response()
}
