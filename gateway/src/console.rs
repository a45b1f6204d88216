//! The web console's files. They hold no data, so they need no token.

use std::{io::Write as _, sync::LazyLock};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, HeaderName, StatusCode, header},
    response::{IntoResponse as _, Response},
    routing::get,
};
use flate2::{Compression, write::GzEncoder};
use include_dir::{Dir, DirEntry, File, include_dir};
use scrubjay_core::Digest;

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../console/src");

/// With trusted types and no policy for them, no script can turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(HeaderName, &str); 5] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-cache"),
    (header::VARY, "accept-encoding"),
];

static ASSETS: LazyLock<Vec<Asset>> = LazyLock::new(|| {
    let (mut assets, mut entries) = (Vec::new(), Vec::from_iter(FILES.entries()));
    while let Some(entry) = entries.pop() {
        match entry {
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) => assets.extend(Asset::of(file)),
        }
    }
    assets
});

/// Serves the page at `page`, and the rest under `/console/`.
pub(crate) fn router(page: &str) -> Router {
    ASSETS.iter().fold(Router::new(), |router, asset| {
        let path = match &*asset.name {
            "index.html" => page.to_owned(),
            name => format!("/console/{name}"),
        };
        router.route(&path, get(async |headers: HeaderMap| asset.reply(&headers)))
    })
}

struct Asset {
    name: String,
    media_type: &'static str,
    plain: &'static [u8],
    gzipped: Bytes,
    tag: String,
}

impl Asset {
    fn of(file: &'static File<'_>) -> Option<Self> {
        let media_type = match file.path().extension()?.to_str()? {
            "html" => "text/html; charset=utf-8",
            "css" => "text/css; charset=utf-8",
            "js" => "text/javascript; charset=utf-8",
            "svg" => "image/svg+xml",
            _ => return None,
        };
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        let gzipped = encoder.write_all(file.contents()).and_then(|()| encoder.finish());
        Some(Self {
            name: file.path().to_str()?.replace('\\', "/"),
            media_type,
            plain: file.contents(),
            gzipped: gzipped.expect("memory can be written").into(),
            tag: format!("W/\"{}\"", Digest::of([file.contents()])),
        })
    }

    fn reply(&self, request: &HeaderMap) -> Response {
        let lists = |name, wanted: &str| {
            let lines = request.get_all(name).into_iter().filter_map(|line| line.to_str().ok());
            lines.flat_map(|line| line.split(',')).any(|item| item.trim() == wanted)
        };
        let own = [(header::CONTENT_TYPE, self.media_type), (header::ETAG, &self.tag)];
        if lists(header::IF_NONE_MATCH, &self.tag) {
            (StatusCode::NOT_MODIFIED, HEADERS, own).into_response()
        } else if lists(header::ACCEPT_ENCODING, "gzip") {
            (HEADERS, own, [(header::CONTENT_ENCODING, "gzip")], self.gzipped.clone())
                .into_response()
        } else {
            (HEADERS, own, self.plain).into_response()
        }
    }
}
