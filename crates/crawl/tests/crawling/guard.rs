//! `check` opens no connection, so only it is given addresses other than the tests' own servers.

use std::net::Ipv4Addr;

use proptest::{prelude::*, test_runner::RngSeed};
use scrubjay_crawl::{Crawler, Settings};

use crate::{Server, crawler};

fn strict() -> Crawler {
    Crawler::new(Settings::default()).unwrap()
}

#[test]
fn special_addresses_are_refused_in_any_spelling() {
    let crawler = strict();
    let hosts = "127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 0.0.0.0 10.1.2.3 172.31.0.1 \
        192.168.0.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 255.255.255.255 [::] [::1] \
        [::10.0.0.1] [fe80::1] [fd00::1] [ff02::1] [2001::1] [2001:db8::1] [64:ff9b:1::1] \
        [::ffff:127.0.0.1] [64:ff9b::10.0.0.1] [2002:c0a8:1::]";
    for host in hosts.split_whitespace() {
        let error = crawler.check(&format!("http://{host}/")).unwrap_err();
        assert_eq!(error.reason, "address_refused", "{host}");
    }
    for host in ["172.32.0.1", "100.128.0.1", "[2600::1]", "[64:ff9b::172.32.0.1]", "example.com"] {
        assert!(crawler.check(&format!("http://{host}/")).is_ok(), "{host}");
    }
}

#[test]
fn only_what_is_listed_is_allowed() {
    let crawler = crawler();
    assert!(crawler.check("http://127.0.0.1/").is_ok());
    assert!(crawler.check("http://127.0.0.2/").is_err());
}

#[test]
fn urls_are_checked_and_normalised() {
    let crawler = strict();
    for url in ["file:///notes.md", "/notes.md", "ftp://example.com", "http://a:b@example.com", ""]
    {
        assert!(crawler.check(url).is_err(), "{url}");
    }
    let url = crawler.check(" HTTPS://Example.com:443/a/../b?utm_source=x&v=2#top ").unwrap();
    assert_eq!(url.as_str(), "https://example.com/b?v=2");
}

#[test]
fn an_ipv4_address_in_an_ipv6_one_is_judged_as_itself() {
    let crawler = strict();
    let passes = |host: String| crawler.check(&format!("http://{host}/")).is_ok();
    let config = ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    };
    proptest!(config, |(high: u16, low: u16)| {
        let ip = Ipv4Addr::from(u32::from(high) << 16 | u32::from(low));
        for host in [format!("[::ffff:{ip}]"), format!("[64:ff9b::{ip}]"), format!("[2002:{high:x}:{low:x}::1]")] {
            prop_assert_eq!(passes(host), passes(ip.to_string()));
        }
    });
}

#[tokio::test]
async fn a_name_is_judged_by_its_address() {
    let server = Server::start().await;
    let mut url = server.url("/");
    url.set_host(Some("localhost")).unwrap();
    assert_eq!(strict().site(&url).await.err().unwrap().reason, "address_refused");
    assert!(server.requests.lock().is_empty());
    assert!(crawler().site(&url).await.is_ok());
}

#[tokio::test]
async fn every_redirect_is_judged() {
    let server = Server::start().await;
    let unlisted = tokio::net::TcpListener::bind("127.0.0.2:0").await.unwrap();
    let target = format!("http://{}/", unlisted.local_addr().unwrap());
    server.redirect("/page", &target);
    let page = server.url("/page");
    assert_eq!(server.site("/").await.fetch(&page).await.unwrap_err().reason, "address_refused");
    assert_eq!(crawler().site(&page).await.err().unwrap().reason, "address_refused");
    server.redirect("/robots.txt", &target);
    assert_eq!(crawler().site(&server.root).await.err().unwrap().reason, "address_refused");
    assert!(unlisted.into_std().unwrap().accept().is_err());
}
