//! One model at one URL.

use std::time::Duration;

use async_trait::async_trait;
use genai::{
    Client, ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatResponse, StopReason},
    resolver::{AuthData, Endpoint},
    webc,
};
use parking_lot::Mutex;
use reqwest::redirect::Policy;
use scrubjay_core::{
    Error, Result,
    language_model::{Completion, LanguageModel, Prompt},
};
use scrubjay_provider::{Pause, Provider};
use serde_json::Value;
use tracing::{Dispatch, instrument::WithSubscriber as _};
use url::Url;

use crate::{ROLE, dialect::Dialect, failure};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Settings {
    pub url: Url,
    /// Told from the URL unless given.
    pub provider: Option<Provider>,
    pub model: String,
    pub key: Option<String>,
    pub timeout: Duration,
}

pub struct RemoteModel {
    name: String,
    client: Client,
    target: ServiceTarget,
    dialect: Mutex<Dialect>,
    pause: Pause,
}

impl RemoteModel {
    /// Sends nothing. The process must have a TLS provider.
    pub fn new(Settings { url, provider, model, key, timeout }: Settings) -> Result<Self> {
        let provider = provider.unwrap_or_else(|| Provider::at(&url));
        let http = reqwest::Client::builder()
            .default_headers(provider.headers(key.as_deref())?)
            .timeout(timeout)
            // The shorter of the two, so that a host that is down is not taken for a slow model.
            .connect_timeout(CONNECT_TIMEOUT.min(timeout / 2))
            // A redirect would take the prompt, and some providers' keys, to another host.
            .redirect(Policy::none())
            .build()
            .map_err(Error::internal)?;
        let client = Client::builder().with_reqwest(http).build().map_err(Error::internal)?;
        let url = String::from(provider.chat_url(&url, &model));
        // With the whole target given, genai looks for no key or host of its own.
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(url.clone()),
            auth: AuthData::RequestOverride { url, headers: genai::Headers::default() },
            model: ModelIden::new(adapter(provider), model.clone()),
        };
        let dialect = Mutex::new(Dialect::of(provider));
        Ok(Self { name: model, client, target, dialect, pause: Pause::default() })
    }

    /// genai's errors quote the prompt and the reply, so none of their words are passed on.
    fn explain(&self, error: genai::Error, spoken: Dialect) -> Error {
        let webc_error = match error {
            genai::Error::WebModelCall { webc_error, .. } => webc_error,
            genai::Error::ChatResponseGeneration { response_body, .. }
                if declines(&response_body) =>
            {
                return failure::declined();
            }
            _ => return failure::unreadable(),
        };
        match webc_error {
            webc::Error::Reqwest(error) => failure::unanswered(error),
            webc::Error::ResponseFailedStatus { status, body, headers } => {
                match spoken.after_refusal(status, &body) {
                    Some(plainer) => self.switch(spoken, plainer),
                    None => failure::answered(status, &body, || self.pause.begin(&headers, &body)),
                }
            }
            _ => failure::unreadable(),
        }
    }

    fn switch(&self, refused: Dialect, plainer: Dialect) -> Error {
        let mut dialect = self.dialect.lock();
        // Another call may have got further meanwhile.
        if *dialect == refused {
            tracing::info!(dialect = ?plainer, "the {ROLE} refused an option, so requests change");
            *dialect = plainer;
        }
        Error::unavailable(format!("the {ROLE} refused an option, which the next try leaves out"))
    }
}

#[async_trait]
impl LanguageModel for RemoteModel {
    fn name(&self) -> &str {
        &self.name
    }

    async fn complete(&self, prompt: &Prompt) -> Result<Completion> {
        self.pause.check(ROLE)?;
        let dialect = *self.dialect.lock();
        let (request, options) = dialect.phrase(prompt);
        let call = self.client.exec_chat(self.target.clone(), request, Some(&options));
        // genai logs whole replies.
        let response = call.with_subscriber(Dispatch::none()).await;
        read(&response.map_err(|error| self.explain(error, dialect))?)
    }
}

fn adapter(provider: Provider) -> AdapterKind {
    match provider {
        Provider::OpenAi => AdapterKind::OpenAI,
        Provider::Anthropic => AdapterKind::Anthropic,
        Provider::Gemini => AdapterKind::Gemini,
        Provider::Bedrock => AdapterKind::BedrockApi,
    }
}

/// Whether a reply's body says that the model, or a filter around it, would not answer.
fn declines(body: &Value) -> bool {
    let text = |path: &str| body.pointer(path).and_then(Value::as_str).unwrap_or_default();
    !text("/choices/0/message/refusal").is_empty()
        || !text("/promptFeedback/blockReason").is_empty()
        || matches!(text("/stopReason"), "guardrail_intervened" | "content_filtered")
}

fn read(response: &ChatResponse) -> Result<Completion> {
    // Such a reply may have text too: the start of an answer, or the filter's own notice.
    if matches!(response.stop_reason, Some(StopReason::ContentFilter(_)))
        || response.captured_raw_body.as_ref().is_some_and(declines)
    {
        return Err(failure::declined());
    }
    let text = match response.tool_calls().first() {
        Some(call) => call.fn_arguments.to_string(),
        None => response.texts().concat(),
    };
    let was_cut = matches!(response.stop_reason, Some(StopReason::MaxTokens(_)));
    // A model that reasons may spend all its tokens before it says a word.
    if text.trim().is_empty() && !was_cut {
        return Err(failure::unreadable());
    }
    let tokens = response.usage.total_tokens.and_then(|total| u32::try_from(total).ok());
    Ok(Completion { text, tokens: tokens.filter(|&total| total > 0), was_cut })
}
