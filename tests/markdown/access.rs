//! Who may read and change a topic.

use scrubjay_core::Role;
use serde_json::json;

use super::{act, file_names, found, get, put, refused, write};
use crate::harness::{path, teammates};

#[tokio::test]
async fn any_writer_of_the_tenant_may_change_a_projects_topics() {
    let (deployment, ilse, bram) = teammates().await;
    let topic = put(&ilse, "a.md", "Hers").await;

    assert_eq!(put(&bram, "a.md", "His").await["id"], topic["id"]);
    let memory = ilse.reread(&topic).await;
    assert_eq!([&memory["content"], &memory["owner"], &memory["editor"]], ["His", "ilse", "bram"]);

    let reader = deployment.user_in_role("heron", "odile", Role::Reader);
    assert_eq!(get(&reader, "a.md").await.ok()["body"], "His");
    refused(&reader, "write", json!({"name": "A", "description": "B"}), "writer role").await;
    act(&reader, "a.md", "rename", json!({"new_file_name": "b.md"}))
        .await
        .refused(403, "writer role");
    act(&reader, "a.md", "archive", json!({})).await.refused(403, "writer role");

    act(&bram, "a.md", "rename", json!({"new_file_name": "b.md"})).await.ok();
    bram.erase(&topic).await.refused(403, "only its owner");
    act(&bram, "b.md", "archive", json!({})).await.ok();
    assert_eq!(ilse.reread(&topic).await["state"], "archived");
}

#[tokio::test]
async fn nothing_shows_of_another_users_folder_or_another_tenants() {
    let (deployment, ilse, bram) = teammates().await;
    let name = "Damper sticks badly";
    let file = write(&ilse, "user", name, "Secretly").await;
    let own = ilse.get(&format!("/v1/topics/{file}")).await.ok();
    ilse.store(json!({"kind": "topic", "project": "kiln", "content": "Damper, in private"})).await;
    ilse.post("/v1/topics", json!({"file_name": "MEMORY.md", "text": "Damper notes"})).await.ok();
    let namesake = deployment.user("egret", "ilse");
    put(&deployment.user("ibis", "ilse"), "a.md", "Damper").await;
    ilse.settle().await;

    for other in [&bram, &deployment.user_in_role("heron", "root", Role::Admin), &namesake] {
        for operation in ["list", "recall", "search"] {
            assert_eq!(
                found(other, operation, json!({"scope": "all", "query": "damper"})).await,
                [""; 0]
            );
        }
        for operation in ["read", "delete"] {
            refused(other, operation, json!({"scope": "all", "path": file}), "no memory file")
                .await;
        }
        other.get(&path(&own)).await.refused(404, "no memory");
        assert!(!other.get("/v1/topics/MEMORY.md").await.body.contains("Damper"));
        assert_eq!(write(other, "user", name, "Theirs").await, file);
    }
    assert_eq!(ilse.reread(&own).await["content"], "Secretly");
    assert_eq!(file_names(&ilse, "kiln").await, [""; 0]);
}
