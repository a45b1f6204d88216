//! Embedding models of any size work, and one can take another's place.

use serde_json::json;

use crate::harness::{Deployment, Outcome, Service, User, one_user, text, until, with_ilse};

const BEES: &str = "Odile keeps bees";
const DIMENSIONS: &str = "SCRUBJAY_EMBEDDER_DIMENSIONS";

async fn with_48_dimensions() -> Deployment {
    let deployment = Deployment::stopped().await;
    deployment.embedder.swap(48, 0);
    deployment
}

async fn remember_and_settle(user: &User) {
    user.remember_all(&[BEES, "Call a doctor"]).await;
    finds_by_meaning(user).await;
}

async fn finds_by_meaning(user: &User) {
    user.settle().await;
    assert_eq!(user.best("apiary").await, BEES);
}

#[tokio::test]
async fn a_model_of_any_size_needs_no_setting() {
    let (_deployment, ilse) = with_ilse(with_48_dimensions().await).await;
    remember_and_settle(&ilse).await;
}

#[tokio::test]
async fn a_size_that_the_model_does_not_give_stops_the_start() {
    let mut deployment = with_48_dimensions().await;
    deployment.set(DIMENSIONS, "64");
    let mut serve = deployment.serve(deployment.first(Service::Search), "127.0.0.1:0");
    Outcome::of(&mut serve, "").await.failed(&format!("48 dimensions, but {DIMENSIONS} is 64"));
}

#[tokio::test]
async fn a_provider_that_is_down_does_not_stop_the_start() {
    let mut deployment = with_48_dimensions().await;
    deployment.set(DIMENSIONS, "48");
    deployment.embedder.fail_on("", 503);
    let (deployment, ilse) = with_ilse(deployment).await;
    assert_eq!(ilse.status().await["embedder"]["state"], "unavailable");

    deployment.embedder.recover();
    remember_and_settle(&ilse).await;
}

#[tokio::test]
async fn recall_works_throughout_a_change_of_size() {
    let (mut deployment, ilse) = with_ilse(with_48_dimensions().await).await;
    ilse.store_all((0..499).map(|number| json!({"content": format!("ledger entry{number}")})))
        .await;
    ilse.remember(BEES).await;
    ilse.settle().await;

    deployment.embedder.swap(96, 0);
    deployment.embedder.hold("entry250");
    deployment.restart().await;
    deployment.embedder.fault_was_hit().await;
    assert_ne!(ilse.status().await["pending"], 0);
    assert_eq!(ilse.best("entry250").await, "ledger entry250");

    deployment.embedder.recover();
    until("all is embedded again", async || {
        assert_eq!(ilse.best("Odile keeps").await, BEES);
        ilse.status().await["pending"] == 0
    })
    .await;
    assert!(deployment.embedder.times_asked("ledger entry") >= 2 * 499);
    assert!(ilse.recall("apiary").await.contains(&BEES.to_owned()));
}

#[tokio::test]
async fn a_swap_of_the_same_size_is_noticed_at_start_with_or_without_a_new_name() {
    let (mut deployment, ilse) = one_user().await;
    remember_and_settle(&ilse).await;
    for (turn, name, shown, times_embedded) in [
        (0, "bag-of-words", "bag-of-words", 1),
        (1, "other", "other", 2),
        (2, "other", "other#2", 3),
        (2, "other", "other#2", 3),
        (1, "other", "other", 4),
    ] {
        deployment.embedder.swap(256, turn);
        deployment.set("SCRUBJAY_EMBEDDER_MODEL", name);
        deployment.restart().await;
        finds_by_meaning(&ilse).await;
        assert_eq!(ilse.status().await["embedder"]["model"], shown);
        assert_eq!(deployment.embedder.times_asked(BEES), times_embedded);
    }
}

#[tokio::test]
async fn a_swap_in_mid_run_is_noticed_with_or_without_an_outage() {
    let (deployment, ilse) = one_user().await;
    remember_and_settle(&ilse).await;
    let found = async || ilse.recall("apiary").await.first().is_some_and(|best| best == BEES);

    deployment.embedder.fail_on("", 503);
    ilse.recall("bees").await;
    deployment.embedder.swap(256, 1);
    deployment.embedder.recover();
    until("the second model finds it", found).await;
    assert_eq!(ilse.status().await["embedder"]["model"], "bag-of-words#2");

    deployment.embedder.swap(256, 2);
    until("the third model finds it", found).await;
    assert_eq!(ilse.status().await["embedder"]["model"], "bag-of-words#3");
}

#[tokio::test]
async fn with_a_wrong_key_recall_uses_keywords_and_the_status_says_why() {
    let mut deployment = Deployment::stopped().await;
    deployment.embedder.require_key("sesame");
    deployment.set("SCRUBJAY_EMBEDDER_KEY", "barley");
    let (mut deployment, ilse) = with_ilse(deployment).await;
    ilse.remember(BEES).await;
    assert_eq!(ilse.best("bees").await, BEES);
    let detail = &ilse.status().await["embedder"]["detail"];
    assert_eq!(detail, "the embedder answered 401 Unauthorized: check the key");
    assert!(!deployment[deployment.first(Service::Search)].log().contains("barley"));

    deployment.set("SCRUBJAY_EMBEDDER_KEY", "sesame");
    deployment.restart().await;
    finds_by_meaning(&ilse).await;
}

#[tokio::test]
async fn a_reply_of_the_wrong_size_leaves_the_text_findable_and_the_status_says_why() {
    let mut deployment = with_48_dimensions().await;
    deployment.set("SCRUBJAY_WORK_TRIES", "2");
    let (deployment, ilse) = with_ilse(deployment).await;
    deployment.embedder.resize_on(BEES, 7);
    ilse.remember(BEES).await;

    let status = ilse.status_reaches("/failed", 1).await;
    assert!(text(&status["failures"][0]["reason"]).contains("7 dimensions, not 48"), "{status}");
    assert_eq!(ilse.best("bees").await, BEES);
}
