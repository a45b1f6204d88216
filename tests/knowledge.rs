//! Knowledge bases, against a site on loopback.

mod access;
mod crawls;
mod documents;
mod profile;
mod site;

use serde_json::{Value, json};

use self::site::Site;
use crate::harness::{Deployment, User, items, with_ilse};

/// A deployment that may crawl loopback, its usual user, and a site.
async fn with_site() -> (Deployment, User, Site) {
    let mut deployment = Deployment::stopped().await;
    deployment.set("SCRUBJAY_CRAWL_ALLOW", "127.0.0.1");
    deployment.set("SCRUBJAY_CRAWL_DELAY", "0");
    deployment.use_mock_embedder();
    let (deployment, ilse) = with_ilse(deployment).await;
    (deployment, ilse, Site::start().await)
}

/// Adds to the base `studio`.
async fn learn(user: &User, request: Value) -> Value {
    user.post("/v1/knowledge/studio/learn", request).await.ok()
}

async fn crawl(user: &User, site: &Site) -> Value {
    learn(user, json!({"url": site.url(""), "crawl": true})).await["job"].take()
}

async fn chunks(user: &User) -> Vec<Value> {
    items(&user.get("/v1/memories?page_size=1000").await.ok()["memories"]).to_vec()
}

/// The chunk that holds these words.
async fn chunk(user: &User, words: &str) -> Option<Value> {
    chunks(user).await.into_iter().find(|chunk| chunk["content"].to_string().contains(words))
}
