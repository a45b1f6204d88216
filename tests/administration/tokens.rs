//! Issuing and revoking tokens, and rotating the secret.

use futures::future::join_all;
use scrubjay_core::{Principal, token::Signer};
use serde_json::json;

use super::{locked_out, team};
use crate::harness::{Deployment, INTERNAL_KEY, SECRET, Service, eventually, items, text};

#[tokio::test]
async fn an_issued_token_has_fewer_rights_and_goes_with_the_one_that_asked_for_it() {
    let (deployment, ilse, bram, _) = team().await;
    let token =
        ilse.cli(&["token", "create", "ci", "--role", "reader", "--project", "apollo"]).await.ok();
    let ci = deployment.caller(Some(token.trim()));
    let me = ci.get("/v1/me").await.ok();
    assert_eq!([&me["user"], &me["role"], &me["project"]], ["ilse", "reader", "apollo"]);
    ci.post("/v1/memories", json!({"content": "A"})).await.refused(403, "writer");
    assert!(ilse.cli(&["token", "list"]).await.ok().starts_with(text(&me["token_id"])));
    assert_eq!(bram.get("/v1/tokens").await.ok()["tokens"], json!([]));

    let full =
        deployment.caller(Some(text(&ilse.post("/v1/tokens", json!({})).await.ok()["token"])));
    assert_eq!(full.post("/v1/tokens", json!({})).await.refused(403, "issue"), "cannot_issue");
    ilse.post("/v1/tokens", json!({"days": 4000})).await.refused(400, "3650");

    assert_eq!(bram.cli(&["token", "revoke", ilse.token()]).await.failed("no token"), 3);
    ilse.cli(&["token", "revoke", token.trim()]).await.ok();
    assert_eq!(locked_out(&ci).await, "token_revoked");
    full.status().await;
    ilse.cli(&["token", "revoke", ilse.token()]).await.ok();
    for revoked in [&ilse, &full] {
        assert_eq!(locked_out(revoked).await, "token_revoked");
    }
}

#[tokio::test]
async fn a_suspension_or_a_cap_holds_for_every_token_and_outlasts_a_restart() {
    let (mut deployment, ilse, bram, ada) = team().await;
    ada.patch("/v1/users/ada", json!({"suspended": true})).await.refused(400, "yourself");
    ada.cli(&["user", "suspend", "ilse"]).await.ok();
    ada.cli(&["user", "cap", "bram", "reader"]).await.ok();
    deployment.restart().await;
    assert_eq!(
        locked_out(&deployment.user_limited_to("heron", "ilse", "apollo")).await,
        "user_suspended"
    );
    bram.post("/v1/memories", json!({"content": "A"})).await.refused(403, "writer");
    deployment.user("egret", "ilse").remember("Another tenant's Ilse").await;
    assert_eq!(items(&ada.get("/v1/users").await.ok()["users"]).len(), 2);

    ada.cli(&["user", "reinstate", "ilse"]).await.ok();
    eventually("she is let in", async || (ilse.get("/v1/me").await.status == 200).then_some(()))
        .await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn a_revocation_reaches_every_gateway_and_holds_while_ingest_is_down() {
    let mut deployment = Deployment::cluster(2).await.started().await;
    let everywhere = deployment.user_at_each_gateway("heron", "ilse");
    join_all(everywhere.iter().map(|ilse| ilse.status())).await;
    everywhere[0].cli(&["token", "revoke", everywhere[0].token()]).await.ok();
    for ingest in deployment.each(Service::Ingest) {
        deployment[ingest].kill().await;
    }
    for ilse in &everywhere {
        let refused = async || (ilse.get("/v1/status").await.status == 401).then_some(());
        eventually("the token is refused", refused).await;
    }
    deployment.user("heron", "bram").status().await;
}

#[tokio::test]
async fn during_a_rotation_both_secrets_are_accepted_and_only_the_new_one_signs() {
    let new = "example-second-secret-not-for-use";
    let (mut deployment, ilse, ..) = team().await;
    let local =
        deployment.caller(Some(&Signer::new(new).unwrap().issue(&Principal::local(), None)));
    local.get("/v1/me").await.refused(401, "not signed");

    deployment.set("SCRUBJAY_SECRET", new);
    deployment.set("SCRUBJAY_OTHER_SECRET", SECRET);
    deployment.restart().await;
    local.status().await;
    let issued = ilse.post("/v1/tokens", json!({})).await.ok();

    deployment.unset("SCRUBJAY_OTHER_SECRET");
    deployment.restart().await;
    ilse.get("/v1/me").await.refused(401, "not signed");
    deployment.caller(Some(text(&issued["token"]))).status().await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and RabbitMQ"]
async fn roles_that_are_midway_through_a_rotation_of_the_internal_key_trust_each_other() {
    let (mut deployment, new) = (Deployment::cluster(1).await, "example-second-key-not-for-use");
    deployment.set("SCRUBJAY_OTHER_INTERNAL_KEY", new);
    let gateway = deployment.first(Service::Gateway);
    deployment[gateway].set("SCRUBJAY_INTERNAL_KEY", new);
    deployment[gateway].set("SCRUBJAY_OTHER_INTERNAL_KEY", INTERNAL_KEY);
    let deployment = deployment.started().await;
    let ilse = deployment.user("heron", "ilse");
    ilse.remember("The kiln is hot").await;
    assert_eq!(ilse.best("kiln").await, "The kiln is hot");
}
