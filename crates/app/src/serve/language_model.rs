//! The language model's flags, and the model that they name.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use scrubjay_ingest::Extractor;
use scrubjay_llm::{RemoteModel, Settings};
use scrubjay_provider::Provider;

use super::settings::{given, interval};
use crate::{
    input::{http_url, invalid},
    secrets::secret_in,
};

const KEY_VARIABLE: &str = "SCRUBJAY_LLM_KEY";

#[derive(clap::Args)]
#[command(next_help_heading = "Language model")]
pub(super) struct LanguageModelArgs {
    /// The URL of a chat API, with any key in SCRUBJAY_LLM_KEY [default: no language model]
    #[arg(long, env = "SCRUBJAY_LLM_URL", value_name = "URL", hide_env_values = true)]
    llm_url: Option<String>,
    /// The model to ask for
    #[arg(long, env = "SCRUBJAY_LLM_MODEL", value_name = "NAME")]
    llm_model: Option<String>,
    /// `openai`, `anthropic`, `gemini` or `bedrock` [default: by the URL's host, else openai]
    #[arg(long, env = "SCRUBJAY_LLM_PROVIDER", value_name = "NAME")]
    llm_provider: Option<Provider>,
    /// How long a reply may take
    #[arg(long, env = "SCRUBJAY_LLM_TIMEOUT", value_name = "TIME", default_value = "120s")]
    #[arg(value_parser = seconds_or_interval)]
    llm_timeout: Duration,
    /// How many tokens each tenant may use in a UTC day [default: no limit]
    #[arg(long = "llm-daily-tokens", env = "SCRUBJAY_LLM_DAILY_TOKENS", value_name = "N")]
    daily_tokens: Option<u32>,
    /// How often a job may fail before it waits for a retry by hand
    #[arg(long = "llm-tries", env = "SCRUBJAY_LLM_TRIES", value_name = "N", default_value_t = 3)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    tries: u32,
}

impl LanguageModelArgs {
    /// Sends nothing, so a provider that is down does not stop the start.
    pub(super) fn open(&self) -> Result<Option<Extractor>> {
        let (url, model) = match (given(self.llm_url.as_deref()), given(self.llm_model.as_deref()))
        {
            (Some(url), Some(model)) => (url, model.to_owned()),
            (Some(_), None) => {
                return Err(invalid("--llm-url needs --llm-model (SCRUBJAY_LLM_MODEL)"));
            }
            (None, Some(_)) => {
                tracing::warn!("--llm-model is unused without --llm-url (SCRUBJAY_LLM_URL)");
                return Ok(None);
            }
            (None, None) => return Ok(None),
        };
        let url = http_url(url)
            .ok_or_else(|| invalid("--llm-url: write it like http://localhost:11434/v1"))?;
        let (provider, key, timeout) =
            (self.llm_provider, secret_in(KEY_VARIABLE)?, self.llm_timeout);
        let model = RemoteModel::new(Settings { url, provider, model, key, timeout });
        let model = Arc::new(model.map_err(|error| error.at(KEY_VARIABLE))?);
        Ok(Some(Extractor { model, daily_tokens: self.daily_tokens, tries: self.tries }))
    }
}

fn seconds_or_interval(text: &str) -> Result<Duration, &'static str> {
    interval(text).or_else(|_| interval(&format!("{text}s")))
}
