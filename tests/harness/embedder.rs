//! A deterministic embedding provider that can fail on, or hold, chosen texts.

use std::hash::{DefaultHasher, Hash as _, Hasher as _};

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::{MockServer, items, text, within_patience};

const DIMENSIONS: usize = 256;
/// Words in a group embed alike, which lets a test match by meaning with no word in common.
const SYNONYMS: [&[&str]; 4] = [
    &["car", "automobile", "sedan"],
    &["doctor", "physician"],
    &["bees", "apiary"],
    &["broke", "malfunctioned"],
];

pub(crate) struct MockEmbedder {
    server: MockServer,
    script: watch::Sender<Script>,
}

#[derive(Default)]
struct Script {
    /// What to do with a request that holds this text.
    fault: Option<(String, Fault)>,
    requests_hit: usize,
    asked: Vec<String>,
    weights: Weights,
    key: Option<String>,
}

/// What makes one model differ from another.
#[derive(Clone, Copy)]
struct Weights {
    dimensions: usize,
    /// How many places each vector is rotated by.
    turn: usize,
}

impl Default for Weights {
    fn default() -> Self {
        Self { dimensions: DIMENSIONS, turn: 0 }
    }
}

#[derive(Clone, Copy)]
enum Fault {
    Answer(StatusCode),
    Hold,
    Resize(usize),
}

impl MockEmbedder {
    pub(crate) async fn start() -> Self {
        let script = watch::Sender::new(Script::default());
        let routes = Router::new().route("/embeddings", post(answer)).with_state(script.clone());
        Self { server: MockServer::start(routes).await, script }
    }

    pub(crate) fn url(&self) -> String {
        self.server.url()
    }

    /// Answers `status` to requests that hold `text`. Every request holds the empty text.
    pub(crate) fn fail_on(&self, text: &str, status: u16) {
        self.arm(text, Fault::Answer(StatusCode::from_u16(status).unwrap()));
    }

    /// Gives vectors of this size to requests that hold `text`.
    pub(crate) fn resize_on(&self, text: &str, dimensions: usize) {
        self.arm(text, Fault::Resize(dimensions));
    }

    /// Becomes another model. Vectors of one size agree only if their `turn` does.
    pub(crate) fn swap(&self, dimensions: usize, turn: usize) {
        self.script.send_modify(|script| script.weights = Weights { dimensions, turn });
    }

    pub(crate) fn require_key(&self, key: &str) {
        self.script.send_modify(|script| script.key = Some(format!("Bearer {key}")));
    }

    /// Keeps requests that hold `text` waiting until [`Self::recover`].
    pub(crate) fn hold(&self, text: &str) {
        self.arm(text, Fault::Hold);
    }

    /// Waits until a request has been failed or held.
    pub(crate) async fn fault_was_hit(&self) {
        let mut script = self.script.subscribe();
        let hit = script.wait_for(|script| script.requests_hit > 0);
        within_patience("the embedder is asked for the chosen text", hit).await.unwrap();
    }

    pub(crate) fn recover(&self) {
        self.script.send_modify(|script| script.fault = None);
    }

    /// How many of the texts that it has been sent hold `text`.
    pub(crate) fn times_asked(&self, text: &str) -> usize {
        self.script.borrow().asked.iter().filter(|input| input.contains(text)).count()
    }

    fn arm(&self, text: &str, fault: Fault) {
        self.script.send_modify(|script| {
            script.fault = Some((text.to_owned(), fault));
            script.requests_hit = 0;
        });
    }
}

async fn answer(
    State(script): State<watch::Sender<Script>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Result<Json<Value>, (StatusCode, &'static str)> {
    let presented = headers.get("authorization").map(|value| value.to_str().unwrap());
    if script.borrow().key.as_deref().is_some_and(|key| presented != Some(key)) {
        return Err((StatusCode::UNAUTHORIZED, "the key is wrong"));
    }
    let mut weights = script.borrow().weights;
    let inputs: Vec<_> = items(&request["input"]).iter().map(text).collect();
    script.send_modify(|script| script.asked.extend(inputs.iter().map(|&input| input.to_owned())));
    let armed = script.borrow().fault.clone();
    let hit = armed.filter(|(chosen, _)| inputs.iter().any(|input| input.contains(chosen)));
    if let Some((_, fault)) = hit {
        script.send_modify(|script| script.requests_hit += 1);
        match fault {
            Fault::Answer(status) => return Err((status, "the mock was told to fail")),
            Fault::Resize(dimensions) => weights.dimensions = dimensions,
            Fault::Hold => {
                script.subscribe().wait_for(|script| script.fault.is_none()).await.unwrap();
            }
        }
    }
    let entry = |(index, input)| json!({"index": index, "embedding": embed(input, weights)});
    Ok(Json(json!({"data": inputs.into_iter().enumerate().map(entry).collect::<Vec<_>>()})))
}

/// A hashed bag of words, so a cosine is about the share of words that two texts have in common.
fn embed(input: &str, Weights { dimensions, turn }: Weights) -> Vec<u32> {
    let mut counts = vec![0; dimensions];
    let input = input.to_lowercase();
    for word in input.split(|letter: char| !letter.is_alphanumeric()).filter(|w| !w.is_empty()) {
        let group = SYNONYMS.iter().find(|group| group.contains(&word));
        let mut hasher = DefaultHasher::new();
        group.map_or(word, |group| group[0]).hash(&mut hasher);
        counts[1 + hasher.finish() as usize % (dimensions - 1)] += 1;
    }
    // A real model never returns the zero vector, even for a text with no words.
    counts[0] = u32::from(counts.iter().all(|&count| count == 0));
    counts.rotate_left(turn);
    counts
}
