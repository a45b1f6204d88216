//! Each kept data folder and backup opens, and answers as it did.

use std::{fs, path::Path};

use scrubjay_core::Role;
use serde_json::Value;

use super::{kept, read};
use crate::harness::{Deployment, Outcome, Service, scrubjay};

async fn each_version_answers_after(lay_out: impl AsyncFn(&Path, &Path)) {
    let versions = Vec::from_iter(fs::read_dir(kept("data")).unwrap().map(Result::unwrap));
    assert!(!versions.is_empty());
    for version in versions {
        let deployment = Deployment::embedded().await;
        lay_out(&version.path(), &deployment[deployment.first(Service::Ingest)].data()).await;
        let deployment = deployment.started().await;
        let ilse = deployment.user_in_role("heron", "ilse", Role::Admin);
        ilse.settle().await;
        let answers = read(&format!("data/{}/answers.json", version.file_name().display()));
        for (path, then) in answers.as_object().unwrap() {
            let now = ilse.get(path).await.ok();
            assert!(holds(&now, then), "{path} gave {then}, and gives {now}");
        }
        assert_eq!(ilse.best("sell wheel").await, "Sell the wheel");
    }
}

/// A later version may say more.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, then)| holds(&now[name], then))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

fn copy(from: &Path, to: &Path) {
    if !from.is_dir() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        copy(&entry.path(), &to.join(entry.file_name()));
    }
}

#[tokio::test]
async fn every_kept_folder_opens() {
    each_version_answers_after(async |version, data| copy(&version.join("folder"), data)).await;
}

#[tokio::test]
async fn every_kept_backup_is_restored() {
    each_version_answers_after(async |version, data| {
        Outcome::of(scrubjay(data).args(["backup", "restore"]).arg(version.join("backup")), "")
            .await
            .ok();
    })
    .await;
}
