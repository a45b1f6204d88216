//! The audit log.

use serde_json::{Value, json};

use super::team;
use crate::harness::{User, eventually, items, text};

async fn calls(user: &User, query: &str) -> Vec<String> {
    let page = user.get(&format!("/v1/audit?{query}")).await.ok();
    let line = |entry: &Value| format!("{} {}", text(&entry["user"]), text(&entry["call"]));
    items(&page["entries"]).iter().map(line).collect()
}

#[tokio::test]
async fn it_says_who_did_what_with_which_token_and_holds_no_text() {
    let (_deployment, ilse, bram, ada) = team().await;
    let memory = ilse.remember("The kiln is hot").await;
    ilse.edit(&memory, json!({"title": "Kiln"})).await.ok();
    bram.erase(&memory).await.refused(404, "no memory");
    ilse.recall("kiln").await;
    ilse.settle().await;
    ilse.erase(&memory).await.ok();
    ada.post("/v1/projects/apollo/members", json!({"user": "bram", "role": "reader"})).await.ok();

    let hers = ["ilse DeleteMemory", "ilse UpdateMemory", "ilse CreateMemory"];
    assert_eq!(calls(&ada, "").await, [&["ada SetMember"][..], &hers].concat());
    assert_eq!(calls(&ada, &format!("target=memory:{}", text(&memory["id"]))).await, hers);
    assert_eq!(calls(&ada, "call=UpdateMemory&user=ilse").await, hers[1..2]);
    assert_eq!((calls(&ilse, "").await.len(), calls(&bram, "").await.len()), (3, 0));

    let log = ada.get("/v1/audit").await;
    assert_eq!(
        log.ok()["entries"][0]["targets"],
        json!(["project:apollo", "user:bram", "role:reader"])
    );
    assert_eq!(log.ok()["entries"][1]["token_id"], ilse.get("/v1/me").await.ok()["token_id"]);
    assert!(!log.body.to_lowercase().contains("kiln"));
    assert_eq!(ada.cli(&["audit", "--all"]).await.ok().lines().count(), 4);
}

#[tokio::test]
async fn old_entries_go() {
    let (mut deployment, ilse, ..) = team().await;
    deployment.set("SCRUBJAY_AUDIT_DAYS", "3");
    let memory = ilse.remember("The kiln is hot").await;
    deployment.live_on_day(2).await;
    ilse.erase(&memory).await.ok();
    deployment.live_on_day(4).await;
    let pruned = async || (calls(&ilse, "").await == ["ilse DeleteMemory"]).then_some(());
    eventually("the older entry has gone", pruned).await;
}
