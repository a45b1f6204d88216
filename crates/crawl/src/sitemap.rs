//! The pages that a site lists in its sitemaps.

use std::collections::{HashSet, VecDeque};

use quick_xml::{Reader, escape::unescape, events::Event};
use scrubjay_core::{Error, Result};
use url::Url;

use crate::{Site, http};

/// The limits of the sitemap protocol.
const MOST_BYTES: usize = 50 << 20;
const MOST_ENTRIES: usize = 50_000;
const MOST_FILES: usize = 50;

#[derive(Default)]
struct Listing {
    /// Whether the entries are further sitemaps.
    is_index: bool,
    entries: Vec<Url>,
}

impl Site {
    /// Up to `limit` pages that the site lists and admits. A bad sitemap is passed over, since
    /// links may still lead to its pages. The flag says that one failed in passing.
    pub async fn sitemap(&self, limit: usize) -> (Vec<Url>, bool) {
        let mut has_gaps = false;
        let mut files = VecDeque::from(self.first_sitemaps());
        let mut seen_files = HashSet::new();
        let (mut pages, mut seen_pages) = (Vec::new(), HashSet::new());
        while pages.len() < limit
            && seen_files.len() < MOST_FILES
            && let Some(file) = files.pop_front()
        {
            let Ok(file) = self.locate_sitemap(file) else { continue };
            if !seen_files.insert(file.clone()) {
                continue;
            }
            match self.listing(file).await {
                Ok(Listing { is_index: true, entries }) => {
                    files.extend(entries.into_iter().take(MOST_FILES));
                }
                Ok(Listing { entries, .. }) => {
                    let admitted = entries.iter().filter_map(|url| self.admits(url));
                    let room = limit - pages.len();
                    pages.extend(admitted.filter(|url| seen_pages.insert(url.clone())).take(room));
                }
                Err(error) => {
                    has_gaps |= error.is_transient();
                    tracing::debug!(%error, "passed over a sitemap");
                }
            }
        }
        (pages, has_gaps)
    }

    /// The one in the start's folder, then those that robots.txt names, or else the one at the root.
    fn first_sitemaps(&self) -> Vec<Url> {
        let mut names = vec![format!("{}sitemap.xml", self.scope.folder())];
        names.extend(self.robots.sitemaps().cloned());
        if names.len() == 1 {
            names.push("/sitemap.xml".into());
        }
        names.iter().filter_map(|name| self.start().join(name).ok()).collect()
    }

    fn locate_sitemap(&self, url: Url) -> Result<Url> {
        let url =
            self.scope.on_origin(&url).ok_or_else(|| Error::invalid("it is on another site"))?;
        self.robots.check(&url)?;
        Ok(url)
    }

    async fn listing(&self, file: Url) -> Result<Listing> {
        let response = self.get(file, |target| self.locate_sitemap(target)).await?;
        let bytes = http::body(response, MOST_BYTES).await?;
        crate::blocking(move || Ok(parse(&String::from_utf8_lossy(&bytes)))).await
    }
}

/// Reads XML up to its first fault, or plain text with a URL on each line.
fn parse(text: &str) -> Listing {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let mut listing = Listing::default();
    if !text.starts_with('<') {
        listing.entries =
            text.lines().filter_map(|line| line.parse().ok()).take(MOST_ENTRIES).collect();
        return listing;
    }
    let mut reader = Reader::from_str(text);
    let mut location = String::new();
    while listing.entries.len() < MOST_ENTRIES {
        match reader.read_event() {
            Ok(Event::Start(tag)) => {
                listing.is_index |= tag.local_name().as_ref() == "sitemapindex";
                location.clear();
            }
            Ok(Event::Text(text)) => location.push_str(&text),
            Ok(Event::CData(text)) => location.push_str(&text),
            Ok(Event::GeneralRef(name)) => {
                location.push_str(&unescape(&format!("&{};", &*name)).unwrap_or_default());
            }
            Ok(Event::End(tag)) if tag.local_name().as_ref() == "loc" => {
                listing.entries.extend(Url::parse(&location));
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    listing
}
