//! A provider that is down concerns only its own users.

use futures::future::join_all;
use serde_json::json;
use tonic::Code;

use super::{EAGER_REFRESH, Key, Team, provider::Fault};
use crate::harness::{Port, User, grpc, until};

async fn assert_told_of_outage(user: &User, cause: &str) {
    let reason = user.get("/v1/status").await.refused(503, cause);
    assert_eq!(reason, "identity_provider_unavailable");
}

async fn assert_hmac_users_are_served(team: &Team) {
    let bram = team.deployment.user("heron", "bram");
    bram.remember("Bram keeps bees").await;
    assert_eq!(bram.recall("bees").await, ["Bram keeps bees"]);
}

#[tokio::test]
async fn the_server_starts_with_the_provider_unreachable() {
    let nowhere = Port::reserve();
    let issuer = format!("http://{}", nowhere.address());
    let mut team = Team::start(&[("SCRUBJAY_OIDC_ISSUER", &issuer)]).await;
    assert_hmac_users_are_served(&team).await;

    let ilse = team.with_claims(json!({"iss": issuer}));
    assert_told_of_outage(&ilse, "identity provider").await;
    let outcome = ilse.grpc().search().recall(grpc::recall_request("bees")).await;
    grpc::refused(outcome, Code::Unavailable, "identity provider");
    team.reports_provider_down(true).await;
}

#[tokio::test]
async fn callers_who_wait_for_a_hanging_provider_take_no_room_from_others() {
    let team = Team::stopped().await;
    team.provider.set_fault(Some(Fault::Hanging));
    let team = team.started(&[("SCRUBJAY_MAX_IN_FLIGHT", "8")]).await;

    let ilse = team.signed_with(&team.key);
    let waiting = (0..50).map(|_| assert_told_of_outage(&ilse, "does not answer"));
    tokio::join!(join_all(waiting), assert_hmac_users_are_served(&team));
}

#[tokio::test]
async fn known_keys_outlast_an_outage_and_an_unknown_one_is_not_called_forged() {
    let team = Team::start(&[]).await;
    let ilse = team.signed_with(&team.key);
    ilse.status().await;

    team.provider.set_fault(Some(Fault::Failing));
    assert_told_of_outage(&team.signed_with(&Key::new("second", "ES256")), "502").await;
    ilse.status().await;
}

#[tokio::test]
async fn keys_that_cannot_be_refreshed_lapse_and_sign_in_returns_with_the_provider() {
    let mut team = Team::start(&[EAGER_REFRESH]).await;
    let ilse = team.signed_with(&team.key);
    ilse.status().await;

    for (fault, cause) in [
        (Fault::Failing, "502 Bad Gateway for its key set"),
        (Fault::Endless, "past the limit of 256 KiB"),
        (Fault::Garbled, "key set is malformed"),
        (Fault::Redirecting, "307"),
        (Fault::Misnamed, "/egret/"),
        (Fault::KeysInTheClear, "jwks_uri"),
    ] {
        team.provider.set_fault(Some(fault));
        until(&format!("{fault:?} is reported"), async || {
            let reply = ilse.get("/v1/status").await;
            reply.status == 503 && reply.body.contains(cause)
        })
        .await;
    }
    team.reports_provider_down(true).await;
    assert_hmac_users_are_served(&team).await;

    team.provider.set_fault(None);
    team.reports_provider_down(false).await;
    ilse.status().await;
}
