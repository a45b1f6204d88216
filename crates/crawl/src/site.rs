//! One site: what belongs to it, and fetching that.

use mime::Mime;
use reqwest::{Response, header::CONTENT_TYPE};
use scrubjay_core::{Error, Result};
use scrubjay_documents::Format;
use url::Url;

use crate::{
    Crawler, Page,
    http::{self, MOST_PAGE_BYTES, MOST_REDIRECTS},
    robots::{self, Robots},
    scope::{self, Scope},
};

pub struct Site {
    crawler: Crawler,
    pub(crate) scope: Scope,
    pub(crate) robots: Robots,
}

impl Site {
    /// Follows the start's redirects now, so that a crawl that resumes finds the same bounds.
    pub(crate) async fn open(crawler: Crawler, asked: Url) -> Result<Self> {
        let mut start = asked.clone();
        let mut robots = Robots::fetch(&crawler, &start).await?;
        for _ in 0..=MOST_REDIRECTS {
            robots.check(&start)?;
            crawler.pace.wait(&start, robots.delay()).await;
            let response = crawler.http.get(&start).await?;
            let Some(target) = http::redirect(&response) else {
                return match http::successful(response) {
                    Err(error) if error.is_transient() => Err(error),
                    // A start that is missing is for `fetch` to report. A sitemap may still serve.
                    _ => Ok(Self { crawler, scope: Scope::new(asked, start), robots }),
                };
            };
            crawler.guard.check(&target)?;
            if !scope::may_move(&start, &target) {
                return Err(leaves_site(&target));
            }
            if target.origin() != start.origin() {
                robots = Robots::fetch(&crawler, &target).await?;
            }
            start = scope::normalise(target);
        }
        Err(http::too_many_redirects())
    }

    /// Where the start URL leads.
    pub fn start(&self) -> &Url {
        self.scope.start()
    }

    /// The URL, normalised, if it is on the site, allowed by robots.txt and likely a document.
    pub fn admits(&self, url: &Url) -> Option<Url> {
        let url = self.locate(url).ok()?;
        (&url == self.start() || scope::is_likely_document(&url)).then_some(url)
    }

    /// Fetches and reads a page, when its turn comes.
    ///
    /// A page that is gone is `NotFound`. A busy, failing or unreachable server is a transient
    /// error. Anything else is `InvalidArgument`.
    pub async fn fetch(&self, url: &Url) -> Result<Page> {
        let url = self.locate(url)?;
        let Some(scraper) = &self.crawler.scraper else {
            return read(self.get(url, |target| self.locate_redirect(target)).await?).await;
        };
        if let Some(name) = url.domain() {
            self.crawler.guard.lookup(name).await?;
        }
        self.crawler.pace.wait(&url, self.robots.delay()).await;
        let page = scraper.scrape(&url).await?;
        Ok(Page { url: self.locate(&page.url)?, ..page })
    }

    /// Follows redirects for as long as `judge` accepts them.
    pub(crate) async fn get(
        &self,
        mut url: Url,
        judge: impl Fn(Url) -> Result<Url>,
    ) -> Result<Response> {
        for _ in 0..=MOST_REDIRECTS {
            self.crawler.pace.wait(&url, self.robots.delay()).await;
            let response = self.crawler.http.get(&url).await?;
            match http::redirect(&response) {
                Some(target) => url = judge(target)?,
                None => return http::successful(response),
            }
        }
        Err(http::too_many_redirects())
    }

    fn locate(&self, url: &Url) -> Result<Url> {
        self.crawler.guard.check(url)?;
        let url = self.scope.locate(url).ok_or_else(|| {
            Error::invalid(format!("{url} is outside the site")).because("off_site")
        })?;
        self.robots.check(&url)?;
        Ok(url)
    }

    fn locate_redirect(&self, target: Url) -> Result<Url> {
        self.locate(&target).map_err(|error| error.at("redirect"))
    }
}

fn leaves_site(target: &Url) -> Error {
    Error::invalid(format!("the start redirects to another site: to learn that one, name {target}"))
        .because("off_site")
}

async fn read(response: Response) -> Result<Page> {
    let url = response.url().clone();
    let media_type = http::header_text(&response, CONTENT_TYPE).map(str::to_owned);
    let tags = response.headers().get_all("x-robots-tag").iter();
    let directives: Vec<_> = tags.filter_map(|tag| Some(tag.to_str().ok()?.to_owned())).collect();
    let bytes = http::body(response, MOST_PAGE_BYTES).await?;
    crate::blocking(move || {
        let format =
            Format::detect(url.path(), media_type.as_deref(), &bytes).ok_or_else(|| {
                Error::invalid("the page is not HTML, Markdown, text or PDF")
                    .because("not_a_document")
            })?;
        let media_type = media_type.and_then(|text| text.parse::<Mime>().ok());
        let charset = media_type.as_ref().and_then(|mime| mime.get_param(mime::CHARSET));
        let charset = charset.map(|name| name.as_str());
        let mut document = scrubjay_documents::read(format, &bytes, charset, Some(&url))?;
        for directives in &directives {
            robots::obey(directives, &mut document);
        }
        Ok(Page { url, document })
    })
    .await
}
