//! Slices and saved context.

use serde_json::json;

use super::{assert_has, assert_refused, each, one_desk, topic};
use crate::harness::{contents, path};

#[tokio::test]
async fn saving_replaces_the_context_and_keeps_the_old_one_as_a_version() {
    let (_office, ilse) = one_desk().await;
    let roof = json!({"project_id": "roof"});
    assert_eq!(
        ilse.use_tool("get_project_context", roof.clone()).await,
        json!({"project_id": "roof", "context": null, "recent_slices": [], "concepts": []}),
    );
    for context in [json!("Slate by June"), json!({"phase": 2, "risks": ["rain"]}), json!("{}")] {
        let saved = json!({"project_id": "roof", "context": context});
        let receipt = ilse.use_tool("save_project_context", saved).await;
        assert_eq!(receipt, json!({"status": "ok", "project_id": "roof"}));
        assert_eq!(ilse.use_tool("get_project_context", roof.clone()).await["context"], context);
    }
    let memories = &ilse.native.get("/v1/memories?project=roof").await.ok()["memories"];
    assert_eq!(contents(memories), ["{}"]);
    let versions = ilse.native.get(&format!("{}/versions", path(&memories[0]))).await.ok();
    assert_eq!(contents(&versions["versions"])[2], "Slate by June");
}

#[tokio::test]
async fn slices_are_echoed_and_listed_with_the_projects_concepts() {
    let (_office, ilse) = one_desk().await;
    let event = ilse.bundle(json!({})).await;
    for (day, summary) in [(2, json!("Measuring")), (1, json!("Measuring")), (3, json!(null))] {
        let slice = json!({
            "project_id": "default", "summary": summary, "event_ids": [event["id"], "evt-1"],
            "start_time": format!("2026-05-0{day}T09:00:00Z"),
            "end_time": format!("2026-05-0{day}T10:00:00Z"),
        });
        let stored = ilse.post("/api/ingest/slice", slice.clone()).await.ok();
        assert!(stored["id"].is_string());
        assert_has(&stored, slice);
    }
    ilse.node("decision", "Buy slate", json!({"entities": [topic("Roofing")]})).await;
    ilse.node("meeting", "Review", json!({"entities": [topic("Costs"), topic("Roofing")]})).await;

    let context = ilse.use_tool("get_project_context", json!({"project_id": "default"})).await;
    let starts = ["2026-05-03T09:00:00Z", "2026-05-02T09:00:00Z", "2026-05-01T09:00:00Z"];
    assert_eq!(each(&context["recent_slices"], "start_time"), starts);
    assert_has(&context["recent_slices"][0], json!({"summary": null, "event_ids": [event["id"]]}));
    assert_eq!(context["concepts"], json!(["Roofing", "Costs"]));
}

#[tokio::test]
async fn a_slice_is_held_to_its_limits() {
    let (_office, ilse) = one_desk().await;
    let event = ilse.bundle(json!({})).await;
    let fullest = json!({
        "start_time": "2026-05-01T09:00:00Z", "end_time": "2026-05-01T09:00:00Z",
        "summary": "é".repeat(8_000), "event_ids": vec![&event["id"]; 1_000],
    });
    assert_has(&ilse.post("/api/ingest/slice", fullest.clone()).await.ok(), fullest.clone());
    for (field, value) in [
        ("start_time", json!(null)),
        ("end_time", json!("2026-05-01T08:59:59Z")),
        ("summary", json!("é".repeat(8_001))),
        ("event_ids", json!(vec!["a"; 1_001])),
        ("project_id", json!("a".repeat(129))),
        ("mood", json!("sunny")),
    ] {
        let mut slice = fullest.clone();
        slice[field] = value;
        assert_refused(&ilse.post("/api/ingest/slice", slice).await, 422, field);
    }
}
