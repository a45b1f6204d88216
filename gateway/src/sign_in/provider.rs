//! Following the provider's keys. One task does all the fetching, and requests read what it found.

use std::{str::FromStr, sync::Arc, time::Duration};

use reqwest::{Client, header::ACCEPT, redirect::Policy};
use scrubjay_core::{Error, Result, text::preview};
use scrubjay_provider::describe;
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{
    sync::{Notify, watch},
    time::{Instant, sleep, timeout},
};
use url::Url;

use super::{is_confidential, keys::KeySet, refuse};

/// For discovery and the keys together.
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const DOCUMENT_BYTES: usize = 256 << 10;
/// The least time between fetches, since anyone can cause one by making up a key id.
const PAUSE: Duration = Duration::from_secs(5);
/// How many refreshes keys may miss. It bounds how long an outage can hide a withdrawal.
const MISSED_REFRESHES: u32 = 12;

/// The provider's name as the operator wrote it, since tokens must match it to the letter.
#[derive(Debug, Clone)]
pub struct Issuer {
    name: String,
    is_plain_http: bool,
}

impl FromStr for Issuer {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_bare = |url: &Url| {
            url.query().is_none() && url.fragment().is_none() && !url.authority().contains('@')
        };
        let url = Url::parse(text).ok().filter(is_bare);
        let url = url.ok_or_else(|| Error::invalid("write it like https://login.example.com"))?;
        if !is_confidential(&url) {
            return Err(Error::invalid("it must use https, unless it is on loopback"));
        }
        Ok(Self { name: text.to_owned(), is_plain_http: url.scheme() == "http" })
    }
}

impl Issuer {
    pub(super) fn as_str(&self) -> &str {
        &self.name
    }
}

pub(super) struct Provider {
    issuer: Issuer,
    refresh_every: Duration,
    http: Client,
    known: watch::Sender<Known>,
    wanted: Notify,
}

#[derive(Clone, Default)]
struct Known {
    keys: Arc<KeySet>,
    /// When the fetch that found them began.
    as_of: Option<Instant>,
    /// Why the latest fetch failed, if it did.
    fault: Option<Error>,
}

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    jwks_uri: String,
}

impl Provider {
    pub(super) fn new(issuer: Issuer, refresh_every: Duration) -> Result<Self> {
        let http = Client::builder().redirect(Policy::none()).user_agent("scrubjay");
        // Plain HTTP is safe only while it stays on this host.
        let http = if issuer.is_plain_http { http.no_proxy() } else { http };
        let http = http.build().map_err(Error::internal)?;
        Ok(Self { issuer, refresh_every, http, known: Default::default(), wanted: Notify::new() })
    }

    pub(super) fn issuer(&self) -> &Issuer {
        &self.issuer
    }

    pub(super) fn check(&self) -> Result<()> {
        self.known.borrow().fault.clone().map_or(Ok(()), Err)
    }

    /// A key that is missing may be new, so this waits for a fetch that begins after the question.
    /// While the provider is known to be down, it does not wait.
    pub(super) async fn keys_with(&self, id: Option<&str>) -> Result<Arc<KeySet>> {
        let asked = Instant::now();
        let lifetime = self.refresh_every.saturating_mul(MISSED_REFRESHES);
        let has_key = |known: &Known| {
            known.as_of.is_some_and(|as_of| asked.saturating_duration_since(as_of) < lifetime)
                && known.keys.with_id(id).next().is_some()
        };
        let is_settled =
            |known: &Known| has_key(known) || known.fault.is_some() || known.as_of >= Some(asked);

        let mut news = self.known.subscribe();
        if !is_settled(&news.borrow()) {
            self.wanted.notify_one();
        }
        let known = news.wait_for(is_settled).await.map_err(Error::internal)?.clone();
        if has_key(&known) {
            return Ok(known.keys);
        }
        Err(known.fault.unwrap_or_else(|| refuse("its key is not one of the provider's")))
    }

    pub(super) async fn follow(self: Arc<Self>) {
        let pause = PAUSE.min(self.refresh_every);
        let mut location = None;
        loop {
            let began = Instant::now();
            let outcome = timeout(FETCH_TIMEOUT, self.fetch_keys(&mut location)).await;
            let outcome = outcome.unwrap_or_else(|_| Err(unavailable("it does not answer")));
            let has_failed = outcome.is_err();
            self.known.send_modify(|known| match outcome {
                Ok(keys) => *known = Known { keys: keys.into(), as_of: Some(began), fault: None },
                Err(fault) => known.fault = Some(fault),
            });
            sleep(pause).await;
            // The keys may have moved, so every fetch but one on demand starts with discovery.
            if has_failed
                || timeout(self.refresh_every - pause, self.wanted.notified()).await.is_err()
            {
                location = None;
            }
        }
    }

    async fn fetch_keys(&self, location: &mut Option<Url>) -> Result<KeySet> {
        let location = match location {
            Some(location) => location,
            None => location.insert(self.discover().await?),
        };
        self.fetch("key set", location.as_str()).await
    }

    /// Returns where the keys are.
    async fn discover(&self) -> Result<Url> {
        let Issuer { name, is_plain_http } = &self.issuer;
        let url = format!("{}/.well-known/openid-configuration", name.trim_end_matches('/'));
        let Discovery { issuer, jwks_uri } = self.fetch("discovery document", &url).await?;
        if issuer != *name {
            let issuer = preview(&issuer, 200);
            return Err(unavailable(&format!("it calls itself {issuer:?}, not {name:?}")));
        }
        let is_safe = |url: &Url| url.scheme() == "https" || *is_plain_http && is_confidential(url);
        let location = Url::parse(&jwks_uri).ok().filter(is_safe);
        location.ok_or_else(|| unavailable("its `jwks_uri` is not an https URL"))
    }

    async fn fetch<Document: DeserializeOwned>(&self, what: &str, url: &str) -> Result<Document> {
        let unreachable = |error| unavailable(&describe(error));
        let request = self.http.get(url).header(ACCEPT, "application/json, */*");
        let mut reply = request.send().await.map_err(unreachable)?;
        if !reply.status().is_success() {
            return Err(unavailable(&format!("it answers {} for its {what}", reply.status())));
        }
        let mut body = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(unreachable)? {
            body.extend(chunk);
            if body.len() > DOCUMENT_BYTES {
                let limit = DOCUMENT_BYTES >> 10;
                return Err(unavailable(&format!("its {what} is past the limit of {limit} KiB")));
            }
        }
        let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        serde_json::from_slice(json).map_err(|_| unavailable(&format!("its {what} is malformed")))
    }
}

fn unavailable(cause: &str) -> Error {
    Error::unavailable(format!("the identity provider is unavailable: {cause}"))
        .because("identity_provider_unavailable")
}
