//! The provider's keys come and go.

use futures::future::join_all;

use super::{EAGER_REFRESH, Key, Team};
use crate::harness::until;

#[tokio::test]
async fn keys_are_cached_and_a_new_one_works_at_its_first_use() {
    let team = Team::start(&[]).await;
    let second = Key::new("second", "RS256");
    for _ in 0..20 {
        team.signed_with(&team.key).status().await;
    }
    // The first request may have asked for one while the first was under way.
    assert!(team.provider.key_fetches() <= 2);

    team.provider.publish([team.key.public(), second.public()]);
    team.signed_with(&second).status().await;
    team.signed_with(&team.key).status().await;
    assert_eq!(team.provider.discoveries(), 1);
}

#[tokio::test]
async fn a_withdrawn_key_stops_working_though_no_new_one_is_seen() {
    let team = Team::start(&[EAGER_REFRESH]).await;
    let ilse = team.signed_with(&team.key);
    ilse.status().await;

    team.provider.publish([]);
    until("the key is refused", async || ilse.get("/v1/status").await.status != 200).await;
    ilse.get("/v1/status").await.refused(401, "key is not one of the provider's");
}

#[tokio::test]
async fn made_up_key_ids_share_their_fetches() {
    let team = Team::start(&[]).await;
    let guess = async |number: usize| {
        let stranger = team.signed_with(&Key::new(&number.to_string(), "ES256"));
        stranger.get("/v1/status").await.refused(401, "key is not one of the provider's");
    };
    join_all((0..100).map(guess)).await;
    assert!(team.provider.key_fetches() < 10, "{} fetches", team.provider.key_fetches());
}
