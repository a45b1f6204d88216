//! The crawler's flags, and the crawler that they describe.

use std::{net::IpAddr, time::Duration};

use anyhow::Result;
use ipnet::IpNet;
use jiff::SignedDuration;
use scrubjay_crawl::{Crawler, Firecrawl, Settings};

use super::settings::given;
use crate::{
    input::{http_url, invalid},
    secrets::secret_in,
};

const KEY_VARIABLE: &str = "SCRUBJAY_FIRECRAWL_KEY";

#[derive(clap::Args)]
#[command(next_help_heading = "Crawling")]
pub(super) struct CrawlArgs {
    /// Private addresses or networks that the crawler may reach, apart by commas [default: none]
    #[arg(long, env = "SCRUBJAY_CRAWL_ALLOW", value_name = "NETWORKS")]
    crawl_allow: Option<String>,
    /// The least time between two requests to a site, such as `1s` or `0`
    #[arg(long, env = "SCRUBJAY_CRAWL_DELAY", value_name = "TIME", value_parser = delay)]
    crawl_delay: Option<Duration>,
    /// A Firecrawl server to fetch pages with, with any key in SCRUBJAY_FIRECRAWL_KEY [default: none]
    #[arg(long, env = "SCRUBJAY_FIRECRAWL_URL", value_name = "URL", hide_env_values = true)]
    firecrawl_url: Option<String>,
}

impl CrawlArgs {
    pub(super) fn open(&self) -> Result<Crawler> {
        let listed = self.crawl_allow.iter().flat_map(|list| list.split([',', ' ']));
        let allowed =
            listed.filter(|entry| !entry.is_empty()).map(network).collect::<Result<_>>()?;
        Ok(Crawler::new(Settings {
            allowed,
            delay: self.crawl_delay,
            firecrawl: self.firecrawl()?,
        })?)
    }

    fn firecrawl(&self) -> Result<Option<Firecrawl>> {
        let key = secret_in(KEY_VARIABLE)?;
        let Some(url) = given(self.firecrawl_url.as_deref()) else {
            key.inspect(|_| {
                tracing::warn!("{KEY_VARIABLE} is unused without SCRUBJAY_FIRECRAWL_URL")
            });
            return Ok(None);
        };
        let url = http_url(url)
            .ok_or_else(|| invalid("--firecrawl-url: write it like https://api.firecrawl.dev"))?;
        Ok(Some(Firecrawl { url, key: key.unwrap_or_default() }))
    }
}

fn network(text: &str) -> Result<IpNet> {
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).map_err(|_| {
        invalid(format!("--crawl-allow: {text:?} is not an address, or a network like 10.0.0.0/8"))
    })
}

/// A bare number counts seconds.
fn delay(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse::<SignedDuration>().or_else(|_| format!("{text}s").parse());
    time.ok().and_then(|time| time.try_into().ok()).ok_or("expected a time such as `500ms` or `0`")
}
