//! What a site asks of crawlers: robots.txt (RFC 9309) and `X-Robots-Tag`.

use std::time::Duration;

use scrubjay_core::{Error, Result};
use scrubjay_documents::Document;
use texting_robots::Robot;
use url::Url;

use crate::{
    Crawler,
    http::{self, MOST_REDIRECTS, ROBOT},
};

const MOST_BYTES: usize = 512 << 10;
const MOST_DELAY_SECONDS: f32 = 10.0;

/// The rules of one origin, if it has any.
pub(crate) struct Robots(Option<Robot>);

impl Robots {
    /// A file that is missing or withheld allows everything. One that cannot be reached allows
    /// nothing, which is a transient error.
    pub(crate) async fn fetch(crawler: &Crawler, site: &Url) -> Result<Self> {
        let mut url = site.join("/robots.txt").map_err(Error::invalid)?;
        for _ in 0..=MOST_REDIRECTS {
            crawler.pace.wait(&url, Duration::ZERO).await;
            let response = crawler.http.get(&url).await?;
            if let Some(target) = http::redirect(&response) {
                url = target;
                continue;
            }
            let text = match http::successful(response) {
                Ok(response) => http::body_start(response, MOST_BYTES).await?,
                Err(error) if error.is_transient() => return Err(error.at("robots.txt")),
                Err(_) => break,
            };
            let robot = crate::blocking(move || {
                Robot::new(ROBOT, &text).map_err(|_| Error::invalid("robots.txt cannot be parsed"))
            });
            return Ok(Self(Some(robot.await?)));
        }
        Ok(Self(None))
    }

    pub(crate) fn check(&self, url: &Url) -> Result<()> {
        if self.0.as_ref().is_none_or(|robot| robot.allowed(url.as_str())) {
            return Ok(());
        }
        Err(Error::invalid(format!("the site's robots.txt forbids {}", url.path()))
            .because("robots_forbid"))
    }

    pub(crate) fn delay(&self) -> Duration {
        let seconds = self.0.as_ref().and_then(|robot| robot.delay).unwrap_or_default();
        Duration::try_from_secs_f32(seconds.min(MOST_DELAY_SECONDS)).unwrap_or_default()
    }

    pub(crate) fn sitemaps(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flat_map(|robot| &robot.sitemaps)
    }
}

/// Applies a list such as `noindex, nofollow`. A name and a colon address what follows to one robot.
pub(crate) fn obey(directives: &str, document: &mut Document) {
    let mut is_for_us = true;
    for mut directive in directives.to_ascii_lowercase().split(',') {
        if let Some((name, rest)) = directive.split_once(':') {
            let name = name.trim();
            if name.starts_with("max-") || name == "unavailable_after" {
                continue;
            }
            (is_for_us, directive) = (name == ROBOT, rest);
        }
        if is_for_us {
            document.noindex |= matches!(directive.trim(), "noindex" | "none");
            if matches!(directive.trim(), "nofollow" | "none") {
                document.links.clear();
            }
        }
    }
}
