//! Which user, tenant and role a token's claims make.

use serde_json::json;

use super::Team;
use crate::harness::{User, text};

/// Such as `writer oidc.ilse of default`.
async fn who(caller: User) -> String {
    let may = async |path, body| caller.post(path, body).await.status == 200;
    let role = if may("/v1/lifecycle", json!({"fade_facts": false})).await {
        "admin"
    } else if may("/v1/memories", json!({"content": "Ilse keeps bees"})).await {
        "writer"
    } else {
        "reader"
    };
    let status = caller.status().await;
    format!("{role} {} of {}", text(&status["user"]), text(&status["tenant"]))
}

#[tokio::test]
async fn by_default_a_token_chooses_neither_its_tenant_nor_its_role_nor_an_hmac_users_name() {
    let team = Team::start(&[]).await;
    team.deployment.user("default", "ilse").remember("The other Ilse keeps bees").await;
    let ilse = team.with_claims(json!({"tenant": "egret", "role": "admin", "roles": ["admin"]}));
    assert!(ilse.list().await.is_empty());
    assert_eq!(who(ilse).await, "writer oidc.ilse of default");
}

#[tokio::test]
async fn every_subject_gets_a_name_of_its_own() {
    let team = Team::start(&[("SCRUBJAY_OIDC_USER_PREFIX", "none")]).await;
    let name = async |subject: &str| {
        text(&team.with_claims(json!({"sub": subject})).status().await["user"]).to_owned()
    };
    for (subject, expected) in [
        ("ilse", "ilse"),
        ("Ilse", "Ilse"),
        ("auth0|123", "auth0_7c123"),
        ("auth0_7c123", "auth0_5f7c123"),
        ("ilse@heron.example", "ilse_40heron.example"),
        ("zoë", "zo_c3_ab"),
    ] {
        assert_eq!(name(subject).await, expected);
    }
    assert_ne!(name("local").await, "local");
    let long = "x".repeat(254);
    assert_ne!(name(&format!("{long}a")).await, name(&format!("{long}b")).await);
}

#[tokio::test]
async fn an_email_address_names_a_user_only_once_it_is_verified() {
    let team = Team::start(&[
        ("SCRUBJAY_OIDC_USER_CLAIM", "email"),
        ("SCRUBJAY_OIDC_TENANT", "heron"),
        ("SCRUBJAY_OIDC_ROLE", "reader"),
    ])
    .await;
    let ilse =
        |flag| team.with_claims(json!({"email": "ilse@heron.example", "email_verified": flag}));
    assert_eq!(who(ilse(json!(true))).await, "reader oidc.ilse_40heron.example of heron");
    for flag in [json!(false), json!("false"), json!(null)] {
        ilse(flag).get("/v1/status").await.refused(401, "email_verified");
    }
    team.with_claims(json!({})).get("/v1/status").await.refused(401, "`email`");
}

#[tokio::test]
async fn a_claim_chooses_among_the_tenants_that_are_served() {
    const CLAIM: &str = "https://heron.example/org";
    let settings = |among| [("SCRUBJAY_OIDC_TENANT_CLAIM", CLAIM), ("SCRUBJAY_OIDC_TENANT", among)];
    let team = Team::start(&settings("heron, egret")).await;
    let of = |tenant| team.with_claims(json!({CLAIM: tenant}));

    of(json!("heron")).share("Heron keeps bees").await;
    assert!(of(json!("egret")).list().await.is_empty());
    for wrong in ["crane", "default", "Heron"] {
        let reason = of(json!(wrong)).get("/v1/memories").await.refused(403, wrong);
        assert_eq!(reason, "tenant_not_allowed");
    }
    for unclear in [json!(null), json!(["heron", "egret"])] {
        of(unclear).get("/v1/memories").await.refused(401, CLAIM);
    }

    let open = Team::start(&settings("*")).await;
    assert_eq!(who(open.with_claims(json!({CLAIM: "crane"}))).await, "writer oidc.ilse of crane");
    open.with_claims(json!({CLAIM: "no name"})).get("/v1/memories").await.refused(403, "tenant");
}

#[tokio::test]
async fn the_highest_granted_role_counts_and_no_grant_is_no_entry() {
    let team = Team::start(&[
        ("SCRUBJAY_OIDC_ROLE_CLAIM", "realm_access.roles"),
        ("SCRUBJAY_OIDC_GRANTS", "guests=reader, platform team=admin, staff=writer"),
    ])
    .await;
    let holding = |roles| team.with_claims(json!({"realm_access": {"roles": roles}}));

    let both = holding(json!(["staff", "platform team", "guests"]));
    assert_eq!(who(both).await, "admin oidc.ilse of default");
    let write = json!({"content": "Ilse keeps bees"});
    holding(json!("guests")).post("/v1/memories", write).await.refused(403, "writer");
    for roles in [json!(["admin"]), json!("former staff"), json!(null)] {
        holding(roles).get("/v1/status").await.refused(403, "realm_access.roles");
    }
}

#[tokio::test]
async fn scopes_can_grant_roles_above_one_that_everyone_has() {
    let team = Team::start(&[
        ("SCRUBJAY_OIDC_ROLE_CLAIM", "scope"),
        ("SCRUBJAY_OIDC_GRANTS", "memory:write=writer"),
        ("SCRUBJAY_OIDC_ROLE", "reader"),
    ])
    .await;
    let with = |scope| who(team.with_claims(json!({"scope": scope})));
    assert_eq!(with("openid memory:write").await, "writer oidc.ilse of default");
    assert_eq!(with("openid").await, "reader oidc.ilse of default");
}
