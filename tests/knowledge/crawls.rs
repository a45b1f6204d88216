//! Crawls and refreshes, and what interrupts them.

use serde_json::{Value, json};

use super::{
    Site, chunk, chunks, crawl, learn,
    site::{BISQUE, CELADON, COOLING, WEDGING},
    with_site,
};
use crate::harness::{User, items, one_user, text, until};

async fn refresh(user: &User) -> Value {
    user.post("/v1/knowledge/studio/refresh", json!({})).await.ok()["job"].take()
}

#[tokio::test]
async fn a_crawl_gives_chunks_that_cite_their_page_and_section() {
    let (_deployment, ilse, site) = with_site().await;
    let job = ilse.job_reaches(&crawl(&ilse, &site).await, "completed").await;
    assert_eq!(
        (&job["kind"], &job["done"], &job["stored"]),
        (&json!("crawl"), &json!(4), &json!(5))
    );
    let base = ilse.get("/v1/knowledge/studio").await.ok();
    assert_eq!((&base["chunk_count"], &base["source_type"]), (&json!(5), &json!("crawl")));

    ilse.settle().await;
    let cited = format!("{}#cooling", site.url("kilns"));
    let line = ilse.tool("recall", json!({"query": COOLING, "limit": 1})).await.ok();
    assert!(line.contains(&format!(r#"section "Cooling", from "{cited}""#)), "{line}");
    let entry = ilse.cli(&["recall", COOLING]).await.ok();
    assert!(entry.contains(&format!("(from {cited}: Cooling)")), "{entry}");
}

#[tokio::test]
async fn a_crawl_embeds_as_it_goes_and_survives_a_restart() {
    let (mut deployment, ilse, site) = with_site().await;
    site.hold("glazes");
    let job = crawl(&ilse, &site).await;
    site.is_asked("glazes", 1).await;
    until("a page is embedded", async || deployment.embedder.times_asked(BISQUE) > 0).await;
    ilse.post("/v1/knowledge/studio/refresh", json!({})).await.refused(409, "being crawled");

    deployment.restart().await;
    site.release();
    ilse.job_reaches(&job, "completed").await;
    assert_eq!(chunks(&ilse).await.len(), 5);
    assert_eq!(site.times_asked("kilns"), 1);
}

#[tokio::test]
async fn a_bad_page_is_reported_and_the_rest_go_on() {
    let (_deployment, ilse, site) = with_site().await;
    site.fail("kilns", 403);
    let job = ilse.job_reaches(&crawl(&ilse, &site).await, "partial").await;
    let [rejection] = items(&job["rejections"]) else { panic!("{job}") };
    assert!(
        text(rejection).contains(&site.url("kilns")) && text(rejection).contains("403"),
        "{job}"
    );
    assert!(chunk(&ilse, WEDGING).await.is_some());
}

#[tokio::test]
async fn a_busy_page_is_tried_again() {
    let (_deployment, ilse, site) = with_site().await;
    site.be_busy_once("kilns");
    ilse.job_reaches(&crawl(&ilse, &site).await, "completed").await;
    assert_eq!((chunks(&ilse).await.len(), site.times_asked("kilns")), (5, 2));
}

#[tokio::test]
async fn a_crawl_keeps_to_its_limit_and_takes_a_copy_once() {
    let (_deployment, ilse, site) = with_site().await;
    site.write("", &[("Contents", r#"<a href="a">A</a> <a href="b">B</a> <a href="kilns">C</a>"#)]);
    ["a", "b"].iter().for_each(|page| site.write(page, &[("Preparing", WEDGING)]));
    let learned = learn(&ilse, json!({"url": site.url(""), "crawl": true, "limit": 3})).await;
    ilse.job_reaches(&learned["job"], "completed").await;
    assert_eq!((chunks(&ilse).await.len(), site.times_asked("kilns")), (2, 0));
}

#[tokio::test]
async fn a_refresh_embeds_only_what_changed_and_swaps_at_once() {
    const SLOWER: &str = "Bisque firing now takes nine hours";
    let (deployment, ilse, site) = with_site().await;
    ilse.job_reaches(&crawl(&ilse, &site).await, "completed").await;
    learn(&ilse, json!({"content": "Aprons hang by the door"})).await;
    ilse.settle().await;
    let (before, cooling) = (chunks(&ilse).await, chunk(&ilse, COOLING).await.unwrap());
    let embedded = deployment.embedder.times_asked(COOLING);

    site.write("kilns", &[("Cooling", COOLING), ("Firing", SLOWER)]);
    site.write("glazes", &[("Greens", CELADON)]);
    site.hold("glazes");
    let job = refresh(&ilse).await;
    site.is_asked("glazes", 2).await;
    assert_eq!(chunks(&ilse).await, before);

    site.release();
    ilse.job_reaches(&job, "completed").await;
    ilse.settle().await;
    assert_eq!(chunk(&ilse, COOLING).await.unwrap()["id"], cooling["id"]);
    assert_eq!(deployment.embedder.times_asked(COOLING), embedded);
    assert!(deployment.embedder.times_asked(SLOWER) > 0);
    assert_eq!((chunk(&ilse, BISQUE).await, chunk(&ilse, WEDGING).await), (None, None));
    assert!(chunk(&ilse, "Aprons").await.is_some());
}

#[tokio::test]
async fn a_failed_refresh_keeps_the_old_chunks() {
    let (_deployment, ilse, site) = with_site().await;
    ilse.job_reaches(&crawl(&ilse, &site).await, "completed").await;
    let before = chunks(&ilse).await;
    site.fail("", 503);
    let job = ilse.job_reaches(&refresh(&ilse).await, "failed").await;
    assert!(text(&job["reason"]).contains("503"), "{job}");
    assert_eq!(chunks(&ilse).await, before);

    site.write("", &[("Contents", "The handbook is being rewritten")]);
    ilse.job_reaches(&refresh(&ilse).await, "completed").await;
    assert_eq!(chunks(&ilse).await.len(), 1);
    ilse.status_reaches("/failed", 0).await;
}

#[tokio::test]
async fn a_page_that_fails_in_passing_stays_with_those_behind_it() {
    let (_deployment, ilse, site) = with_site().await;
    ilse.job_reaches(&crawl(&ilse, &site).await, "completed").await;
    site.fail("glazes", 503);
    site.fail("kilns", 404);
    ilse.job_reaches(&refresh(&ilse).await, "partial").await;
    assert!(chunk(&ilse, CELADON).await.is_some() && chunk(&ilse, WEDGING).await.is_some());
    assert_eq!(chunk(&ilse, BISQUE).await, None);
}

#[tokio::test]
async fn what_a_forbidden_page_or_a_failing_sitemap_leads_to_stays() {
    let (_deployment, ilse, site) = with_site().await;
    ilse.job_reaches(&crawl(&ilse, &site).await, "completed").await;
    site.fail("glazes", 403);
    ilse.job_reaches(&refresh(&ilse).await, "partial").await;
    assert!(chunk(&ilse, WEDGING).await.is_some());

    site.write("glazes", &[("Greens", CELADON)]);
    site.fail("sitemap.xml", 503);
    ilse.job_reaches(&refresh(&ilse).await, "completed").await;
    assert!(chunk(&ilse, WEDGING).await.is_some());
}

#[tokio::test]
async fn deleting_a_base_stops_its_crawl() {
    let (_deployment, ilse, site) = with_site().await;
    site.hold("glazes");
    let job = crawl(&ilse, &site).await;
    site.is_asked("glazes", 1).await;
    assert_eq!(ilse.cli(&["kb", "delete", "studio", "--json"]).await.json()["chunks"], 3);
    site.release();
    ilse.settle().await;
    assert_eq!(ilse.job_reaches(&job, "partial").await["reason"], "it was stopped");
    assert_eq!((chunks(&ilse).await.len(), site.times_asked("clay")), (0, 0));
}

#[tokio::test]
async fn loopback_is_refused_unless_it_is_allowed() {
    let ((_deployment, ilse), site) = (one_user().await, Site::start().await);
    for crawl in [false, true] {
        let request = json!({"url": site.url(""), "crawl": crawl});
        ilse.post("/v1/knowledge/studio/learn", request).await.refused(400, "127.0.0.1");
    }
    assert_eq!((site.times_asked(""), site.times_asked("robots.txt")), (0, 0));
    ilse.get("/v1/knowledge/studio").await.refused(404, "studio");
}
