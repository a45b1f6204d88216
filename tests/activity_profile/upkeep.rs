//! Pruning, dreaming and reflections.

use serde_json::json;

use super::{assert_has, assert_refused, each, hours_ago, one_desk, topic};

#[tokio::test]
async fn consolidating_prunes_old_events_and_keeps_what_was_drawn_from_them() {
    let (_office, ilse) = one_desk().await;
    let typed = "We decided to go with the slate roof.";
    ilse.bundle(json!({"timestamp": hours_ago(49), "keystrokes_typed": typed})).await;
    ilse.bundle(json!({"timestamp": hours_ago(47)})).await;
    ilse.native.settle().await;

    let report = ilse.trigger("/api/memory/consolidate").await.ok();
    assert_eq!(report, json!({"status": "ok", "pruned_events": 1, "deduped_topics": 0}));
    assert_eq!(ilse.titles("recall_decisions", json!({})).await.len(), 1);

    let report = ilse.trigger("/api/memory/consolidate?retention_days=1&run_dream=True").await.ok();
    assert_eq!(report["pruned_events"], 1);
    assert_eq!(report["dream"], json!({"status": "skipped", "reason": "llm_disabled"}));
    assert!(ilse.stored_events().await.is_empty());

    for (name, value) in [("retention_days", "-1"), ("retention_days", "a"), ("run_dream", "a")] {
        let reply = ilse.trigger(&format!("/api/memory/consolidate?{name}={value}")).await;
        assert_refused(&reply, 422, name);
    }
}

#[tokio::test]
async fn merged_topics_keep_their_meetings() {
    let (_office, ilse) = one_desk().await;
    ilse.node("decision", "Buy slate", json!({"entities": [topic("roof repair")]})).await;
    ilse.node("meeting", "Site visit", json!({"entities": [topic("repair roof")]})).await;
    ilse.native.settle().await;
    assert_eq!(ilse.trigger("/api/memory/consolidate").await.ok()["deduped_topics"], 1);

    let links = &ilse.get("/api/graph/data").await.ok()["links"];
    assert_eq!(each(links, "type"), ["DISCUSSED", "ABOUT_TOPIC"]);
    assert_eq!(links[0]["target"], links[1]["target"]);
}

#[tokio::test]
async fn with_no_model_a_dream_still_reflects_on_what_is_overdue() {
    let (_office, ilse) = one_desk().await;
    let skipped = json!({"status": "skipped", "reason": "no_memories_to_consolidate"});
    assert_eq!(ilse.trigger("/api/memory/dream").await.ok(), skipped);

    ilse.node("commitment", "Send the plans", json!({"details": {"due_at": hours_ago(72)}})).await;
    let dream = ilse.trigger("/api/memory/dream").await.ok();
    assert_has(
        &dream,
        json!({
            "status": "ok", "reflections_count": 1, "reflections_created": 1, "cross_links_count": 0,
        }),
    );
    assert!(dream["dream_cycle_at"].is_string());
    assert!(each(&dream["reflections"], "synthesis")[0].contains("Send the plans"), "{dream}");
    assert_eq!(ilse.get("/api/memory/reflections").await.ok(), dream["reflections"]);
}

#[tokio::test]
async fn reflections_are_filtered_by_category_and_topic() {
    let (_office, ilse) = one_desk().await;
    let more = json!({
        "content": "Two jobs hang on one supplier", "metadata": {"category": "risk"},
        "details": {"suggestion": "Find a second"},
        "entities": [topic("Roofing"), {"name": "Marta", "type": "person"}],
    });
    let risk = ilse.node("reflection", "One supplier", more).await;
    ilse.node("reflection", "Quiet week", json!({"metadata": {"category": "morale"}})).await;
    for query in ["category=RISK&limit=1", "topic=roof&category="] {
        let found = ilse.get(&format!("/api/memory/reflections?{query}")).await.ok();
        assert_eq!(each(&found, "title"), ["One supplier"]);
        assert_has(
            &found[0],
            json!({
                "id": risk["id"], "category": "risk", "synthesis": "Two jobs hang on one supplier",
                "suggestion": "Find a second", "created_at": risk["occurred_at"],
                "topics": ["Roofing"], "related_topics": ["Roofing"],
                "people": ["Marta"], "related_people": ["Marta"],
            }),
        );
    }
    let latest = ilse.get("/api/memory/reflections?limit=1").await.ok();
    assert_eq!(each(&latest, "category"), ["morale"]);
}
