//! The documented replies of the `insights` profile's three tools for knowledge bases.

use serde_json::{Value, json};

use super::{
    site::{BISQUE, WEDGING},
    with_site,
};
use crate::harness::{User, items, text};

async fn call(user: &User, tool: &str, arguments: Value) -> String {
    user.profile_tool("insights", tool, arguments).await.ok()
}

async fn rows(user: &User, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&call(user, tool, arguments).await).unwrap()
}

#[tokio::test]
async fn add_knowledge_base_waits_and_list_knowledge_bases_counts() {
    let (_deployment, ilse, site) = with_site().await;
    let add = async |arguments| call(&ilse, "add_knowledge_base", arguments).await;
    let (home, kilns) = (site.url(""), site.url("kilns"));
    for scrape_only in [false, true] {
        let failure =
            add(json!({"name": "all", "url": site.url("nowhere"), "scrape_only": scrape_only}))
                .await;
        assert!(
            failure.starts_with("✗ Failed to ingest KB 'all': ") && failure.contains("404"),
            "{failure}"
        );
    }
    assert_eq!(call(&ilse, "list_knowledge_bases", json!({})).await, "No knowledge bases found.");

    assert_eq!(
        add(json!({"name": "all", "url": home, "description": "Pots"})).await,
        format!("✓ Created KB 'all' with 5 chunks from {home} (crawled up to 1000 pages)"),
    );
    assert_eq!(
        add(json!({"name": "one", "url": kilns, "scrape_only": true, "description": ""})).await,
        format!("✓ Created KB 'one' with 2 chunks from {kilns}"),
    );
    assert_eq!(
        add(json!({"name": "all", "url": kilns})).await,
        "Knowledge base 'all' already exists."
    );
    assert_eq!(
        rows(&ilse, "list_knowledge_bases", json!({})).await,
        json!([
            {"name": "one", "description": null, "source_type": "scrape", "chunk_count": 2},
            {"name": "all", "description": "Pots", "source_type": "crawl", "chunk_count": 5},
        ]),
    );
}

#[tokio::test]
async fn search_knowledge_base_finds_only_chunks() {
    let (_deployment, ilse, site) = with_site().await;
    let tool = "search_knowledge_base";
    ilse.remember(WEDGING).await;
    assert_eq!(
        call(&ilse, tool, json!({"query": WEDGING})).await,
        "No matching content found in knowledge bases."
    );
    let unknown = json!({"query": WEDGING, "kb_name": "clay"});
    assert_eq!(call(&ilse, tool, unknown).await, "Knowledge base 'clay' not found.");

    for name in ["clay", "kilns"] {
        call(
            &ilse,
            "add_knowledge_base",
            json!({"name": name, "url": site.url(name), "scrape_only": true}),
        )
        .await;
    }
    ilse.settle().await;
    let found = rows(&ilse, tool, json!({"query": BISQUE, "limit": 1})).await;
    let [hit] = items(&found) else { panic!("{found}") };
    let fields = Vec::from_iter(hit.as_object().unwrap().keys());
    assert_eq!(fields, ["score", "frame", "text", "original_text", "source"]);
    assert!(text(&hit["text"]).contains(BISQUE) && hit["score"].is_f64(), "{hit}");
    assert_eq!(hit["source"], site.url("kilns"));

    let found =
        rows(&ilse, tool, json!({"query": "firing takes patience", "kb_name": "clay"})).await;
    assert_eq!(
        Vec::from_iter(items(&found).iter().map(|hit| text(&hit["source"]))),
        [site.url("clay")]
    );
}
