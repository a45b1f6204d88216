//! Restricted projects, and tokens that are limited to one.

use serde_json::json;

use super::{in_apollo, team};
use crate::harness::{items, path};

#[tokio::test]
async fn membership_decides_at_once_and_even_for_an_owner() {
    let (_deployment, ilse, bram, ada) = team().await;
    let memory = ilse.store(in_apollo("The kiln fires on Monday")).await;
    ilse.settle().await;
    assert_eq!(bram.recall("kiln").await.len(), 1);

    ada.restrict("apollo", &[("ilse", "admin")]).await;
    for outsider in [&bram, &ada] {
        assert_eq!((outsider.recall("kiln").await.len(), outsider.list().await.len()), (0, 0));
        assert_eq!(outsider.status().await["memories"], 0);
    }
    assert_eq!(bram.get("/v1/projects").await.ok()["projects"], json!([]));
    assert_eq!(ada.get("/v1/projects").await.ok()["projects"][0]["members"][0]["user"], "ilse");

    ilse.cli(&["project", "add", "apollo", "bram"]).await.ok();
    assert_eq!(bram.recall("kiln").await.len(), 1);
    bram.delete("/v1/projects/apollo/members/ilse").await.refused(403, "admin");

    ada.cli(&["project", "remove", "apollo", "ilse"]).await.ok();
    assert_eq!(ilse.recall("kiln").await.len(), 0);
    ilse.get(&path(&memory)).await.refused(404, "no memory");
    ilse.erase(&memory).await.refused(404, "no memory");
    ilse.post("/v1/memories", in_apollo("The kiln fires on Monday")).await.refused(403, "members");

    assert!(
        ada.cli(&["project", "open", "apollo"])
            .await
            .ok()
            .starts_with("apollo  open  bram (writer)")
    );
    assert_eq!(ilse.recall("kiln").await.len(), 1);
}

#[tokio::test]
async fn a_projects_reader_changes_nothing_for_the_others() {
    let (_deployment, ilse, bram, ada) = team().await;
    let own = bram.store(in_apollo("The glaze is blue")).await;
    ada.restrict("apollo", &[("ilse", "writer"), ("bram", "reader")]).await;
    let memory = ilse.store(in_apollo("The kiln fires on Monday")).await;
    ilse.post("/v1/tasks", json!({"id": "t1", "title": "Load it", "project": "apollo"})).await.ok();

    let draft = bram.remember("A draft").await;
    let correction = |visibility| json!({"content": "It is Friday", "visibility": visibility, "replaces": [memory["id"]]});
    for refusal in [
        bram.post("/v1/memories", in_apollo("More")).await,
        bram.post("/v1/memories", correction("shared")).await,
        bram.edit(&own, json!({"content": "The glaze is red"})).await,
        bram.edit(&draft, json!({"visibility": "shared", "project": "apollo"})).await,
        bram.post("/v1/topics", json!({"project": "apollo", "file_name": "a.md", "text": "A"}))
            .await,
        bram.post("/v1/tasks/t1/transition", json!({"status": "canceled"})).await,
    ] {
        assert_eq!(refusal.refused(403, "writer of the project apollo"), "membership_required");
    }
    assert_eq!(bram.post("/v1/tasks/claim", json!({})).await.ok()["task"], json!(null));
    bram.store(correction("private")).await;
    assert_eq!(ilse.reread(&memory).await["state"], "active");
}

#[tokio::test]
async fn a_lock_in_a_restricted_project_is_kept_clear_of_but_not_named() {
    let (_deployment, ilse, bram, ada) = team().await;
    ada.restrict("apollo", &[("ilse", "writer")]).await;
    ilse.post("/v1/tasks", json!({"id": "merger", "title": "A", "project": "apollo"})).await.ok();
    ilse.post("/v1/tasks/merger/locks", json!({"paths": ["src/takeover.rs"]})).await.ok();
    bram.post("/v1/tasks", json!({"id": "tidy", "title": "B"})).await.ok();
    let refusal = bram.post("/v1/tasks/tidy/locks", json!({"paths": ["src"]})).await;
    refusal.refused(409, "a task that you cannot see");
    assert!(!refusal.body.contains("merger") && !refusal.body.contains("takeover"));
}

#[tokio::test]
async fn a_limited_token_files_into_its_project_and_finds_only_that() {
    let (deployment, ilse, ..) = team().await;
    let elsewhere =
        ilse.store_all((0..150).map(|n| json!({"content": format!("Kiln kiln {n}")}))).await;
    ilse.store(in_apollo("The kiln is shared")).await;
    let limited = deployment.user_limited_to("heron", "ilse", "apollo");
    let memory = limited.remember("A long note that is about the kiln among other things").await;
    assert_eq!((&memory["project"], &memory["visibility"]), (&json!("apollo"), &json!("private")));
    ilse.settle().await;

    assert_eq!(limited.recall("kiln").await.len(), 2);
    assert_eq!(limited.hits(json!({"query": "kiln", "project": "other"})).await.len(), 0);
    limited.erase(&items(&elsewhere)[0]).await.refused(404, "no memory");
    limited
        .edit(&memory, json!({"project": ""}))
        .await
        .refused(403, "limited to the project apollo");
    let forgotten =
        limited.post("/v1/memories/forget", json!({"all": true, "confirm": true})).await;
    assert_eq!((&forgotten.ok()["count"], ilse.list().await.len()), (&json!(2), 150));
}

#[tokio::test]
async fn a_former_id_takes_a_limited_token_no_further_than_its_project() {
    let (deployment, ilse, ..) = team().await;
    let (inside, outside) =
        ("01900000-0000-7000-8000-000000000001", "01900000-0000-7000-8000-000000000002");
    let rows = [(inside, "apollo"), (outside, "other")].map(|(id, project)| {
        let source = json!({"former_id": id});
        json!({"memory": {"memory": {"content": project, "project": project, "source": source}}})
    });
    ilse.post("/v1/memories/import", json!({"rows": rows})).await.ok();

    let limited = deployment.user_limited_to("heron", "ilse", "apollo");
    let [inside, outside] = [inside, outside].map(|id| format!("/v1/memories/{id}"));
    assert_eq!(ilse.get(&outside).await.ok()["content"], "other");
    assert_eq!(limited.get(&inside).await.ok()["content"], "apollo");
    limited.get(&outside).await.refused(404, "no memory");
}

#[tokio::test]
async fn a_request_id_takes_a_limited_token_no_further_than_its_project() {
    let (deployment, ilse, ..) = team().await;
    let limited = deployment.user_limited_to("heron", "ilse", "apollo");

    let request = json!({"content": "The kiln is hot", "request_id": "one"});
    let memory = limited.post("/v1/memories", request.clone()).await.ok();
    ilse.edit(&memory, json!({"project": "other", "content": "The key is under it"})).await.ok();
    limited.post("/v1/memories", request).await.refused(403, "limited to the project");

    let event = json!({"app": "Notes", "project": "other", "request_id": "two"});
    ilse.post("/v1/activity/events", event).await.ok();
    let retry = json!({"app": "Notes", "request_id": "two"});
    limited.post("/v1/activity/events", retry).await.refused(409, "different request");
}
