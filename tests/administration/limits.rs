//! Rate limits and quotas.

use scrubjay_core::Role;
use scrubjay_proto::{from_status, v1::GetCallerRequest};
use serde_json::json;

use crate::harness::{Deployment, Reply, User};

/// Calls until it is refused.
async fn use_up(user: &User) -> (usize, Reply) {
    for count in 0..1_000 {
        let reply = user.get("/v1/me").await;
        if reply.status != 200 {
            return (count, reply);
        }
    }
    panic!("there is no limit");
}

#[tokio::test]
async fn a_user_and_a_tenant_each_have_a_rate_on_every_protocol() {
    let deployment =
        Deployment::start_with(&[("SCRUBJAY_USER_RATE", "1"), ("SCRUBJAY_TENANT_RATE", "2")]).await;
    let ilse = deployment.user("heron", "ilse");
    let (count, refusal) = use_up(&ilse).await;
    assert_eq!(
        (count, &*refusal.refused(429, "the user is past the limit of 1")),
        (1, "rate_limited")
    );
    assert!(refusal.retry_after.is_some_and(|seconds| (2..=60).contains(&seconds)));
    assert_eq!(Reply::to(ilse.mcp_request("tools/list", json!({}))).await.status, 429);
    let status = ilse.grpc().access().get_caller(GetCallerRequest {}).await.unwrap_err();
    assert_eq!(status.code(), tonic::Code::ResourceExhausted);
    assert!(from_status(status).retry_after.is_some());
    assert_eq!(ilse.cli(&["whoami"]).await.code, Some(9));

    deployment.user("heron", "bram").get("/v1/me").await.ok();
    use_up(&deployment.user("heron", "nils")).await.1.refused(429, "the tenant is past");
    deployment.user("egret", "ilse").get("/v1/me").await.ok();
}

#[tokio::test]
async fn the_command_line_waits_out_a_short_pause() {
    let deployment = Deployment::start_with(&[("SCRUBJAY_USER_RATE", "20")]).await;
    let ilse = deployment.user("heron", "ilse");
    use_up(&ilse).await;
    assert!(ilse.cli(&["whoami"]).await.ok().contains("ilse"));
}

#[tokio::test]
async fn past_a_quota_nothing_more_is_stored_until_something_is_erased() {
    let deployment = Deployment::start_with(&[
        ("SCRUBJAY_USER_QUOTA", "50 kB"),
        ("SCRUBJAY_TENANT_QUOTA", "70000"),
    ])
    .await;
    let (ilse, bram) = (deployment.user("heron", "ilse"), deployment.user("heron", "bram"));
    let long = |word: &str| format!("{word} ").repeat(30_000 / (word.len() + 1));
    let memory = ilse.remember(&long("clay")).await;
    let row =
        json!({"memory": {"memory": {"content": long("silt"), "source": {"former_id": "1"}}}});
    for refusal in [
        ilse.post("/v1/memories", json!({"content": long("sand")})).await,
        ilse.edit(&memory, json!({"pinned": true})).await,
        ilse.post("/v1/memories/import", json!({"rows": [row]})).await,
        ilse.post("/v1/topics", json!({"file_name": "a.md", "text": long("loam")})).await,
        ilse.post("/v1/knowledge/soil/learn", json!({"content": long("peat")})).await,
    ] {
        assert_eq!(refusal.refused(429, "user's storage quota of 50000"), "quota_exceeded");
        assert_eq!(refusal.retry_after, Some(3_600));
    }
    bram.remember(&long("sand")).await;
    bram.post("/v1/memories", json!({"content": &long("grit")[..15_000]}))
        .await
        .refused(429, "tenant's");
    deployment.user("egret", "ilse").remember(&long("clay")).await;

    ilse.edit(&memory, json!({"state": "archived"})).await.ok();
    let users = deployment.user_in_role("heron", "ada", Role::Admin).get("/v1/users").await.ok();
    assert!(users["users"][1]["stored_bytes"].as_i64() > Some(60_000), "{users}");
    assert_eq!(users["quota_bytes"], 70_000);
    ilse.erase(&memory).await.ok();
    assert_eq!(ilse.get("/v1/me").await.ok()["stored_bytes"], 0);
    ilse.remember(&long("sand")).await;
}
