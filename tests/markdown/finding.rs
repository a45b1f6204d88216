//! The `memory` tool's `recall` and `search`.

use serde_json::json;

use super::{call, found, put, write};
use crate::harness::{Deployment, items, one_user, text};

#[tokio::test]
async fn recall_ranks_by_distance_across_roots_and_follows_edits() {
    let (_deployment, ilse) = one_user().await;
    write(&ilse, "project", "Van", "The car is parked behind the long shed on most days").await;
    write(&ilse, "user", "Sedan", "My car").await;
    ilse.store(json!({"content": "A car, but no topic"})).await;
    ilse.post("/v1/topics", json!({"project": "other", "file_name": "car.md", "text": "Car"}))
        .await
        .ok();
    ilse.settle().await;

    let asking = json!({"scope": "all", "query": "automobile"});
    assert_eq!(
        found(&ilse, "recall", asking.clone()).await,
        ["user:project_sedan.md", "project:project_van.md"]
    );
    let (_, data) = call(&ilse, "recall", asking.clone()).await;
    let distances = Vec::from_iter(
        items(&data["entries"]).iter().map(|entry| entry["distance"].as_f64().unwrap()),
    );
    assert!(0.0 < distances[0] && distances[0] < distances[1] && distances[1] < 1.0, "{data}");
    assert_eq!([&data["query"], &data["entries"][0]["snippet"]], ["automobile", "My car"]);
    assert_eq!(found(&ilse, "search", asking).await, [""; 0]);

    write(&ilse, "project", "Van", "Lent to the doctor").await;
    ilse.settle().await;
    assert_eq!(
        found(&ilse, "recall", json!({"scope": "all", "query": "physician", "limit": 1})).await,
        ["project:project_van.md"]
    );
}

#[tokio::test]
async fn without_a_model_recall_counts_words_over_both_roots() {
    let deployment = Deployment::start_with(&[("SCRUBJAY_EMBEDDER", "none")]).await;
    let ilse = deployment.user("heron", "ilse");
    write(&ilse, "project", "C", "Dampers").await;
    write(&ilse, "project", "B", "The damper").await;
    write(&ilse, "project", "A", "Nothing").await;
    write(&ilse, "user", "Z", &format!("{}the damper\nsticks", "Filler. ".repeat(80))).await;

    let asking = json!({"scope": "auto", "query": "DAMP stick", "limit": 2});
    assert_eq!(
        found(&ilse, "recall", asking.clone()).await,
        ["user:project_z.md", "project:project_b.md"]
    );
    let (blocks, data) = call(&ilse, "recall", asking).await;
    let snippet = text(&data["entries"][0]["snippet"]);
    assert!(snippet.ends_with("the damper sticks") && snippet.len() <= 240, "{snippet}");
    assert!(
        blocks.contains(&format!("detail: {snippet}\n\n"))
            && data["entries"][0]["distance"].is_null()
    );
}

#[tokio::test]
async fn a_blank_query_or_a_failing_model_falls_back_to_keywords() {
    let (deployment, ilse) = one_user().await;
    write(&ilse, "project", "B", "The damper").await;
    write(&ilse, "project", "A", "Nothing").await;
    ilse.settle().await;

    assert_eq!(
        found(&ilse, "recall", json!({"query": " "})).await,
        ["project:project_a.md", "project:project_b.md"]
    );
    deployment.embedder.fail_on("ampe", 500);
    assert_eq!(found(&ilse, "recall", json!({"query": "ampe"})).await, ["project:project_b.md"]);
}

#[tokio::test]
async fn a_hand_written_line_of_the_index_is_found() {
    let (_deployment, ilse) = one_user().await;
    write(&ilse, "project", "Glaze", "Sieve it twice").await;
    put(&ilse, "MEMORY.md", "# Memory\n\n- Odile keeps bees\n").await;
    ilse.settle().await;

    for (operation, query) in [("recall", "apiary"), ("search", "odil")] {
        let (blocks, _) = call(&ilse, operation, json!({"query": query, "limit": 1})).await;
        assert_eq!(blocks, "path: MEMORY.md\nscope: project\ndetail: - Odile keeps bees");
    }
    assert_eq!(
        found(&ilse, "search", json!({"query": "glaze"})).await,
        ["project:project_glaze.md"]
    );
}
