//! Fetching through Firecrawl's scrape API, which runs a page's scripts first.

use std::{fmt, time::Duration};

use reqwest::{Client, StatusCode};
use scrubjay_core::{Error, Result};
use scrubjay_documents::Format;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::{
    Page,
    http::{self, MOST_PAGE_BYTES},
    robots,
};

/// Longer than Firecrawl itself waits for a page.
const TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Clone)]
pub struct Firecrawl {
    /// The API's root, such as `https://api.firecrawl.dev`.
    pub url: Url,
    /// Empty for an instance that needs none.
    pub key: String,
}

impl fmt::Debug for Firecrawl {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Firecrawl").field("url", &self.url.as_str()).finish_non_exhaustive()
    }
}

/// The operator chose this address, so its client has no guard.
pub(crate) struct Scraper {
    client: Client,
    endpoint: Url,
    key: String,
}

#[derive(Deserialize)]
struct Reply {
    data: Scraped,
}

#[derive(Deserialize)]
struct Scraped {
    markdown: Option<String>,
    #[serde(default)]
    links: Vec<String>,
    /// Loosely typed: a tag that a page repeats comes as a list.
    #[serde(default)]
    metadata: Value,
}

impl Scraper {
    pub(crate) fn new(Firecrawl { url: mut endpoint, key }: Firecrawl) -> Result<Self> {
        let root = endpoint.path().trim_end_matches('/').trim_end_matches("/v2");
        endpoint.set_path(&format!("{root}/v2/scrape"));
        let client = http::client().timeout(TIMEOUT).build().map_err(Error::internal)?;
        // A key read from a file often ends with a line break.
        Ok(Self { client, endpoint, key: key.trim().to_owned() })
    }

    pub(crate) async fn scrape(&self, url: &Url) -> Result<Page> {
        let bytes = self.ask(url).await.map_err(|error| error.at("Firecrawl"))?;
        let url = url.clone();
        crate::blocking(move || {
            let reply: Reply = serde_json::from_slice(&bytes)
                .map_err(|_| Error::invalid("Firecrawl's answer holds no page"))?;
            reply.data.into_page(url)
        })
        .await
    }

    async fn ask(&self, url: &Url) -> Result<Vec<u8>> {
        // Without `maxAge`, a refresh could get Firecrawl's cached copy.
        let mut request = self.client.post(self.endpoint.clone()).json(&json!({
            "url": url.as_str(),
            "formats": ["markdown", "links"],
            "onlyMainContent": true,
            "maxAge": 0,
            "skipTlsVerification": false,
        }));
        if !self.key.is_empty() {
            request = request.bearer_auth(&self.key);
        }
        let response = request.send().await.map_err(http::failure)?;
        // The API's own 404 does not mean that the page is gone.
        let response = http::successful(response)
            .map_err(|error| if error.is_transient() { error } else { Error::invalid(error) })?;
        http::body(response, MOST_PAGE_BYTES).await
    }
}

impl Scraped {
    fn into_page(self, asked: Url) -> Result<Page> {
        let status = self.metadata["statusCode"].as_u64().and_then(|code| code.try_into().ok());
        if let Some(status) = status.and_then(|code| StatusCode::from_u16(code).ok())
            && status != StatusCode::NOT_MODIFIED
        {
            http::check_status(status)?;
        }
        let markdown =
            self.markdown.as_ref().ok_or_else(|| Error::invalid("Firecrawl sent no Markdown"))?;
        let mut document =
            scrubjay_documents::read(Format::Markdown, markdown.as_bytes(), None, None)?;
        let url = self.field("url").find_map(|url| url.parse().ok()).unwrap_or(asked);
        if let Some(title) = self.field("title").find(|title| !title.is_empty()) {
            document.title = scrubjay_documents::one_line(title);
        }
        document.links = self.links.iter().filter_map(|link| url.join(link).ok()).collect();
        for directives in self.field("robots") {
            robots::obey(directives, &mut document);
        }
        Ok(Page { url, document })
    }

    fn field(&self, name: &str) -> impl Iterator<Item = &str> {
        let value = &self.metadata[name];
        value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
    }
}
