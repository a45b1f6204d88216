//! Who sees and changes a base.

use reqwest::Method;
use scrubjay_core::Role;
use serde_json::json;

use super::{chunks, learn};
use crate::harness::{Reply, User, teammates};

async fn delete(user: &User) -> Reply {
    Reply::to(user.request(Method::DELETE, "/v1/knowledge/studio")).await
}

#[tokio::test]
async fn a_private_base_is_not_found_and_its_name_is_free() {
    let (_deployment, ilse, bram) = teammates().await;
    learn(&ilse, json!({"content": "The kiln key is under the wheel"})).await;
    bram.get("/v1/knowledge/studio").await.refused(404, "studio");
    bram.post("/v1/knowledge/studio/refresh", json!({})).await.refused(404, "studio");
    delete(&bram).await.refused(404, "studio");
    assert_eq!(bram.get("/v1/knowledge").await.ok()["knowledge_bases"], json!([]));
    assert!(bram.recall("kiln key").await.is_empty());

    let own = json!({"name": "studio", "visibility": "shared"});
    assert_eq!(bram.post("/v1/knowledge", own).await.ok()["chunk_count"], 0);
    learn(&bram, json!({"content": "Sweep on Fridays"})).await;
    let base = ilse.get("/v1/knowledge/studio").await.ok();
    assert_eq!((&base["owner"], &base["chunk_count"]), (&json!("ilse"), &json!(1)));
    assert_eq!(delete(&bram).await.ok()["chunks"], 1);
    assert_eq!(chunks(&ilse).await.len(), 1);
}

#[tokio::test]
async fn a_shared_base_is_read_by_its_tenant_and_changed_by_its_owner() {
    let (deployment, ilse, bram) = teammates().await;
    learn(&ilse, json!({"content": "Sweep on Fridays", "visibility": "shared"})).await;
    assert_eq!(bram.get("/v1/knowledge/studio").await.ok()["chunk_count"], 1);
    let (path, note) = ("/v1/knowledge/studio/learn", json!({"content": "Never sweep"}));
    bram.post(path, note.clone()).await.refused(403, "owner");
    delete(&bram).await.refused(403, "owner");
    bram.post("/v1/knowledge", json!({"name": "studio"})).await.refused(409, "already");
    deployment
        .user_in_role("heron", "ilse", Role::Reader)
        .post(path, note)
        .await
        .refused(403, "role");
    deployment.user("egret", "ilse").get("/v1/knowledge/studio").await.refused(404, "studio");

    let secret = json!({"content": "My own recipe", "visibility": "private"});
    ilse.post(path, secret).await.refused(409, "visibility");
}
