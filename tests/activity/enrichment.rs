//! What the rules, or a model, draw from events.

use serde_json::json;

use super::*;
use crate::harness::{MockModel, one_user, teammates};

#[tokio::test]
async fn a_bare_yes_becomes_a_private_decision_about_what_was_open() {
    let (_deployment, ilse, bram) = teammates().await;
    let event = record(&ilse, under_quote("yes, go ahead")).await;
    record(&ilse, json!({"type": "window_focus", "text": "App: Mail | Title: We decided to move"}))
        .await;

    let [decision] = &drawn(&ilse, "decision").await[..] else { panic!("not one decision") };
    let details = &decision["details"];
    assert_eq!(
        [
            &details["verdict"],
            &details["counterparty"],
            &details["artifact"],
            &details["artifact_type"]
        ],
        ["APPROVED", "Odile Varga", "Quote 4471 for pallets", "email"]
    );
    assert_eq!(decision["source"]["events"], json!([event["id"]]));
    assert!(ilse.best("what did I say about the pallets quote").await.contains("Approved"));
    assert!(bram.list().await.is_empty());
}

#[tokio::test]
async fn a_promise_is_due_by_its_makers_clock_and_each_occasion_counts() {
    let (_deployment, ilse) = one_user().await;
    ilse.post(SETTINGS, json!({"time_zone": "Pacific/Auckland"})).await.ok();
    // It is the next day there already.
    for (window, time) in [
        ("Ana Ruiz", "18T20:00"),
        ("Ana Ruiz", "18T20:01"),
        ("Bo Lund", "18T20:02"),
        ("Ana Ruiz", "25T20:00"),
    ] {
        record(&ilse, json!({"app": "Slack", "window": window, "text": "I'll send the report tomorrow", "occurred_at": format!("2026-03-{time}:00Z")})).await;
        ilse.settle().await;
    }
    let promises = drawn(&ilse, "commitment").await;
    let terms = Vec::from_iter(
        promises.iter().map(|each| [&each["details"]["creditor"], &each["details"]["due_at"]]),
    );
    assert_eq!(
        terms,
        [
            ["Ana Ruiz", "2026-03-27T10:59:59Z"],
            ["Bo Lund", "2026-03-20T10:59:59Z"],
            ["Ana Ruiz", "2026-03-20T10:59:59Z"]
        ]
    );
}

#[tokio::test]
async fn a_call_lasts_until_the_next_window_and_survives_a_glance_elsewhere() {
    let (_deployment, ilse) = one_user().await;
    let call = ("zoom.us", "Roof review with Ana and Bo");
    for (time, (app, window)) in [
        ("10:00", call),
        ("10:20", ("Mail", "Lease")),
        ("10:22", call),
        ("10:45", ("Code", "main.rs")),
        ("15:00", call),
        ("21:00", ("Mail", "Lease")),
    ] {
        record(
            &ilse,
            json!({"app": app, "window": window, "occurred_at": format!("2026-03-18T{time}:00Z")}),
        )
        .await;
    }
    let meetings = drawn(&ilse, "meeting").await;
    let spans = Vec::from_iter(
        meetings.iter().map(|each| [&each["occurred_at"], &each["details"]["ends_at"]]),
    );
    assert_eq!(
        spans,
        [
            ["2026-03-18T15:00:00Z", "2026-03-18T15:00:00Z"],
            ["2026-03-18T10:00:00Z", "2026-03-18T10:45:00Z"]
        ]
    );
    assert_eq!(meetings[1]["version"], 1);
    assert_eq!(meetings[1]["details"]["attendees"], json!(["Ana", "Bo"]));
}

#[tokio::test]
async fn a_model_reads_what_rules_cannot_and_chooses_only_words() {
    let model = MockModel::start().await;
    let item = json!({"kind": "commitment", "title": "Pallets", "text": "Deliver the pallets", "debtor": "Odile\nVarga", "due": "2026-03-20", "topics": ["x".repeat(900)], "visibility": "shared"});
    model.says("va bene", &format!("```json\n{}\n```", json!({"items": [item]})));
    let deployment = model.deployment(&[]).await;
    let ilse = deployment.user("heron", "ilse");
    record(&ilse, under_quote("va bene, a venerdì")).await;

    let [promise] = &drawn(&ilse, "commitment").await[..] else { panic!("not one commitment") };
    assert_eq!(
        [&promise["details"]["debtor"], &promise["details"]["creditor"], &promise["visibility"]],
        ["Odile Varga", "user", "private"]
    );
}

#[tokio::test]
async fn the_rules_stand_in_for_a_model_that_rambles_or_refuses_and_an_outage_is_waited_out() {
    let model = MockModel::start().await;
    model.says("go ahead", "I would rather not say.");
    model.refuses("decided", 401, "0");
    model.refuses("d'accord", 503, "0");
    let deployment = model.deployment(&[]).await;
    let ilse = deployment.user("heron", "ilse");
    for text in ["go ahead", "We decided to rent a van", "d'accord"] {
        record(&ilse, under_quote(text)).await;
    }
    model.was_called(4).await;
    model.says(
        "d'accord",
        r#"{"items": [{"kind": "decision", "text": "Order the pallets", "verdict": "approved"}]}"#,
    );

    assert_eq!(drawn(&ilse, "decision").await.len(), 3);
}
