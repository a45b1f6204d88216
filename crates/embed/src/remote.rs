//! Models behind an HTTP API, and the calls that they share.

use std::{env, fmt::Display, time::Duration};

use reqwest::{StatusCode, header::HeaderMap, redirect::Policy};
use scrubjay_core::{Error, Result};
use scrubjay_provider::{Pause, Provider, advice, describe, is_quota_spent};
use serde::de::DeserializeOwned;
use url::Url;

pub(crate) use self::{embedder::RemoteEmbedder, reranker::RemoteReranker};

mod embedder;
mod reranker;

/// Which model to ask for, and with what key.
pub(crate) struct Account {
    pub(crate) model: Option<String>,
    pub(crate) key: Option<String>,
}

impl Account {
    pub(crate) fn from_env(model: &str, key: &str) -> Self {
        let read = |name| env::var(name).ok().filter(|value| !value.is_empty());
        Self { model: read(model), key: read(key) }
    }
}

/// One route that takes and gives JSON.
struct Endpoint {
    /// What errors call it.
    role: &'static str,
    client: reqwest::Client,
    url: Url,
    pause: Pause,
}

impl Endpoint {
    fn new(role: &'static str, provider: Provider, url: Url, key: Option<String>) -> Result<Self> {
        let headers = provider.headers(key.as_deref()).map_err(|error| error.at(role))?;
        // A redirect would take the texts, and some providers' keys, to another host.
        let client = reqwest::Client::builder().default_headers(headers).redirect(Policy::none());
        let client = client.build().map_err(Error::internal)?;
        Ok(Self { role, client, url, pause: Pause::default() })
    }

    /// No error quotes the reply, since that may quote the text.
    async fn post<T: DeserializeOwned>(
        &self,
        body: &serde_json::Value,
        timeout: Duration,
        expected: &str,
    ) -> Result<T> {
        let role = self.role;
        self.pause.check(role)?;
        let request = self.client.post(self.url.clone()).json(body).timeout(timeout);
        let silent =
            |error| Error::unavailable(format!("the {role} did not answer: {}", describe(error)));
        let response = request.send().await.map_err(silent)?;
        let status = response.status();
        if !status.is_success() {
            let headers = response.headers().clone();
            return Err(self.failure(status, &headers, &response.text().await.unwrap_or_default()));
        }
        serde_json::from_slice(&response.bytes().await.map_err(silent)?)
            .map_err(|_| self.refused(format!("gave a reply with no {expected} in it")))
    }

    fn failure(&self, status: StatusCode, headers: &HeaderMap, body: &str) -> Error {
        let answer = format!("answered {status}");
        let cause = match status.as_u16() {
            // The text is not at fault, so it waits for the credit.
            _ if is_quota_spent(status, body) => {
                format!("{answer}: check the key's quota and credit")
            }
            // llama.cpp's answer to a text of more tokens than its batch, which no wait cures.
            500 if body.contains("too large to process") => {
                return self.refused(format!("{answer}: raise its --ubatch-size to fit the text"));
            }
            408 | 429 | 500.. => answer,
            _ => return self.refused(format!("{answer}: {}", advice(status))),
        };
        let error = Error::unavailable(format!("the {} {cause}", self.role));
        Error { retry_after: self.pause.begin(headers, body), ..error }
    }

    fn refused(&self, cause: impl Display) -> Error {
        let role = self.role;
        Error::invalid(format!("the {role} {cause}")).because(format!("{role}_refused"))
    }
}

/// `base` may end with the route already.
fn with_route(base: &Url, route: &str) -> Url {
    let mut url = base.clone();
    let path = base.path().trim_end_matches('/').trim_end_matches(route);
    url.set_path(&format!("{path}{route}"));
    url
}
