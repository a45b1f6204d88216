//! The file that `scrubjay export` writes.

use serde_json::json;

use super::{find, import, save};
use crate::harness::{contents, items, path, teammates};

#[tokio::test]
async fn an_export_moves_to_another_owner_and_adds_nothing_to_its_own() {
    let (deployment, ilse, bram) = teammates().await;
    let first = ilse.store(json!({"content": "amber", "kind": "decision", "tags": ["a"]})).await;
    ilse.edit(&first, json!({"content": "birch", "importance": 0})).await.ok();
    let new = ilse.remember("cedar").await;
    let link = json!({"source_id": new["id"], "target_id": first["id"], "relation": "supersedes"});
    ilse.post("/v1/links", link).await.ok();
    let old = ilse.reread(&first).await;
    ilse.cli(&["config", "decay.growth_factor", "3"]).await.ok();
    let text = ilse.cli(&["export"]).await.ok();
    let file = save(&deployment, "export.jsonl", &text);

    let added = json!({"memories": 2, "links": 1, "log_entries": 0, "settings": 1});
    assert_eq!(import(&bram, &file).await["added"], added);
    let moved = find(&bram, "birch").await;
    for (name, value) in old.as_object().unwrap() {
        let is_its_own = ["id", "owner", "source", "superseded_by"].contains(&name.as_str());
        assert_eq!(moved[name] != *value, is_its_own, "{name}");
    }
    let versions = bram.get(&format!("{}/versions", path(&moved))).await.ok();
    assert!(contents(&versions["versions"]).contains(&"amber".to_owned()));
    assert_eq!(import(&ilse, &file).await["already_present"], 4);

    bram.edit(&moved, json!({"state": "active"})).await.ok();
    let again = import(&bram, &file).await;
    assert_eq!((&again["already_present"], items(&again["refused"]).len()), (&json!(4), 0));
    assert_eq!(bram.list().await, ["cedar", "birch"]);

    let newer = save(&deployment, "newer.jsonl", &text.replacen(":1,", ":2,", 1));
    bram.cli(&["import", &newer]).await.failed("newer.jsonl:1: a newer Scrubjay");
}
