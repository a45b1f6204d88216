//! Locks on paths.

use serde_json::json;

use super::{act, add, column, held_paths, lock};
use crate::harness::one_user;

#[tokio::test]
async fn a_request_takes_all_of_its_paths_or_none() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a", "b"]).await;
    lock(&ilse, "a", &["app/db"]).await.ok();
    assert_eq!(lock(&ilse, "b", &["docs", "app"]).await.refused(409, "task a"), "lock_overlap");
    lock(&ilse, "b", &["docs", "docs/api.md"]).await.refused(409, "task b");
    assert_eq!(held_paths(&ilse).await, ["app/db"]);
}

#[tokio::test]
async fn a_release_matches_whole_paths_and_keeps_the_row() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["a"]).await;
    lock(&ilse, "a", &["app/db", "docs"]).await.ok();
    for (paths, count) in
        [(json!([" ", ""]), 0), (json!(["app"]), 0), (json!(["./app/db/"]), 1), (json!([]), 1)]
    {
        assert_eq!(
            act(&ilse, "a", "locks/release", json!({"paths": paths})).await.ok()["released"],
            count
        );
    }
    assert!(held_paths(&ilse).await.is_empty());
    assert_eq!(
        column(&ilse.get("/v1/locks?history=true").await.ok()["locks"], "path"),
        ["app/db", "docs"]
    );
}

#[tokio::test]
async fn each_project_has_its_own_paths_and_a_task_with_none_keeps_clear_of_all() {
    let (_deployment, ilse) = one_user().await;
    add(&ilse, &["loose"]).await;
    for project in ["kiln", "wheel"] {
        ilse.post("/v1/tasks", json!({"id": project, "title": "Tidy", "project": project}))
            .await
            .ok();
        lock(&ilse, project, &["src"]).await.ok();
    }
    lock(&ilse, "loose", &["src/main.rs"]).await.refused(409, "overlaps");
    lock(&ilse, "loose", &["docs"]).await.ok();
    lock(&ilse, "kiln", &["docs"]).await.refused(409, "task loose");
    assert_eq!(
        column(&ilse.get("/v1/tasks?project=kiln").await.ok()["tasks"], "id"),
        ["kiln", "loose"]
    );
}
