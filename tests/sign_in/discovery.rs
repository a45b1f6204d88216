//! How a client with no token finds the provider.

use reqwest::{Method, RequestBuilder};
use scrubjay_gateway::Profile;
use serde_json::json;

use super::{PUBLIC_URL, Team};
use crate::harness::{Deployment, Reply};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

async fn challenge(request: RequestBuilder) -> String {
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), 401);
    response.headers()["www-authenticate"].to_str().unwrap().to_owned()
}

#[tokio::test]
async fn each_mcp_endpoint_points_to_metadata_that_names_it_and_takes_a_token_for_it() {
    let team = Team::start(&[("SCRUBJAY_OIDC_SCOPES", "memory, email")]).await;
    let nobody = team.deployment.caller(None);
    let profiles = Profile::ALL.iter().map(|profile| format!("/mcp/{}", profile.name));

    for path in profiles.chain(["/mcp".to_owned()]) {
        let metadata = format!("{PUBLIC_URL}{WELL_KNOWN}{path}");
        let expected = format!(
            r#"Bearer realm="scrubjay", resource_metadata="{metadata}", scope="memory email""#
        );
        for path in [path.clone(), format!("{path}/")] {
            assert_eq!(challenge(nobody.mcp_request_at(&path, "ping", json!({}))).await, expected);
        }
        let document = nobody.get(&format!("{WELL_KNOWN}{path}")).await.ok();
        assert_eq!(document["resource"], format!("{PUBLIC_URL}{path}"));
        assert_eq!(document["authorization_servers"], json!([team.provider.issuer()]));
        assert_eq!(document["scopes_supported"], json!(["memory", "email"]));

        let ilse = team.with_claims(json!({"aud": document["resource"]}));
        Reply::to(ilse.mcp_request_at(&path, "tools/list", json!({}))).await.ok();
    }
    nobody.get(&format!("{WELL_KNOWN}/mcp/unknown")).await.refused(404, "nothing is served");
}

#[tokio::test]
async fn other_routes_point_to_the_whole_server_and_a_bad_token_is_called_invalid() {
    let team = Team::start(&[]).await;
    let expired = team.with_claims(json!({"exp": 1}));
    let metadata = format!("{PUBLIC_URL}{WELL_KNOWN}");
    assert_eq!(
        challenge(expired.request(Method::GET, "/v1/status")).await,
        format!(
            r#"Bearer realm="scrubjay", resource_metadata="{metadata}", error="invalid_token""#
        ),
    );
    // The public name is an allowed host without being listed.
    let request = expired.request(Method::GET, WELL_KNOWN).header("host", "memory.heron.example");
    let document = Reply::to(request).await.ok();
    assert_eq!(document["resource"], PUBLIC_URL);
    assert_eq!(document.get("scopes_supported"), None);
}

#[tokio::test]
async fn without_a_provider_nothing_is_advertised() {
    let deployment = Deployment::start_with(&[("SCRUBJAY_OIDC_ISSUER", " ")]).await;
    let nobody = deployment.caller(None);
    assert_eq!(
        challenge(nobody.mcp_request("ping", json!({}))).await,
        r#"Bearer realm="scrubjay""#
    );
    nobody.get(&format!("{WELL_KNOWN}/mcp")).await.refused(404, "nothing is served");
}
