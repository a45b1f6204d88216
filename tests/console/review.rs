//! Verdicts on conflicts and duplicates, and taking them back.

use serde_json::{Value, json};

use crate::harness::{Reply, User, items, one_user, teammates};

/// With no verb it claims nothing, so that its variants are alike and never in conflict.
const TEXT: &str =
    "spare blue enamel jar on the long oak shelf by the north door of the old pottery";

async fn settle(user: &User, [older, newer]: [&Value; 2], keep: &str, merge: bool) -> Reply {
    let verdict =
        json!({"older_id": older["id"], "newer_id": newer["id"], "keep": keep, "merge": merge});
    user.post("/v1/conflicts/settle", verdict).await
}

async fn count(user: &User, list: &str) -> usize {
    items(&user.get(&format!("/v1/{list}")).await.ok()[list]).len()
}

#[tokio::test]
async fn a_verdict_that_is_taken_back_leaves_the_conflict_as_it_was() {
    let (_deployment, ilse) = one_user().await;
    let (older, newer) = (ilse.remember("Tea at four").await, ilse.remember("No breaks").await);
    let link = json!({"source_id": newer["id"], "target_id": older["id"], "relation": "contradicts", "strength": 0.7});
    ilse.post("/v1/links", link).await.ok();
    let before = ilse.get("/v1/conflicts").await.ok();
    for keep in ["newer", "older", "both"] {
        settle(&ilse, [&older, &newer], keep, false).await.ok();
        assert_eq!(count(&ilse, "conflicts").await, 0);
        settle(&ilse, [&older, &newer], "undecided", false).await.ok();
        assert_eq!(ilse.get("/v1/conflicts").await.ok(), before, "{keep}");
    }
}

#[tokio::test]
async fn duplicates_are_proposed_to_their_owner_until_they_are_merged_or_parted() {
    let (_deployment, ilse, bram) = teammates().await;
    let shared =
        |content: String, tag| json!({"content": content, "visibility": "shared", "tags": [tag]});
    let older = ilse.store(shared(format!("{TEXT} upstairs"), "a")).await;
    let newer = ilse.store(shared(format!("{TEXT} safely"), "b")).await;
    ilse.store(shared(format!("{TEXT} 12"), "c")).await;
    let private = ilse.remember(&format!("{TEXT} neatly")).await;
    ilse.settle().await;
    let listed = ilse.get("/v1/duplicates").await.ok()["duplicates"].take();
    assert_eq!(items(&listed).len(), 1, "{listed}");
    assert_eq!(
        [&listed[0]["older"]["id"], &listed[0]["newer"]["id"]],
        [&older["id"], &newer["id"]]
    );
    assert_eq!(count(&bram, "duplicates").await, 0);

    for (keep, merge, left) in [("both", false, 4), ("older", true, 3)] {
        settle(&ilse, [&older, &newer], keep, merge).await.ok();
        assert_eq!((count(&ilse, "duplicates").await, count(&ilse, "memories").await), (0, left));
        let undone = settle(&ilse, [&older, &newer], "undecided", false).await.ok();
        ilse.settle().await;
        assert_eq!(undone["older"]["tags"], if merge { json!(["a", "b"]) } else { json!(["a"]) });
        assert_eq!((count(&ilse, "duplicates").await, count(&ilse, "conflicts").await), (1, 0));
    }
    assert_eq!(
        settle(&ilse, [&older, &private], "newer", true).await.refused(409, ""),
        "not_mergeable"
    );
    settle(&ilse, [&older, &newer], "both", true).await.refused(400, "merge");
}
