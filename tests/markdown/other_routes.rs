//! Topics as the memories that they are.

use serde_json::{Value, json};

use super::{INVOICE, act, file_names, found, get, index_lines, put};
use crate::harness::{one_user, text};

fn topic(title: &str, file_name: &str) -> Value {
    json!({
        "kind": "topic", "project": "kiln", "visibility": "shared",
        "title": title, "content": format!("About {title}"), "details": {"file_name": file_name},
    })
}

#[tokio::test]
async fn a_topic_made_as_a_memory_gets_a_free_file_name_and_keeps_it() {
    let (_deployment, ilse) = one_user().await;
    put(&ilse, "a.md", "First").await;
    let made = ilse
        .store_all([topic("Flue care", ""), topic("Sedan", "A.md"), topic("Path", "../x")])
        .await;
    let names = file_names(&ilse, "kiln").await;

    assert_eq!([&names[0], &names[2], &names[3]], ["a.md", "flue_care.md", "x.md"]);
    assert_eq!(get(&ilse, "a.md").await.ok()["body"], "First");
    assert_eq!(get(&ilse, &names[1]).await.ok()["id"], made[1]["id"]);
    ilse.settle().await;
    assert_eq!(
        found(&ilse, "recall", json!({"query": "automobile"})).await[0],
        format!("project:{}", names[1])
    );

    ilse.edit(&made[0], json!({"title": "Chimney"})).await.ok();
    let shown = get(&ilse, "flue_care.md").await.ok();
    assert_eq!(put(&ilse, "flue_care.md", text(&shown["text"])).await, shown);

    ilse.edit(&made[0], json!({"visibility": "private", "project": ""})).await.ok();
    ilse.erase(&made[2]).await.ok();
    assert_eq!(file_names(&ilse, "kiln").await, names[..2]);
    assert_eq!(file_names(&ilse, "").await, ["flue_care.md"]);
}

#[tokio::test]
async fn a_restored_topic_never_displaces_the_one_that_took_its_name() {
    let (_deployment, ilse) = one_user().await;
    let old = put(&ilse, "a.md", "Old").await;
    act(&ilse, "a.md", "archive", json!({})).await.ok();
    put(&ilse, "a.md", "New").await;
    ilse.edit(&old, json!({"state": "active"})).await.ok();

    let beside = file_names(&ilse, "kiln").await.remove(1);
    assert_eq!(
        [&get(&ilse, "a.md").await.ok()["body"], &get(&ilse, &beside).await.ok()["body"]],
        ["New", "Old"]
    );

    act(&ilse, "a.md", "archive", json!({})).await.ok();
    assert_eq!(
        act(&ilse, &beside, "rename", json!({"new_file_name": "a.md"})).await.ok()["id"],
        old["id"]
    );
}

#[tokio::test]
async fn an_expired_topic_gives_up_its_name() {
    let (_deployment, ilse) = one_user().await;
    let old = put(&ilse, "a.md", "Old").await;
    ilse.edit(&old, json!({"expires_at": "2020-01-01T00:00:00Z"})).await.ok();

    assert_eq!(index_lines(&ilse).await, [""; 0]);
    assert_ne!(put(&ilse, "a.md", "New").await["id"], old["id"]);
    assert_eq!(file_names(&ilse, "kiln").await, ["a.md"]);
}

#[tokio::test]
async fn an_export_brings_back_the_same_files() {
    let (deployment, ilse) = one_user().await;
    put(&ilse, "Invoice.md", &INVOICE.replace("type:", "tags:\n  - money\ntype:")).await;
    put(&ilse, "empty.md", "").await;
    put(&ilse, "MEMORY.md", "Ask Odile").await;
    let file = deployment.scratch().join("export.jsonl");
    std::fs::write(&file, ilse.cli(&["export"]).await.ok()).unwrap();

    let stranger = deployment.user("egret", "ilse");
    stranger.cli(&["import", file.to_str().unwrap()]).await.ok();
    for name in ["Invoice.md", "empty.md", "MEMORY.md"] {
        assert_eq!(get(&stranger, name).await.ok()["text"], get(&ilse, name).await.ok()["text"]);
    }
}

#[tokio::test]
async fn twins_neither_merge_nor_fade() {
    let (mut deployment, ilse) = one_user().await;
    let twin = |description| json!({"kind": "topic", "title": "Kiln", "content": "Fire to cone 6", "fades": true, "details": {"description": description}});
    ilse.store_all([twin("Stoneware"), twin("Stoneware too")]).await;
    ilse.post("/v1/topics", json!({"file_name": "copy.md", "text": "Fire to cone 6"})).await.ok();
    ilse.settle().await;

    deployment.live_on_day(900).await;
    ilse.cli(&["consolidate"]).await.ok();
    assert_eq!(ilse.list().await, ["Fire to cone 6"; 3]);
    assert_eq!(file_names(&ilse, "").await.len(), 3);
}
