//! Each provider's way of asking for vectors, and of giving them.

use scrubjay_core::{Error, Result};
use scrubjay_provider::Provider;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::remote::with_route;

/// Bedrock refuses a longer text for this model, whatever `truncate` says.
const COHERE_3_CHARACTERS: usize = 2048;

#[derive(Clone, Copy)]
pub(super) enum Form {
    OpenAi,
    Gemini1,
    /// Ignores `taskType`, and reads the purpose from the start of the text.
    Gemini2,
    Titan,
    Cohere3,
    Cohere4,
}

/// Some models place a question near its answer only if told which is which.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Query,
    Passage,
}

/// The model to ask for when none is named.
pub(super) fn default_model(provider: Provider) -> &'static str {
    match provider {
        Provider::OpenAi | Provider::Anthropic => "text-embedding-3-small",
        Provider::Gemini => "gemini-embedding-001",
        Provider::Bedrock => "amazon.titan-embed-text-v2:0",
    }
}

impl Form {
    pub(super) fn of(provider: Provider, model: &str) -> Result<Self> {
        match provider {
            Provider::OpenAi => Ok(Self::OpenAi),
            Provider::Gemini if model.contains("gemini-embedding-2") => Ok(Self::Gemini2),
            Provider::Gemini => Ok(Self::Gemini1),
            Provider::Bedrock if model.contains("titan") => Ok(Self::Titan),
            Provider::Bedrock if model.contains("cohere") => {
                Ok(if model.contains("-v3") { Self::Cohere3 } else { Self::Cohere4 })
            }
            Provider::Bedrock => Err(Error::invalid("on Bedrock, name a Titan or a Cohere model")),
            Provider::Anthropic => Err(Error::invalid("Anthropic has no embedding API")),
        }
    }

    pub(super) fn url(self, base: &Url, model: &str) -> Url {
        match self {
            Self::OpenAi => with_route(base, "/embeddings"),
            Self::Gemini1 | Self::Gemini2 => {
                Provider::gemini_url(base, model, "batchEmbedContents")
            }
            Self::Titan | Self::Cohere3 | Self::Cohere4 => {
                Provider::bedrock_url(base, model, "invoke")
            }
        }
    }

    pub(super) fn texts_per_request(self) -> usize {
        if matches!(self, Self::Titan) { 1 } else { 64 }
    }

    pub(super) fn body(
        self,
        model: &str,
        texts: &[String],
        purpose: Purpose,
        dimensions: Option<usize>,
    ) -> Value {
        let sized = |mut body: Value, field: &str| {
            if let Some(dimensions) = dimensions {
                body[field] = dimensions.into();
            }
            body
        };
        let (task_type, prefix, input_type) = match purpose {
            Purpose::Query => ("RETRIEVAL_QUERY", "task: search result | query: ", "search_query"),
            Purpose::Passage => ("RETRIEVAL_DOCUMENT", "title: none | text: ", "search_document"),
        };
        match self {
            Self::OpenAi => sized(json!({ "model": model, "input": texts }), "dimensions"),
            Self::Gemini1 | Self::Gemini2 => {
                let model = format!("models/{}", model.trim_start_matches("models/"));
                let content = |text: &str| json!({ "parts": [{ "text": text }] });
                let request = |text: &String| {
                    let body = if matches!(self, Self::Gemini2) {
                        json!({ "model": model, "content": content(&format!("{prefix}{text}")) })
                    } else {
                        json!({ "model": model, "content": content(text), "taskType": task_type })
                    };
                    sized(body, "outputDimensionality")
                };
                json!({ "requests": Value::from_iter(texts.iter().map(request)) })
            }
            Self::Titan => sized(json!({ "inputText": texts.concat() }), "dimensions"),
            Self::Cohere3 => {
                let cut = |text: &String| String::from_iter(text.chars().take(COHERE_3_CHARACTERS));
                let texts = Value::from_iter(texts.iter().map(cut));
                json!({ "texts": texts, "input_type": input_type, "truncate": "END" })
            }
            Self::Cohere4 => {
                sized(json!({ "texts": texts, "input_type": input_type }), "output_dimension")
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Reply {
    OpenAi { data: Vec<Indexed> },
    Gemini { embeddings: Vec<Values> },
    Titan { embedding: Vec<f32> },
    Cohere { embeddings: Vec<Vec<f32>> },
    CohereByType { embeddings: ByType },
}

#[derive(Deserialize)]
pub(super) struct Indexed {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

#[derive(Deserialize)]
pub(super) struct Values {
    values: Vec<f32>,
}

#[derive(Deserialize)]
pub(super) struct ByType {
    float: Vec<Vec<f32>>,
}

impl Reply {
    /// In the order of the texts.
    pub(super) fn into_vectors(self) -> Vec<Vec<f32>> {
        match self {
            Self::OpenAi { mut data } => {
                data.sort_by_key(|item| item.index);
                data.into_iter().map(|item| item.embedding).collect()
            }
            Self::Gemini { embeddings } => embeddings.into_iter().map(|item| item.values).collect(),
            Self::Titan { embedding } => vec![embedding],
            Self::Cohere { embeddings } => embeddings,
            Self::CohereByType { embeddings } => embeddings.float,
        }
    }
}
