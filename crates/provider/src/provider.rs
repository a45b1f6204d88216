//! The forms of API: how to tell them apart, where their routes are, and how they take a key.

use std::str::FromStr;

use reqwest::header::{HeaderMap, HeaderValue};
use scrubjay_core::{Error, Result};
use strum::VariantArray as _;
use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Provider {
    /// Also Ollama, llama.cpp, vLLM and most gateways.
    OpenAi,
    Anthropic,
    Gemini,
    Bedrock,
}

impl Provider {
    /// The form that a URL's host speaks.
    pub fn at(url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default();
        // Gemini and Bedrock also speak OpenAI's form, under a path of that name.
        if segments(url).contains(&"openai") {
            Self::OpenAi
        } else if host == "api.anthropic.com" {
            Self::Anthropic
        } else if host == "generativelanguage.googleapis.com" {
            Self::Gemini
        } else if host.contains("bedrock-runtime") && host.ends_with(".amazonaws.com") {
            Self::Bedrock
        } else {
            Self::OpenAi
        }
    }

    /// Where `model` takes prompts. `base` may lack the version, or end with the route already.
    pub fn chat_url(self, base: &Url, model: &str) -> Url {
        match self {
            Self::OpenAi => fixed_route(base, &["chat", "completions"]),
            Self::Anthropic => fixed_route(base, &["messages"]),
            Self::Gemini => Self::gemini_url(base, model, "generateContent"),
            Self::Bedrock => Self::bedrock_url(base, model, "converse"),
        }
    }

    pub fn gemini_url(base: &Url, model: &str, method: &str) -> Url {
        let call = format!("{}:{method}", model.trim_start_matches("models/"));
        let root = versioned(before(base, "models"), "v1beta");
        join(base, &root, &["models", &call])
    }

    pub fn bedrock_url(base: &Url, model: &str, method: &str) -> Url {
        let root = before(base, "model");
        // Bedrock's routes have no version.
        join(base, if root == ["v1"] { &[] } else { &root }, &["model", model, method])
    }

    /// The headers of every request.
    pub fn headers(self, key: Option<&str>) -> Result<HeaderMap> {
        let mut headers = HeaderMap::new();
        if self == Self::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        // A key read from a file often ends with a line break.
        let Some(key) = key.map(str::trim) else { return Ok(headers) };
        let (name, value) = match self {
            Self::OpenAi | Self::Bedrock => ("authorization", format!("Bearer {key}")),
            Self::Anthropic => ("x-api-key", key.to_owned()),
            Self::Gemini => ("x-goog-api-key", key.to_owned()),
        };
        let value = HeaderValue::try_from(value).ok().filter(|_| key.is_ascii());
        let mut value = value.ok_or_else(|| Error::invalid("the key must be one line of ASCII"))?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok(headers)
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named = |provider: &Self| provider.to_string().eq_ignore_ascii_case(text.trim());
        let named = Self::VARIANTS.iter().copied().find(is_named);
        named.ok_or_else(|| Error::invalid("expected openai, anthropic, gemini or bedrock"))
    }
}

/// A URL that ends with the route is taken at its word, for servers that have no `/v1`.
fn fixed_route(base: &Url, route: &[&str]) -> Url {
    let given = segments(base);
    match given.strip_suffix(route) {
        Some(root) => join(base, root, route),
        None => join(base, &versioned(given, "v1"), route),
    }
}

fn segments(url: &Url) -> Vec<&str> {
    url.path().split('/').filter(|segment| !segment.is_empty()).collect()
}

fn before<'a>(url: &'a Url, route: &str) -> Vec<&'a str> {
    segments(url).into_iter().take_while(|&segment| segment != route).collect()
}

fn versioned<'a>(mut root: Vec<&'a str>, version: &'a str) -> Vec<&'a str> {
    if !root.iter().any(|segment| matches!(segment.as_bytes(), [b'v', b'0'..=b'9', ..])) {
        root.push(version);
    }
    root
}

/// `root` is escaped already, and `route` is not.
fn join(base: &Url, root: &[&str], route: &[&str]) -> Url {
    let mut url = base.clone();
    url.set_path(&root.join("/"));
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(route);
    }
    url
}
