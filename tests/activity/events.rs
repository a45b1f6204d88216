//! Recording, denying, listing and pruning.

use scrubjay_core::Role;
use serde_json::json;

use super::*;
use crate::harness::{Deployment, one_user, teammates, text};

async fn is_ignored(user: &User, event: Value) -> bool {
    user.post(EVENTS, event).await.ok()["ignored"] == true
}

#[tokio::test]
async fn deny_rules_match_whole_words_in_any_case_and_store_nothing() {
    let (deployment, ilse) = one_user().await;
    for (app, window) in [
        ("1Password 7", "Vault"),
        (" KeePassXC ", ""),
        ("Safari", "My BANK: overview"),
        ("Firefox", "News — Private Browsing"),
        ("Mail", "Your two factor code"),
        ("Notes", "Secure Note"),
        ("Chrome", "Conto  corrente"),
    ] {
        assert!(
            is_ignored(&ilse, json!({"app": app, "window": window, "text": "quillwort"})).await,
            "{app}: {window}"
        );
    }
    assert!(
        is_ignored(&ilse, json!({"url": "https://www.paypal.com/me", "text": "quillwort"})).await
    );
    assert!(is_ignored(&ilse, json!({"url": "paypal.com/me"})).await);
    for window in ["Carbon footprint", "Poster for the fair", "Embankment works"] {
        assert!(
            !is_ignored(&ilse, json!({"app": "Authoring Tool", "window": window})).await,
            "{window}"
        );
    }
    assert!(!deployment.dump().await.contains("quillwort"));
}

#[tokio::test]
async fn the_operator_and_each_user_can_set_deny_rules() {
    let settings =
        [("SCRUBJAY_DENY_TITLES", "payroll, 工资"), ("SCRUBJAY_NO_USUAL_DENY_RULES", "true")];
    let deployment = Deployment::start_with(&settings).await;
    let [ilse, bram] = ["ilse", "bram"].map(|name| deployment.user("heron", name));
    let shown = ilse.cli(&["activity", "settings", "--deny-app", "Signal"]).await.ok();
    assert!(shown.contains("Signal") && shown.contains("payroll"), "{shown}");

    assert!(is_ignored(&bram, json!({"window": "May payroll.xlsx"})).await);
    assert!(is_ignored(&bram, json!({"window": "五月工资表"})).await);
    assert!(!is_ignored(&bram, json!({"window": "River bank survey"})).await);
    assert!(is_ignored(&ilse, json!({"app": "signal"})).await);
    assert!(!is_ignored(&bram, json!({"app": "signal"})).await);
}

#[tokio::test]
async fn an_address_loses_its_credentials_query_and_fragment() {
    let (_deployment, ilse) = one_user().await;
    for (given, kept) in [
        ("https://ilse@wiki.example/a/@b?session=1#top", "https://wiki.example/a/@b"),
        ("wiki.example/go?to=https://other.example/x", "wiki.example/go"),
        ("file:///home/ilse/plan.pdf#page=2", "file:///home/ilse/plan.pdf"),
    ] {
        assert_eq!(record(&ilse, json!({"url": given})).await["url"], kept);
    }
}

#[tokio::test]
async fn events_are_their_owners_alone_and_come_in_pages() {
    let (deployment, ilse, bram) = teammates().await;
    for minute in [2, 0, 1] {
        let project = if minute == 1 { "kiln" } else { "" };
        record(&ilse, json!({"text": format!("firing {minute}"), "project": project, "occurred_at": format!("2026-03-18T10:0{minute}:00Z")})).await;
    }
    let first = ilse.get(&format!("{EVENTS}?page_size=2")).await.ok();
    let rest =
        events(&ilse, &format!("page_size=2&page_token={}", text(&first["next_page_token"]))).await;
    let texts = Vec::from_iter(
        items(&first["events"]).iter().chain(&rest).map(|event| text(&event["text"])),
    );
    assert_eq!(texts, ["firing 2", "firing 1", "firing 0"]);
    assert_eq!(events(&ilse, "project=kiln&text=fired").await.len(), 1);
    assert!(events(&ilse, "text=glaze").await.is_empty());

    for other in [
        bram,
        deployment.user_in_role("heron", "root", Role::Admin),
        deployment.user("egret", "ilse"),
    ] {
        assert!(events(&other, "").await.is_empty());
        assert_eq!(other.cli(&["activity", "prune"]).await.ok().trim(), "Events erased: 0");
    }
    assert_eq!(
        ilse.cli(&["activity", "prune", "--project", "kiln"]).await.ok().trim(),
        "Events erased: 1"
    );
    assert_eq!(ilse.cli(&["activity", "list"]).await.ok().lines().count(), 2);
}

#[tokio::test]
async fn a_retry_is_stored_once_and_bad_input_is_named() {
    let (deployment, ilse) = one_user().await;
    let event = json!({"text": "Fire the kiln", "request_id": "r1"});
    assert_eq!(record(&ilse, event.clone()).await, record(&ilse, event.clone()).await);

    ilse.post(EVENTS, json!({"text": "x".repeat(16_001)})).await.refused(400, "text");
    ilse.post(EVENTS, json!({"screenshot_base64": "bm90IGFuIGltYWdl"}))
        .await
        .refused(400, "neither a JPEG nor a PNG");
    ilse.post(EVENTS, json!({"request_id": format!("ghp_{}", "a1B2".repeat(9))}))
        .await
        .refused(400, "holds a secret");
    ilse.post(SETTINGS, json!({"time_zone": "Mars/Olympus"})).await.refused(400, "Mars/Olympus");
    deployment
        .user_in_role("heron", "ilse", Role::Reader)
        .post(EVENTS, event)
        .await
        .refused(403, "writer");
    assert_eq!(events(&ilse, "").await.len(), 1);
}

#[tokio::test]
async fn events_go_after_48_hours_and_what_was_drawn_from_them_stays() {
    let (mut deployment, ilse) = one_user().await;
    record(&ilse, under_quote("The quillwort is blooming. Yes, go ahead.")).await;
    ilse.settle().await;

    deployment.live_on_day(1).await;
    assert_eq!(events(&ilse, "").await.len(), 1);
    deployment.live_on_day(2).await;
    assert!(events(&ilse, "").await.is_empty());
    crate::harness::until("the event is deleted", async || {
        !deployment.dump().await.contains("quillwort")
    })
    .await;
    assert_eq!(drawn(&ilse, "decision").await.len(), 1);
}
