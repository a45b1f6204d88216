//! Single requests, within limits of time and size. Callers follow redirects, to judge each one.

use std::{io::Read, iter, time::Duration};

use flate2::read::MultiGzDecoder;
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::{
    Client, ClientBuilder, Response, StatusCode,
    header::{self, HeaderName},
    redirect::Policy,
};
use scrubjay_core::{Error, ErrorKind, Result};
use url::Url;

use crate::guard::Guard;

/// The most that a page may hold, both as it is sent and decompressed.
pub const MOST_PAGE_BYTES: usize = 20 << 20;
pub(crate) const MOST_REDIRECTS: usize = 5;
/// The name that robots.txt knows us by.
pub(crate) const ROBOT: &str = "scrubjay";

const USER_AGENT: &str =
    concat!("Scrubjay/", env!("CARGO_PKG_VERSION"), " (documentation crawler)");
const ACCEPT: &str = "text/html, text/markdown;q=0.9, */*;q=0.5";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(30);
const MOST_RETRY_AFTER: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub(crate) struct Http {
    client: Client,
    guard: Guard,
}

impl Http {
    pub(crate) fn new(guard: Guard) -> Result<Self> {
        // A proxy would resolve names itself, out of the guard's sight.
        let client = client().no_proxy().dns_resolver(guard.clone()).timeout(TIMEOUT).build();
        Ok(Self { client: client.map_err(Error::internal)?, guard })
    }

    pub(crate) async fn get(&self, url: &Url) -> Result<Response> {
        self.guard.check(url)?;
        let request = self.client.get(url.clone()).header(header::ACCEPT, ACCEPT);
        request.header(header::ACCEPT_ENCODING, "gzip").send().await.map_err(failure)
    }
}

pub(crate) fn install_tls() {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds everywhere")]
    let provider = rustls::crypto::ring::default_provider();
    // An error means that one is installed already.
    _ = provider.install_default();
}

pub(crate) fn client() -> ClientBuilder {
    Client::builder()
        .user_agent(USER_AGENT)
        .redirect(Policy::none())
        .no_gzip()
        .connect_timeout(CONNECT_TIMEOUT)
}

pub(crate) fn header_text(response: &Response, name: HeaderName) -> Option<&str> {
    str::from_utf8(response.headers().get(name)?.as_bytes()).ok()
}

pub(crate) fn redirect(response: &Response) -> Option<Url> {
    let location = header_text(response, header::LOCATION)?;
    response.url().join(location).ok().filter(|_| response.status().is_redirection())
}

pub(crate) fn too_many_redirects() -> Error {
    Error::invalid(format!("the page redirects more than {MOST_REDIRECTS} times"))
}

pub(crate) fn successful(response: Response) -> Result<Response> {
    let retry_after = retry_after(&response);
    check_status(response.status()).map_err(|error| Error { retry_after, ..error })?;
    Ok(response)
}

pub(crate) fn check_status(status: StatusCode) -> Result<()> {
    let kind = match status.as_u16() {
        200..300 => return Ok(()),
        404 | 410 => ErrorKind::NotFound,
        408 | 429 | 500..600 => ErrorKind::Unavailable,
        _ => ErrorKind::InvalidArgument,
    };
    Err(Error::new(kind, format!("the server answered {status}")))
}

fn retry_after(response: &Response) -> Option<Duration> {
    let text = header_text(response, header::RETRY_AFTER)?.trim();
    let wait = text.parse().map(Duration::from_secs).ok().or_else(|| {
        let time = DateTimeParser::new().parse_timestamp(text).ok()?;
        time.duration_since(Timestamp::now()).try_into().ok()
    })?;
    Some(wait.min(MOST_RETRY_AFTER))
}

/// The whole body, decompressed, or an error if it is over `limit`.
pub(crate) async fn body(response: Response, limit: usize) -> Result<Vec<u8>> {
    if response.content_length().is_none_or(|length| length <= limit as u64) {
        let bytes = body_start(response, limit + 1).await?;
        if bytes.len() <= limit {
            return Ok(bytes);
        }
    }
    Err(Error::invalid(format!("the page is larger than {} MiB", limit >> 20)))
}

/// Up to `limit` bytes of the body, decompressed.
pub(crate) async fn body_start(mut response: Response, limit: usize) -> Result<Vec<u8>> {
    let coding = header_text(&response, header::CONTENT_ENCODING).unwrap_or_default();
    if matches!(coding.to_ascii_lowercase().as_str(), "br" | "deflate" | "zstd" | "compress") {
        return Err(Error::invalid(format!("the page is compressed with {coding}, not gzip")));
    }
    let mut bytes = Vec::new();
    while let Some(piece) = response.chunk().await.map_err(failure)? {
        bytes.extend_from_slice(&piece);
        if bytes.len() >= limit {
            bytes.truncate(limit);
            return Ok(bytes);
        }
    }
    // A sitemap may be a gzip file that the server compressed again.
    for _ in 0..2 {
        if bytes.starts_with(&[0x1f, 0x8b]) && bytes.len() < limit {
            bytes = crate::blocking(move || gunzip(&bytes, limit)).await?;
        }
    }
    Ok(bytes)
}

fn gunzip(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = MultiGzDecoder::new(packed).take(limit as u64).read_to_end(&mut bytes);
    outcome.map(|_| bytes).map_err(|_| Error::invalid("the page's gzip data is damaged"))
}

pub(crate) fn failure(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let top: &(dyn std::error::Error + 'static) = &error;
    let causes = || iter::successors(Some(top), |cause| cause.source());
    if let Some(from_guard) = causes().find_map(|cause| cause.downcast_ref::<Error>()) {
        from_guard.clone()
    } else if error.is_timeout() {
        Error::new(ErrorKind::DeadlineExceeded, "the server took too long to answer")
    } else {
        Error::unavailable(format!("the request failed: {}", causes().last().unwrap_or(top)))
    }
}
