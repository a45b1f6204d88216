//! One-time links.

use std::time::Duration;

use scrubjay_core::{Principal, TokenId, time, token::Signer};
use serde_json::json;

use crate::harness::{SECRET, one_user, text};

#[tokio::test]
async fn a_link_is_good_for_one_token_and_for_nothing_else() {
    let (deployment, _) = one_user().await;
    let link = |expires_at| {
        let principal = Principal { token: Some(TokenId::for_link()), ..Principal::local() };
        deployment.caller(Some(&Signer::new(SECRET).unwrap().issue(&principal, Some(expires_at))))
    };
    let (fresh, ask) = (link(time::now() + Duration::from_mins(5)), json!({"role": "admin"}));
    assert_eq!(fresh.get("/v1/memories").await.refused(403, "link"), "token_limited");

    let (one, other) =
        tokio::join!(fresh.post("/v1/tokens", ask.clone()), fresh.post("/v1/tokens", ask.clone()));
    let (won, lost) = if one.status == 200 { (one, other) } else { (other, one) };
    assert_eq!(lost.refused(401, "used"), "link_used");
    let session = deployment.caller(Some(text(&won.ok()["token"])));
    assert_eq!(session.get("/v1/me").await.ok()["role"], "admin");

    // It issues as the operator's token would, and what it issues does not.
    let issued = session.post("/v1/tokens", json!({})).await.ok();
    let issued = deployment.caller(Some(text(&issued["token"])));
    assert_eq!(issued.post("/v1/tokens", json!({})).await.refused(403, ""), "cannot_issue");
    assert_eq!(link(time::now()).post("/v1/tokens", ask).await.refused(401, ""), "token_expired");
}
