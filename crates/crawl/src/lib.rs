//! Fetches pages and walks sites, politely and only where it may.
//!
//! A [`Crawler`] opens a [`Site`], which says which links belong to it and fetches them. The caller
//! keeps the list of pages still to visit, so nothing here grows with the site.

mod firecrawl;
mod guard;
mod http;
mod pace;
mod robots;
mod scope;
mod site;
mod sitemap;

use std::{sync::Arc, time::Duration};

use ipnet::IpNet;
use scrubjay_core::{Error, Result};
use scrubjay_documents::Document;
use url::Url;

pub use crate::{firecrawl::Firecrawl, http::MOST_PAGE_BYTES, site::Site};
use crate::{firecrawl::Scraper, guard::Guard, http::Http, pace::Pace};

/// How many links away from its start a crawl may go. Sites whose pages link only to the next one
/// need a generous limit.
pub const MOST_DEPTH: u32 = 100;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// Networks that may be fetched from though they are not public.
    pub allowed: Vec<IpNet>,
    /// The least time between requests to a site. Unset, it is 250 ms, or none on this machine.
    pub delay: Option<Duration>,
    pub firecrawl: Option<Firecrawl>,
}

#[derive(Debug, Clone)]
pub struct Page {
    /// Where the page was found, after redirects.
    pub url: Url,
    pub document: Document,
}

/// Clones share their connections and their rate.
#[derive(Clone)]
pub struct Crawler {
    guard: Guard,
    http: Http,
    pace: Arc<Pace>,
    scraper: Option<Arc<Scraper>>,
}

impl Crawler {
    pub fn new(settings: Settings) -> Result<Self> {
        http::install_tls();
        let guard = Guard::new(settings.allowed);
        Ok(Self {
            http: Http::new(guard.clone())?,
            guard,
            pace: Arc::new(Pace::new(settings.delay)),
            scraper: settings.firecrawl.map(Scraper::new).transpose()?.map(Arc::new),
        })
    }

    /// Normalises a URL, and refuses what can be refused without touching the network.
    pub fn check(&self, url: &str) -> Result<Url> {
        let url = Url::parse(url.trim()).map_err(|error| {
            Error::invalid(format!("the URL must be like https://example.com/docs/: {error}"))
        })?;
        self.guard.check(&url)?;
        Ok(scope::normalise(url))
    }

    /// Reads the site's robots.txt, and learns whether its start has moved.
    pub async fn site(&self, start: &Url) -> Result<Site> {
        Site::open(self.clone(), self.check(start.as_str())?).await
    }
}

/// Runs work that would hold up an async thread.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.unwrap_or_else(|_| Err(Error::invalid("the page could not be parsed")))
}
