use crate::{Server, crawler, gzip};

#[tokio::test]
async fn a_site_admits_its_own_documents() {
    let server = Server::start().await;
    let rules =
        "\u{feff}User-agent: *\r\nDisallow: /\r\n\r\nUser-agent: Scrubjay\r\nDisallow: /*/draft";
    server.file("/robots.txt", rules);
    let site = server.site("/docs/intro.html").await;
    assert_eq!(site.admits(&server.url("/docs/v1.2?utm_term=a#b")), Some(server.url("/docs/v1.2")));
    for path in
        ["/", "/docs-old/a", "/docs/../a", "/docs/draft", "/docs/a.PNG", "//example.com/docs/"]
    {
        assert_eq!(site.admits(&server.url(path)), None, "{path}");
    }
}

#[tokio::test]
async fn a_withheld_robots_file_allows_all_and_an_unreachable_one_nothing() {
    let server = Server::start().await;
    server.answer("/robots.txt", 500, &[], "");
    assert!(crawler().site(&server.root).await.err().unwrap().is_transient());
    server.file("/robots.txt", "User-agent: *\nDisallow: /");
    assert_eq!(crawler().site(&server.root).await.err().unwrap().reason, "robots_forbid");
    assert!(!server.was_asked_for("/"));
    server.answer("/robots.txt", 403, &[], "User-agent: *\nDisallow: /");
    assert!(server.site("/").await.admits(&server.url("/a")).is_some());
}

#[tokio::test]
async fn the_folder_follows_the_starts_redirect() {
    for (start, target, inside, outside) in [
        ("/docs", "/docs/", "/docs/a", "/a"),
        ("/docs/", "/docs", "/docs/a", "/a"),
        ("/docs/", "/docs/guide/intro", "/docs/api", "/a"),
        ("/stable/", "/v2/", "/v2/a", "/v1/a"),
    ] {
        let server = Server::start().await;
        server.redirect(start, target);
        let site = server.site(start).await;
        assert_eq!(site.admits(&server.url(start)), Some(server.url(target)));
        assert!(site.admits(&server.url(inside)).is_some(), "{start} to {target}");
        assert!(site.admits(&server.url(outside)).is_none(), "{start} to {target}");
    }
}

#[tokio::test]
async fn a_start_may_move_on_its_host_and_takes_the_new_rules() {
    let (old, new) = (Server::start().await, Server::start().await);
    old.redirect("/", new.root.as_str());
    new.file("/", "Moved here");
    new.file("/robots.txt", "User-agent: *\nDisallow: /private");
    let site = old.site("/").await;
    assert_eq!(site.fetch(&old.root).await.unwrap().url, new.root);
    assert_eq!(site.admits(&old.url("/a")), Some(new.url("/a")));
    assert_eq!(site.admits(&new.url("/private")), None);

    old.redirect("/", &new.root.as_str().replace("127.0.0.1", "localhost"));
    assert_eq!(crawler().site(&old.root).await.err().unwrap().reason, "off_site");
}

#[tokio::test]
async fn sitemaps_are_read_through_indexes_and_past_bad_ones() {
    let (server, other) = (Server::start().await, Server::start().await);
    let list = |kind: &str, paths: &[&str]| {
        let entries =
            paths.iter().map(|path| format!("<e><loc>\n {} </loc></e>", server.url(path)));
        format!("<?xml version='1.0'?><{kind}>{}</{kind}>", entries.collect::<String>())
    };
    server.file("/robots.txt", format!("Sitemap: {}", server.url("/index.xml")));
    let elsewhere = other.url("/map.xml");
    let files = ["/index.xml", "/missing.xml", elsewhere.as_str(), "/a.xml.gz", "/b.txt"];
    server.file("/index.xml", list("sitemapindex", &files));
    server.file("/a.xml.gz", gzip(list("urlset", &["/docs/a?x=1&amp;y=2", "/blog/", "/docs/b"])));
    server.file("/b.txt", format!("{}\r\n{}", server.url("/docs/b"), server.url("/docs/c")));
    let site = server.site("/docs/").await;
    let pages = ["/docs/a?x=1&y=2", "/docs/b", "/docs/c"].map(|path| server.url(path));
    assert_eq!(site.sitemap(10).await.0, pages);
    assert_eq!(tokio::spawn(async move { site.sitemap(1).await.0 }).await.unwrap(), pages[..1]);
    assert!(other.requests.lock().is_empty());
}
