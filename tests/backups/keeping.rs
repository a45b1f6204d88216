//! Retention, the warning in `status`, and the backup before a timed run.

use std::fs;

use scrubjay_core::Role;
use serde_json::json;

use super::{Operator, sample, tables};
use crate::harness::{Deployment, Service, items, one_user, text, until};

#[tokio::test]
async fn pruning_spares_named_backups_and_a_week_of_rollback() {
    let (_scratch, operator) = Operator::with_sample().await;
    let named = operator.run(&["create", "--name", "before the move"]).await.ok();
    for _ in 0..10 {
        operator.create().await;
    }
    let listed = operator.run(&["list", "--json"]).await.json();
    // Seven, one for the week and the named one; one more if a week ended just now.
    assert!((9..=10).contains(&items(&listed).len()), "{listed}");
    assert_eq!(items(&listed).last().unwrap()["folder"], named.trim_end());

    operator.restore(&sample(), &["--force"]).await.ok();
    let after = |time| Operator::at(operator.data.clone()).with("SCRUBJAY_TEST_CLOCK_AHEAD", time);
    assert_eq!(after("160h").run(&["prune"]).await.ok(), "");
    assert!(after("170h").run(&["prune", "--dry-run"]).await.ok().contains("before-restore-"));
    assert!(after("170h").run(&["prune"]).await.ok().contains("before-restore-"));
    operator.run(&["rollback"]).await.failed("nothing to roll back");
}

#[tokio::test]
async fn status_warns_without_a_backup_of_the_last_seven_days() {
    let (deployment, ilse) = one_user().await;
    assert_eq!(ilse.status().await["backup_is_stale"], true);
    assert!(ilse.cli(&["status"]).await.ok().contains("warning: there is none"));

    Operator::of(&deployment).create().await;
    assert!(ilse.status().await["last_backup_at"].is_string());
    assert!(!ilse.cli(&["status"]).await.ok().contains("warning"));

    let _deployment = deployment.started_with(&[("SCRUBJAY_TEST_CLOCK_AHEAD", "200h")]).await;
    assert!(ilse.cli(&["status"]).await.ok().contains("over seven days old"));
}

#[tokio::test]
async fn a_timed_run_waits_for_a_backup_unless_that_is_turned_off() {
    let deployment = Deployment::stopped().await;
    let shelf = deployment.scratch().join("shelf");
    fs::write(&shelf, "a file is in the way").unwrap();
    let settings =
        [("SCRUBJAY_RESHAPE_EVERY", "1s"), ("SCRUBJAY_BACKUPS", shelf.to_str().unwrap())];
    let mut deployment = deployment.started_with(&settings).await;
    let ilse = deployment.user_in_role("heron", "ilse", Role::Admin);
    let runs = async || items(&ilse.get("/v1/runs").await.ok()["runs"]).len();
    let consolidator = deployment.first(Service::Consolidator);

    ilse.store(json!({"content": "The kiln fires on Fridays", "fades": true})).await;
    let refusals =
        || deployment[consolidator].log().matches("the backup before them failed").count();
    until("two runs are stopped", async || refusals() >= 2).await;
    assert_eq!(runs().await, 0);

    fs::remove_file(&shelf).unwrap();
    until("a run is made", async || runs().await > 0).await;
    let operator = Operator::of(&deployment).with("SCRUBJAY_BACKUPS", shelf.display());
    let listed = operator.run(&["list", "--json"]).await.json();
    assert!(tables(text(&listed[0]["folder"]).as_ref())["memories"].contains("kiln"));
    assert_eq!(ilse.status().await["backup_is_stale"], false);

    deployment.kill().await;
    fs::remove_dir_all(&shelf).unwrap();
    let _deployment = deployment.started_with(&[("SCRUBJAY_RESHAPE_BACKUP", "false")]).await;
    let before = runs().await;
    ilse.store(json!({"content": "The glaze is celadon", "fades": true})).await;
    until("another run is made", async || runs().await > before).await;
    assert!(!shelf.exists());
}
