use scrubjay_core::ErrorKind::{InvalidArgument, NotFound, Unavailable};
use scrubjay_crawl::{Crawler, Firecrawl, Settings, Site};
use serde_json::{Value, json};

use crate::{Server, settings};

async fn through(api: &Server, server: &Server) -> Site {
    let firecrawl = Some(Firecrawl { url: api.root.clone(), key: "fc-test\n".into() });
    let crawler = Crawler::new(Settings { firecrawl, ..settings() }).unwrap();
    crawler.site(&server.url("/docs/")).await.unwrap()
}

fn scraped(metadata: Value) -> String {
    let data = json!({ "markdown": "# Setup\n\nRun it.", "links": ["b"], "metadata": metadata });
    json!({ "success": true, "data": data }).to_string()
}

#[tokio::test]
async fn pages_come_from_the_scrape_api() {
    let (api, server) = (Server::start().await, Server::start().await);
    let metadata = json!({ "title": ["Guide", "Icon"], "statusCode": 200, "robots": "noindex" });
    api.file("/v2/scrape", scraped(metadata));
    let url = server.url("/docs/a");
    let document = through(&api, &server).await.fetch(&url).await.unwrap().document;
    assert_eq!((&*document.title, &*document.chunks[0].text), ("Guide", "Run it."));
    assert_eq!(document.links, [server.url("/docs/b")]);
    assert!(document.noindex && !server.was_asked_for("/docs/a"));

    let request = api.requests.lock().remove(0);
    assert_eq!(request.headers()["authorization"], "Bearer fc-test");
    let body: Value = serde_json::from_slice(request.body()).unwrap();
    assert_eq!(body["url"], url.as_str());
    assert_eq!(body["formats"], json!(["markdown", "links"]));
}

#[tokio::test]
async fn the_apis_failures_are_told_from_the_pages() {
    let (api, server) = (Server::start().await, Server::start().await);
    let site = through(&api, &server).await;
    assert_eq!(site.fetch(&server.url("/blog")).await.unwrap_err().reason, "off_site");
    assert!(api.requests.lock().is_empty());
    for (status, body, kind) in [
        (200, scraped(json!({ "statusCode": 404 })), NotFound),
        (200, scraped(json!({ "url": server.url("/login").as_str() })), InvalidArgument),
        (200, json!({ "success": false }).to_string(), InvalidArgument),
        (404, String::new(), InvalidArgument),
        (429, String::new(), Unavailable),
    ] {
        api.answer("/v2/scrape", status, &[], body);
        assert_eq!(site.fetch(&server.url("/docs/a")).await.unwrap_err().kind, kind);
    }
}
