//! Deleting by id and in bulk.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Member, answered, detail, teammates};
use crate::harness::{Reply, text};

async fn delete(member: &Member, filters: Value) -> String {
    text(&member.send(Method::DELETE, "/v1/memories", filters).await.ok()["message"]).to_owned()
}

#[tokio::test]
async fn a_bulk_delete_spares_shared_records_unless_told_and_never_takes_a_teammates() {
    let (_team, ilse, bram) = teammates().await;
    for (category, content) in [("preference", "a"), ("task_context", "b"), ("decision", "c")] {
        ilse.note(category, content).await;
    }
    let shared = ilse.note("workflow", "d").await;
    bram.note("decision", "e").await;
    ilse.native.store(json!({"content": "hello", "kind": "message"})).await;

    assert_eq!(delete(&ilse, json!({})).await, "Deleted 2 memories (preserved 2 shared)");
    assert_eq!(ilse.native.list().await, ["e", "d", "c"]);
    assert_eq!(ilse.erase(&shared).await.ok()["message"], "Memory deleted successfully");
    assert_eq!(delete(&ilse, json!({"include_shared": true})).await, "Deleted 1 memories");
    assert_eq!(ilse.listed("").await, ["e"]);
}

#[tokio::test]
async fn each_filter_narrows_a_bulk_delete_which_does_not_stop_at_a_hundred() {
    let (_team, ilse, _) = teammates().await;
    let bulk = (0..130)
        .map(|n| json!({"content": format!("Note {n}"), "facets": {"category": "preference"}}));
    ilse.native.store_all(bulk).await;
    ilse.native.remember("uncategorised").await;
    ilse.native.store(json!({"content": "hello", "kind": "message"})).await;
    ilse.note("personal_fact", "global").await;
    ilse.note_in("hive", "task_context", "in hive").await;
    ilse.note_in("nest", "task_context", "in nest").await;

    assert_eq!(delete(&ilse, json!({"category": "preference"})).await, "Deleted 130 memories");
    for (filters, left) in [
        (json!({"filter_null_category": true}), &["in nest", "in hive", "global", "hello"][..]),
        (json!({"project_id": "hive"}), &["in nest", "global", "hello"]),
        (json!({"scope": "project"}), &["global", "hello"]),
    ] {
        delete(&ilse, filters).await;
        assert_eq!(ilse.native.list().await, left);
    }
}

#[tokio::test]
async fn a_mistaken_delete_deletes_nothing() {
    let (_team, ilse, _) = teammates().await;
    ilse.note("preference", "Ilse likes tabs").await;

    for mistake in
        [json!({"projectid": "hive"}), json!({"category": ""}), json!({"project_id": ""})]
    {
        answered(&ilse.send(Method::DELETE, "/v1/memories", mistake.clone()).await, 422);
        assert!(ilse.use_tool("delete_memories", mistake).await["error"].is_string());
    }
    assert!(ilse.use_tool("delete_memories", json!({"memory_id": ""})).await["error"].is_string());
    answered(&Reply::to(ilse.request(Method::DELETE, "/v1/memories")).await, 422);
    let both = json!({"category": "preference", "filter_null_category": true});
    assert!(detail(&ilse.send(Method::DELETE, "/v1/memories", both).await, 400).contains("either"));
    ilse.send(Method::DELETE, "/v1/memories?project_id=hive", json!({})).await.ok();
    assert_eq!(ilse.listed("").await, ["Ilse likes tabs"]);
}
