//! Backing up a running server, and restoring it.

use std::{fs, os::unix::fs::PermissionsExt as _};

use serde_json::{Value, json};

use super::{Operator, sample, tables};
use crate::harness::{Deployment, Writers, items, one_user, path, sorted};

const KILN: &str = "The kiln fires at 1,240 °C — \"cone 6\"\non Fridays";

#[tokio::test]
async fn a_restore_brings_back_what_was_erased_and_embeds_nothing_again() {
    let (mut deployment, ilse) = one_user().await;
    let (operator, otto) = (Operator::of(&deployment), deployment.user("osprey", "otto"));
    let kiln = ilse.remember(KILN).await;
    otto.remember("The ferry leaves at noon").await;
    tokio::join!(ilse.settle(), otto.settle());
    let backup = operator.create().await;
    assert!(operator.verify(&backup, &["--deep", "--strict"]).await.ok().starts_with("OK: "));

    assert!(ilse.erase(&kiln).await.status < 300);
    ilse.remember("The glaze is celadon").await;
    ilse.settle().await;
    assert_eq!(operator.restore(&backup, &["--force"]).await.failed("a server is using"), 6);
    deployment.kill().await;
    assert_eq!(operator.restore(&backup, &[]).await.failed("--force"), 6);
    operator.restore(&backup, &["--force"]).await.ok();
    assert_eq!(operator.content().await, tables(&backup));

    deployment.restart().await;
    tokio::join!(ilse.settle(), otto.settle());
    assert_eq!(deployment.embedder.times_asked("cone 6"), 1);
    assert_eq!(ilse.reread(&kiln).await, kiln);
    assert_eq!(ilse.recall("kiln").await, [KILN]);
    assert_eq!(otto.recall("ferry").await, ["The ferry leaves at noon"]);

    deployment.kill().await;
    operator.run(&["rollback"]).await.ok();
    deployment.restart().await;
    ilse.settle().await;
    assert_eq!(ilse.recall("glaze kiln").await, ["The glaze is celadon"]);
}

#[tokio::test]
async fn a_backup_among_writes_is_of_one_instant() {
    let deployment = Deployment::start().await;
    let (operator, writers) = (Operator::of(&deployment), Writers::new(&deployment));
    let mut backup = None;
    writers.write_through(async { backup = Some(operator.create().await) }).await;
    let backup = backup.unwrap();
    operator.verify(&backup, &["--deep"]).await.ok();
    let tables = tables(&backup);
    assert!(tables["memories"].lines().count() >= 8);
    // A memory is committed with its work, and the work goes only once it has a vector.
    for line in tables["memories"].lines() {
        let id = serde_json::from_str::<Value>(line).unwrap()["id"].to_string();
        assert!(tables["vectors"].contains(&id) || tables["outbox"].contains(&id), "{id}");
    }
    assert_eq!(writers.failures(), 0);
}

#[tokio::test]
async fn a_backup_of_the_first_schema_is_migrated_and_served() {
    let deployment = Deployment::stopped().await;
    let operator = Operator::of(&deployment);
    assert_eq!(operator.restore(&sample(), &["--strict"]).await.failed("schema_version is 1"), 7);
    operator.restore(&sample(), &[]).await.ok();
    let deployment = deployment.started().await;
    let ilse = deployment.user("heron", "ilse");
    ilse.settle().await;
    assert_eq!(sorted(ilse.list().await), ["The glaze is celadon", "The kiln fires on Fridays"]);
    let kiln = &ilse.search(json!({"query": "kiln"})).await["hits"][0]["memory"];
    assert_eq!(kiln["content"], "The kiln fires on Fridays");
    let rows = operator.content().await;
    assert_eq!(
        items(&ilse.get(&format!("{}/versions", path(kiln))).await.ok()["versions"]).len(),
        2
    );
    assert!(rows["memories"].contains(r#""fading":"off""#));
}

#[tokio::test]
async fn a_new_folder_takes_a_restore_and_only_its_owner_can_read_any_of_it() {
    let (scratch, operator) = Operator::with_sample().await;
    let (backup, target) = (operator.create().await, scratch.path().join("second"));
    assert!(tables(&backup)["links"].contains(r#""relation":"relates_to""#));
    operator.restore(&backup, &["--target", target.to_str().unwrap()]).await.ok();
    assert_eq!(Operator::at(target.clone()).content().await, tables(&backup));

    let files = fs::read_dir(&backup).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain([target.join("scrubjay.db"), target, backup.clone()]) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[tokio::test]
async fn a_damaged_database_can_be_restored_over() {
    let (_scratch, operator) = Operator::with_sample().await;
    let backup = operator.create().await;
    fs::write(operator.data.join("scrubjay.db"), [b'x'; 8192]).unwrap();
    operator.restore(&backup, &[]).await.failed("--force");
    operator.restore(&backup, &["--force"]).await.ok();
    operator.run(&["rollback"]).await.failed("not a database");
    assert_eq!(operator.content().await, tables(&backup));
}
