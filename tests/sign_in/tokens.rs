//! Which tokens are accepted, and which are refused.

use hmac::{Hmac, KeyInit as _, Mac as _};
use jiff::Timestamp;
use serde_json::json;
use sha2::Sha256;
use tonic::Code;

use super::{EAGER_REFRESH, Key, PUBLIC_URL, Team, YEAR_2100, changed, key::jwt};
use crate::harness::{Port, Reply, SECRET, Service, StdioClient, grpc};

#[tokio::test]
async fn a_token_is_accepted_on_every_protocol_beside_hmac_tokens() {
    let (mut team, port) = (Team::stopped().await, Port::reserve());
    let gateway = team.deployment.first(Service::Gateway);
    team.deployment[gateway].set("SCRUBJAY_PROFILE", &format!("team={}", port.address()));
    let team = team.started(&[]).await;
    let ilse = team.with_claims(json!({}));

    ilse.share("Bees by REST").await;
    ilse.tool("remember", json!({"content": "Bees by MCP"})).await.ok();
    ilse.grpc().ingest().create_memory(grpc::memory_request("Bees by gRPC")).await.unwrap();
    ilse.cli(&["remember", "Bees by the command line"]).await.ok();
    let mut stdio = StdioClient::start(ilse.command(&["mcp"])).await;
    stdio.tool("remember", json!({"content": "Bees by stdio"})).await.ok();
    assert_eq!(ilse.recall("bees").await.len(), 5);

    let listener = ilse.at(format!("http://{}", port.address()));
    let found = listener.post("/v1/search", json!({"query": "bees"})).await.ok();
    assert!(found.to_string().contains("Bees by gRPC"), "{found}");
    assert_eq!(team.deployment.user("default", "bram").list().await, ["Bees by REST"]);
}

#[tokio::test]
async fn each_asymmetric_algorithm_is_accepted_among_keys_that_are_of_no_use() {
    let algorithms = "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 EdDSA Ed25519".split(' ');
    let keys = Vec::from_iter(algorithms.map(|algorithm| Key::new(algorithm, algorithm)));
    let team = Team::stopped().await;
    let useless = [json!({"kty": "oct", "k": "c2VjcmV0"}), json!({"kty": "RSA"}), json!(7)];
    team.provider.publish(useless.into_iter().chain(keys.iter().map(Key::public)));
    let team = team.started(&[]).await;

    for key in &keys {
        team.signed_with(key).status().await;
        let bare =
            key.token_with_header(json!({"kid": null, "typ": null}), &team.claims(json!({})));
        team.deployment.caller(Some(&bare)).status().await;
    }
}

#[tokio::test]
async fn the_audience_is_one_of_the_servers_urls_or_one_that_the_operator_names() {
    let team = Team::start(&[("SCRUBJAY_OIDC_AUDIENCES", "api://scrubjay")]).await;
    for audience in [
        json!(PUBLIC_URL),
        json!(format!("{PUBLIC_URL}/")),
        json!(format!("{}/mcp", PUBLIC_URL.to_uppercase())),
        json!(["account", "api://scrubjay"]),
    ] {
        team.with_claims(json!({"aud": audience})).status().await;
    }
    for audience in [
        json!(null),
        json!([]),
        json!(""),
        json!("https://wiki.heron.example/mcp"),
        json!(format!("{PUBLIC_URL}.example/mcp")),
        json!(format!("{PUBLIC_URL}:8443/mcp")),
        json!(format!("{PUBLIC_URL}/wiki")),
        json!(["account", "api://scrubjay-staging"]),
    ] {
        team.with_claims(json!({"aud": audience})).get("/v1/status").await.refused(401, "audience");
    }
}

#[tokio::test]
async fn a_forged_or_untimely_token_is_refused_on_every_protocol() {
    let team = Team::stopped().await;
    let (rsa, sealing) = (Key::new("rsa", "RS256"), Key::new("sealing", "ES256"));
    let for_encryption = changed(sealing.public(), json!({"use": "enc"}));
    team.provider.publish([team.key.public(), rsa.public(), for_encryption]);
    let team = team.started(&[EAGER_REFRESH]).await;

    let good = team.claims(json!({}));
    let claiming = |changes| team.key.token(&team.claims(changes));
    let headed = |changes| team.key.token_with_header(changes, &good);
    let hs256 = |secret: &[u8]| {
        let mac = Hmac::<Sha256>::new_from_slice(secret).unwrap();
        let sign =
            |message: &[u8]| mac.clone().chain_update(message).finalize().into_bytes().to_vec();
        jwt(&json!({"alg": "HS256", "kid": "rsa"}), &good, sign)
    };
    let (brams, ilses) = (claiming(json!({"sub": "bram"})), claiming(json!({})));
    let spliced = [brams.rsplit_once('.').unwrap().0, ilses.rsplit_once('.').unwrap().1].join(".");
    let impostor = Key::new("first", "ES256");

    for (token, cause) in [
        (jwt(&json!({"alg": "none"}), &good, |_| Vec::new()), "algorithm \"none\""),
        (hs256(rsa.public_bytes()), "algorithm \"HS256\""),
        (hs256(SECRET.as_bytes()), "algorithm \"HS256\""),
        (Key::new("rsa", "PS256").token(&good), "signature"),
        (headed(json!({"alg": "RS256"})), "signature"),
        (spliced, "signature"),
        (impostor.token(&good), "signature"),
        (impostor.token_with_header(json!({"jwk": impostor.public()}), &good), "signature"),
        (sealing.token(&good), "key is not"),
        (headed(json!({"typ": "logout+jwt"})), "not an access token"),
        (headed(json!({"crit": ["b64"]})), "critical"),
        (claiming(json!({"cnf": {"jkt": "thumbprint"}})), "bearer"),
        (claiming(json!({"iss": team.provider.issuer().trim_end_matches('/')})), "issuer"),
        (claiming(json!({"iss": null})), "issuer"),
        (claiming(json!({"aud": "https://wiki.heron.example"})), "audience"),
        (claiming(json!({"exp": Timestamp::now().as_second() - 60})), "expired"),
        (claiming(json!({"exp": null})), "exp"),
        (claiming(json!({"exp": "never"})), "exp"),
        (claiming(json!({"nbf": YEAR_2100 - 1})), "nbf"),
        (claiming(json!({"sub": null})), "sub"),
        (claiming(json!({"sub": ""})), "sub"),
        (team.key.token(&json!(["ilse"])), "well-formed"),
        ("a.b.c".to_owned(), "well-formed"),
    ] {
        let caller = team.deployment.caller(Some(&token));
        let write = json!({"content": "Intruder"});
        caller.post("/v1/memories", write.clone()).await.refused(401, cause);
        let call = json!({"name": "remember", "arguments": write});
        Reply::to(caller.mcp_request("tools/call", call)).await.refused(401, cause);
        let outcome = caller.grpc().ingest().create_memory(grpc::memory_request("Intruder")).await;
        grpc::refused(outcome, Code::Unauthenticated, cause);
    }
    let huge = team.with_claims(json!({"groups": "g".repeat(20_000)}));
    huge.get("/v1/status").await.refused(401, "16 KiB");

    // The provider's clock may be a little ahead.
    let early = team.with_claims(json!({"nbf": Timestamp::now().as_second() + 20}));
    assert!(early.list().await.is_empty());
}
