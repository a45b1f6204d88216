//! The native API.

use serde_json::json;

use super::{INVOICE, act, file_names, get, put};
use crate::harness::{contents, items, one_user, path, text};

#[tokio::test]
async fn a_write_that_changes_nothing_makes_no_version_and_a_change_keeps_history() {
    let (deployment, ilse) = one_user().await;
    let first = put(&ilse, "Invoice.md", INVOICE).await;
    assert_eq!((&first["text"], &first["type"]), (&json!(INVOICE), &json!("bug")));
    ilse.settle().await;

    let saved_by_windows = format!("\u{feff}{}", INVOICE.replace('\n', "\r\n").replace('"', ""));
    assert_eq!(put(&ilse, "INVOICE.md", &saved_by_windows).await, first);
    assert_eq!(ilse.status().await["pending"], 0);
    assert_eq!(deployment.embedder.times_asked("bills the customer"), 1);

    let second = put(&ilse, "invoice.md", "Now fixed.").await;
    assert_eq!((&second["version"], &second["file_name"]), (&json!(2), &json!("Invoice.md")));
    assert!(text(&second["text"]).contains("created: \"2026-03-02\""), "{second}");
    let versions = ilse.get(&format!("{}/versions", path(&first))).await.ok();
    assert_eq!(contents(&versions["versions"]), ["Now fixed.", text(&first["body"])]);
    assert_eq!(put(&ilse, "invoice.md", "Now fixed.").await, second);
}

#[tokio::test]
async fn a_topic_with_no_body_is_recalled_by_its_name_description_and_stem() {
    let (_deployment, ilse) = one_user().await;
    put(&ilse, "other.md", "Glazes need sieving").await;
    let topic =
        put(&ilse, "damper.md", "---\nname: Flue\ndescription: Odile keeps bees\n---").await;
    assert_eq!(topic["body"], "");
    let best = async |query: &str| {
        ilse.settle().await;
        ilse.search(json!({"query": query})).await["hits"][0]["memory"]["id"].take()
    };
    for query in ["damper", "flue", "odile", "apiary"] {
        assert_eq!(best(query).await, topic["id"], "{query}");
    }

    put(&ilse, "damper.md", "---\nname: Flue\ndescription: Odile sold her car\n---").await;
    assert_eq!(best("automobile").await, topic["id"]);
}

#[tokio::test]
async fn a_rename_keeps_the_memory_and_a_stale_writer_is_refused() {
    let (_deployment, ilse) = one_user().await;
    let topic = put(&ilse, "a.md", "Amber").await;
    put(&ilse, "b.md", "Birch").await;
    let rename = async |from, to| act(&ilse, from, "rename", json!({"new_file_name": to})).await;

    assert_eq!(rename("a.md", "B.md").await.refused(409, "B.md is taken"), "file_name_taken");
    rename("a.md", "memory.md").await.refused(400, "is the index");
    assert_eq!(rename("a.md", "A.md").await.ok()["file_name"], "A.md");
    assert_eq!(rename("a.md", "Ámbar 2.md").await.ok()["id"], topic["id"]);
    get(&ilse, "a.md").await.refused(404, "a.md");

    let stale = json!({"project": "kiln", "file_name": "b.md", "text": "x", "expected_version": 0});
    assert_eq!(ilse.post("/v1/topics", stale).await.refused(409, "version 1"), "version_mismatch");
    act(&ilse, "b.md", "archive", json!({"expected_version": 2})).await.refused(409, "version 1");
    act(&ilse, "b.md", "archive", json!({"expected_version": 1})).await.ok();
    assert_eq!(file_names(&ilse, "kiln").await, ["Ámbar 2.md"]);
}

#[tokio::test]
async fn a_folder_is_paged_by_file_name() {
    let (_deployment, ilse) = one_user().await;
    let names = Vec::from_iter((0..230).map(|number| format!("t{number:03}.md")));
    let topic = |name| json!({"kind": "topic", "content": "Clay", "details": {"file_name": name}});
    ilse.store_all(names.iter().rev().map(topic)).await;

    let (mut listed, mut token) = (Vec::new(), String::new());
    for size in [120, 110] {
        let page = ilse
            .get(&format!("/v1/topics?page_size=120&without_text=true&page_token={token}"))
            .await
            .ok();
        assert_eq!((items(&page["topics"]).len(), &page["topics"][0]["text"]), (size, &json!("")));
        listed.extend(
            items(&page["topics"]).iter().map(|topic| text(&topic["file_name"]).to_owned()),
        );
        token = text(&page["next_page_token"]).to_owned();
    }
    assert_eq!((listed, token), (names, String::new()));
}

#[tokio::test]
async fn a_bad_write_names_its_cause_and_stores_nothing() {
    let (_deployment, ilse) = one_user().await;
    let parts = json!({"name": "Kiln", "description": "Hot"});
    for (request, cause) in [
        (json!({"file_name": "../a.md", "text": "x"}), "path separator"),
        (json!({"file_name": "a.txt", "text": "x"}), "followed by .md"),
        (json!({"file_name": "a.md", "text": "x\0"}), "body holds a NUL"),
        (json!({"file_name": "a.md", "text": "x".repeat(200_001)}), "body has 200001"),
        (json!({"file_name": "a.md"}), "either text or parts"),
        (json!({"file_name": "a.md", "text": "x", "parts": parts}), "either text or parts"),
        (json!({"file_name": "memory.md", "parts": parts}), "is the index"),
        (json!({"parts": {"name": "Kiln"}}), "parts.description is required"),
        (json!({"project": "a b", "parts": parts}), "project"),
    ] {
        ilse.post("/v1/topics", request).await.refused(400, cause);
    }
    assert_eq!(ilse.list().await, [""; 0]);
}
