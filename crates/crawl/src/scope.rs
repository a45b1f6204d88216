//! Which URLs belong to a site, and the one spelling of each.

use url::Url;

/// Extensions that are not worth a request. Pages have too many to list, as in `/v1.2` or `/os.path`.
const NOT_DOCUMENTS: &[&str] = &[
    "7z", "atom", "avi", "avif", "bin", "bmp", "bz2", "css", "csv", "deb", "dmg", "doc", "docx",
    "eot", "epub", "exe", "gif", "gz", "ico", "iso", "jar", "jpeg", "jpg", "js", "json", "mjs",
    "mov", "mp3", "mp4", "msi", "ogg", "otf", "png", "ppt", "pptx", "py", "rar", "rpm", "rss",
    "svg", "tar", "tgz", "tif", "tiff", "ttf", "wasm", "wav", "webm", "webp", "whl", "woff",
    "woff2", "xls", "xlsx", "xml", "xz", "zip", "zst",
];

pub(crate) struct Scope {
    /// The start as it was given.
    asked: Url,
    /// Where that leads.
    start: Url,
    /// A path that ends in a slash.
    folder: String,
}

impl Scope {
    pub(crate) fn new(asked: Url, start: Url) -> Self {
        // `/docs` that leads to `/docs/` or `/docs/intro` was meant as a folder.
        let as_folder = format!("{}/", asked.path().trim_end_matches('/'));
        let folder = [as_folder.as_str(), folder_of(&asked)]
            .into_iter()
            .find(|folder| {
                start.path().starts_with(folder)
                    || asked.path() == *folder && is_within(&start, folder)
            })
            .unwrap_or(folder_of(&start))
            .to_owned();
        Self { asked, start, folder }
    }

    pub(crate) fn start(&self) -> &Url {
        &self.start
    }

    /// The URL as the site spells it, if it belongs to the site.
    pub(crate) fn locate(&self, url: &Url) -> Option<Url> {
        let url = normalise(url.clone());
        if url == self.asked {
            return Some(self.start.clone());
        }
        self.on_origin(&url).filter(|url| is_within(url, &self.folder))
    }

    /// Links and sitemaps often still name the origin that the site has moved from.
    pub(crate) fn on_origin(&self, url: &Url) -> Option<Url> {
        if url.origin() != self.start.origin() && url.origin() != self.asked.origin() {
            return None;
        }
        let mut moved = self.start.clone();
        moved.set_path(url.path());
        moved.set_query(url.query());
        Some(moved)
    }

    pub(crate) fn folder(&self) -> &str {
        &self.folder
    }
}

/// Drops the fragment and the parameters that only track visitors.
pub(crate) fn normalise(mut url: Url) -> Url {
    url.set_fragment(None);
    let is_tracking =
        |pair: &str| ["utm_", "gclid=", "fbclid="].iter().any(|name| pair.starts_with(name));
    let pairs = url.query().unwrap_or_default().split('&');
    let query = pairs.filter(|pair| !is_tracking(pair)).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url
}

/// Whether a start may move there: to the same host, give or take `www.`, and not out of HTTPS.
pub(crate) fn may_move(from: &Url, to: &Url) -> bool {
    let [old, new] =
        [from, to].map(|url| url.host_str().map(|host| host.trim_start_matches("www.")));
    old == new && (from.scheme() == "http" || to.scheme() == "https")
}

pub(crate) fn is_likely_document(url: &Url) -> bool {
    let extension = url.path().rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase());
    extension.is_none_or(|extension| !NOT_DOCUMENTS.contains(&extension.as_str()))
}

fn folder_of(url: &Url) -> &str {
    url.path().trim_end_matches(|c| c != '/')
}

fn is_within(url: &Url, folder: &str) -> bool {
    url.path().starts_with(folder) || folder.strip_suffix('/') == Some(url.path())
}
