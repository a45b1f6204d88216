use std::time::{Duration, Instant};

use scrubjay_core::ErrorKind::{InvalidArgument, NotFound, Unavailable};
use scrubjay_crawl::{Crawler, MOST_PAGE_BYTES, Settings};

use crate::{Server, gzip, settings};

#[tokio::test]
async fn a_page_is_followed_unpacked_and_decoded() {
    let server = Server::start().await;
    server.redirect("/old", "/new/page");
    let headers =
        [("content-type", "text/html; charset=iso-8859-15"), ("content-encoding", "gzip")];
    server.answer("/new/page", 200, &headers, gzip(b"<a href=next>5\xa4</a>"));
    let (site, url) = (server.site("/").await, server.url("/old"));
    let page = tokio::spawn(async move { site.fetch(&url).await }).await.unwrap().unwrap();
    assert_eq!(page.url, server.url("/new/page"));
    assert_eq!(page.document.chunks[0].text, "5€");
    assert_eq!(page.document.links, [server.url("/new/next")]);
    let requests = server.requests.lock();
    assert!(requests[0].headers()["user-agent"].as_bytes().starts_with(b"Scrubjay/"));
}

#[tokio::test]
async fn a_status_says_whether_to_try_again() {
    let server = Server::start().await;
    let site = server.site("/").await;
    for (status, kind) in
        [(404, NotFound), (410, NotFound), (403, InvalidArgument), (503, Unavailable)]
    {
        server.answer("/page", status, &[], "");
        assert_eq!(site.fetch(&server.url("/page")).await.unwrap_err().kind, kind);
    }
    for (header, seconds) in [("7", 7), ("Fri, 01 Jan 2100 00:00:00 GMT", 600)] {
        server.answer("/page", 429, &[("retry-after", header)], "");
        let error = site.fetch(&server.url("/page")).await.unwrap_err();
        assert_eq!(
            (error.kind, error.retry_after),
            (Unavailable, Some(Duration::from_secs(seconds)))
        );
    }
}

#[tokio::test]
async fn a_bad_page_is_refused_with_its_cause() {
    let server = Server::start().await;
    server.file("/robots.txt", "User-agent: *\nDisallow: /docs/private");
    server.file("/docs/large", vec![b'a'; MOST_PAGE_BYTES + 1]);
    server.file("/docs/packed", gzip(vec![b'a'; 1 << 20]).repeat(100));
    server.file("/docs/cut", &gzip("Some text")[..14]);
    server.answer("/docs/logo", 200, &[("content-type", "image/png")], "PNG");
    server.redirect("/docs/loop", "/docs/loop");
    server.redirect("/docs/away", "/blog");
    server.redirect("/docs/hidden", "/docs/private");
    let site = server.site("/docs/").await;
    for (name, cause) in [
        ("large", "larger than 20 MiB"),
        ("packed", "larger than 20 MiB"),
        ("cut", "damaged"),
        ("logo", "not HTML"),
        ("loop", "more than 5 times"),
        ("away", "outside the site"),
        ("hidden", "robots.txt forbids"),
        ("private", "robots.txt forbids"),
    ] {
        let error = site.fetch(&server.url(&format!("/docs/{name}"))).await.unwrap_err();
        assert!(error.kind == InvalidArgument && error.message.contains(cause), "{name}: {error}");
    }
    assert!(!server.was_asked_for("/blog") && !server.was_asked_for("/docs/private"));
}

#[tokio::test]
async fn the_robots_header_is_obeyed() {
    let server = Server::start().await;
    let site = server.site("/").await;
    for (header, expected) in [
        ("max-snippet: 5, NoIndex", (true, 1)),
        ("scrubjay: nofollow", (false, 0)),
        ("otherbot: noindex, nofollow", (false, 1)),
    ] {
        server.answer("/a.html", 200, &[("x-robots-tag", header)], "<a href=b>B</a>");
        let document = site.fetch(&server.url("/a.html")).await.unwrap().document;
        assert_eq!((document.noindex, document.links.len()), expected, "{header}");
    }
}

/// This is a lower bound, which a slow machine cannot break.
#[tokio::test]
async fn concurrent_requests_keep_the_longer_of_our_delay_and_the_sites() {
    for (ours, theirs) in [(100, "0.01"), (10, "0.1")] {
        let server = Server::start().await;
        server.file("/robots.txt", format!("User-agent: *\nCrawl-delay: {theirs}"));
        server.file("/", "Text");
        let crawler =
            Crawler::new(Settings { delay: Some(Duration::from_millis(ours)), ..settings() });
        let site = crawler.unwrap().site(&server.root).await.unwrap();
        let (began, fetch) = (Instant::now(), || site.fetch(&server.root));
        tokio::try_join!(fetch(), fetch(), fetch()).unwrap();
        assert!(began.elapsed() >= Duration::from_millis(200));
    }
}
