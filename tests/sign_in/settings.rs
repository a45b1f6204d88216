//! Mistaken settings stop the start, and say which they are.

use super::Team;
use crate::harness::{Outcome, Service};

#[tokio::test]
async fn a_setting_that_is_malformed_unsafe_or_incomplete_is_named() {
    let Team { deployment, provider, .. } = Team::stopped().await;
    let serve = || deployment.serve(deployment.first(Service::Gateway), "127.0.0.1:0");
    let (issuer, secretive) = (provider.issuer(), provider.issuer().replace("//", "//ilse:pw@"));

    for (name, value, cause) in [
        ("PUBLIC_URL", "", "needs --public-url"),
        ("PUBLIC_URL", "http://memory.heron.example", "needs https"),
        ("PUBLIC_URL", "https://heron.example/memory", "only the scheme, host and port"),
        ("OIDC_ISSUER", "heron", "--oidc-issuer: write it like"),
        ("OIDC_ISSUER", &secretive, "--oidc-issuer: write it like"),
        ("OIDC_ISSUER", &issuer.replace("http", "ftp"), "must use https"),
        ("OIDC_SCOPES", "a\"b", "not an OAuth scope"),
        ("OIDC_USER_PREFIX", "sso:", "--oidc-user-prefix"),
        ("OIDC_TENANT", "two words", "--oidc-tenant:"),
        ("OIDC_TENANT", "heron,egret", "needs --oidc-tenant-claim"),
        ("OIDC_TENANT", "*", "needs --oidc-tenant-claim"),
        ("OIDC_TENANT_CLAIM", "org", "needs --oidc-tenant"),
        ("OIDC_ROLE", "owner", "\"owner\" is not reader, writer or admin"),
        ("OIDC_ROLE_CLAIM", "groups", "need each other"),
        ("OIDC_GRANTS", "staff=writer", "need each other"),
        ("OIDC_GRANTS", "staff", "is not like staff=writer"),
        ("OIDC_REFRESH_EVERY", "0s", "--oidc-refresh-every"),
    ] {
        Outcome::of(serve().env(format!("SCRUBJAY_{name}"), value), "").await.failed(cause);
    }
    Outcome::of(serve().arg("--no-auth"), "").await.failed("cannot go with --oidc-issuer");
}
