//! Jobs when the provider, the model or the server fails.

use serde_json::{Value, json};

use crate::{
    extraction::{fact, say, with_model},
    harness::{Deployment, MockModel, Proxy, User, contents, eventually, items, text},
};

async fn retry(user: &User, job: &Value) -> Value {
    user.post(&format!("/v1/jobs/{}/retry", text(&job["id"])), json!({})).await.ok()
}

#[tokio::test]
async fn a_provider_that_starts_late_fails_no_job() {
    let model = MockModel::start().await;
    let proxy = Proxy::to(model.url().parse().unwrap(), 80).await;
    proxy.cut();
    let settings = [
        ("SCRUBJAY_LLM_URL", proxy.url()),
        ("SCRUBJAY_LLM_MODEL", "scripted"),
        ("SCRUBJAY_LLM_TRIES", "1"),
    ];
    let deployment = Deployment::start_with(&settings).await;
    let ilse = deployment.user("heron", "ilse");
    for number in 0..20 {
        say(&ilse, &format!("Note {number} of the day")).await;
    }
    eventually("every job has been tried, and says why it waits", async || {
        let jobs = ilse.get("/v1/jobs").await.ok();
        items(&jobs["jobs"])
            .iter()
            .all(|job| job["reason"] != "" || job["state"] == "running")
            .then_some(())
    })
    .await;
    proxy.mend();
    ilse.settle().await;
    assert_eq!(ilse.get("/v1/jobs?unfinished=true").await.ok()["jobs"], json!([]));
    assert_eq!(model.calls(), 20);
}

#[tokio::test]
async fn a_job_whose_model_hangs_fails_with_a_reason_and_can_be_retried() {
    let (model, _deployment, ilse) =
        with_model(&[("SCRUBJAY_LLM_TIMEOUT", "2s"), ("SCRUBJAY_LLM_TRIES", "2")]).await;
    model.hangs("bees");
    let job = ilse.job_reaches(&say(&ilse, "I keep bees").await, "failed").await;
    assert!(text(&job["reason"]).contains("2 s") || text(&job["reason"]).contains("time"), "{job}");
    assert_eq!((model.calls(), &ilse.status().await["failed"]), (2, &json!(1)));
    assert_eq!(ilse.recall("bees").await, ["I keep bees"]);

    model.gives("bees", json!([fact("The user keeps bees")]));
    retry(&ilse, &job).await;
    assert_eq!(
        contents(&ilse.job_reaches(&job, "completed").await["memories"]),
        ["The user keeps bees"]
    );
    ilse.post(&format!("/v1/jobs/{}/retry", text(&job["id"])), json!({}))
        .await
        .refused(409, "finished");
}

#[tokio::test]
async fn prose_fails_one_job_in_bounded_tries_and_holds_up_no_other() {
    let (model, _deployment, ilse) = with_model(&[]).await;
    model.says("first", "Happy to help!");
    model.hangs("second");
    let jobs = [
        say(&ilse, "The first").await,
        say(&ilse, "The second").await,
        say(&ilse, "The third").await,
    ];
    ilse.job_reaches(&jobs[2], "completed").await;
    let failed = ilse.job_reaches(&jobs[0], "failed").await;
    assert!(text(&failed["reason"]).contains("not JSON"), "{failed}");
    ilse.job_reaches(&jobs[1], "running").await;
    model.was_called(5).await;
    assert_eq!(model.calls(), 5);
}

#[tokio::test]
async fn a_wrong_key_fails_at_once_and_sending_again_retries() {
    let (model, _deployment, ilse) = with_model(&[]).await;
    model.refuses("", 401, "0");
    let job = ilse.job_reaches(&say(&ilse, "I keep bees").await, "failed").await;
    assert!(text(&job["reason"]).contains("key") && model.calls() == 1, "{job}");
    model.gives("", json!([]));
    assert_eq!(say(&ilse, "I keep bees").await["id"], job["id"]);
    ilse.job_reaches(&job, "completed").await;
}

#[tokio::test]
async fn no_call_goes_out_while_retry_after_stands() {
    let (model, _deployment, ilse) = with_model(&[("SCRUBJAY_LLM_TRIES", "1")]).await;
    model.refuses("", 429, "3000");
    for content in ["The first", "The second"] {
        let path = format!("/v1/jobs/{}", text(&say(&ilse, content).await["id"]));
        let waiting = eventually("it says why it waits", async || {
            Some(ilse.get(&path).await.ok()).filter(|job| job["reason"] != "")
        })
        .await;
        assert_eq!(waiting["state"], "queued");
    }
    assert_eq!(model.calls(), 1);
}

#[tokio::test]
async fn a_long_job_shows_its_progress_and_goes_on_after_a_crash() {
    let (model, mut deployment, ilse) = with_model(&[]).await;
    model.gives("opening", json!([fact("The report has a first part")]));
    model.hangs("closing");
    let job =
        say(&ilse, &format!("The opening. {} The closing.", "The kiln cools slowly. ".repeat(500)))
            .await;
    let path = format!("/v1/jobs/{}", text(&job["id"]));
    let partway = eventually("a part is done", async || {
        Some(ilse.get(&path).await.ok()).filter(|job| job["done"] == 1)
    })
    .await;
    assert_eq!((&partway["total"], &partway["stored"]), (&json!(2), &json!(1)));

    deployment.restart().await;
    model.gives("closing", json!([fact("The report has a last part")]));
    let job = ilse.job_reaches(&job, "completed").await;
    assert_eq!(
        contents(&job["memories"]),
        ["The report has a first part", "The report has a last part"]
    );
    let openings = model
        .inputs()
        .into_iter()
        .filter(|input| input["conversation"].to_string().contains("opening"));
    assert_eq!(openings.count(), 1);
}

#[tokio::test]
async fn calls_stop_at_a_tenants_budget_while_writes_and_other_tenants_go_on() {
    let (model, deployment, ilse) = with_model(&[("SCRUBJAY_LLM_DAILY_TOKENS", "5000")]).await;
    for number in 0..20 {
        say(&ilse, &format!("Note {number} of the day")).await;
    }
    let status = ilse.status_reaches("/pending", 0).await;
    let usage = ilse.get("/v1/usage").await.ok();
    assert!((2_500..=5_000).contains(&usage["tokens_today"].as_i64().unwrap()), "{usage}");
    assert_eq!(
        (&usage["days"][0]["calls"], &status["failed"]),
        (&json!(model.calls()), &json!(20 - model.calls()))
    );
    assert!(text(&status["failures"][0]["reason"]).contains("5000 tokens"), "{status}");
    assert_eq!(ilse.list().await.len(), 20);
    assert!(ilse.cli(&["jobs", "usage"]).await.ok().contains("5000 tokens"));

    let stranger = deployment.user("stoat", "ilse");
    stranger.job_reaches(&say(&stranger, "I keep bees").await, "completed").await;
}
