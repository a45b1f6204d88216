//! Bundles and events.

use base64::{Engine as _, prelude::BASE64_STANDARD};
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use scrubjay_core::time;
use serde_json::{Value, json};

use super::{assert_has, assert_refused, one_desk};
use crate::harness::{Reply, text};

/// Nine by eight. In row `n`, only pixel `n` is brighter than the one to its right.
const STAIRS: &[u8] = include_bytes!("stairs.png");
/// Darker from left to right.
const FADE: &[u8] = include_bytes!("fade.jpg");

#[tokio::test]
async fn a_bundle_has_defaults_and_ignores_what_it_does_not_know() {
    let (_office, ilse) = one_desk().await;
    let before = time::now();
    let event = ilse.bundle(json!({"keystrokes_typed": null, "mood": "sunny"})).await;
    let data = json!({
        "app": "Unknown", "window": "", "mouse_actions": [], "trigger_reason": "window_switch",
        "has_screenshot": false,
    });
    assert_has(
        &event,
        json!({
            "project_id": "default", "event_type": "interaction_bundle", "data": data,
            "text_content": "", "screenshot_hash": null, "is_duplicate": false, "duplicate_of": null,
        }),
    );
    assert!(text(&event["timestamp"]).parse::<Timestamp>().unwrap() >= before);
    assert_has(&ilse.stored_events().await[0], json!({"id": event["id"], "project": ""}));
}

#[tokio::test]
async fn an_address_loses_its_credentials_query_and_fragment() {
    let (_office, ilse) = one_desk().await;
    let event = ilse.bundle(json!({"url": "https://ilse:pw@wiki.example/roof?key=1#top"})).await;
    assert_eq!(event["data"]["url"], "https://wiki.example/roof");
}

#[tokio::test]
async fn an_events_data_keeps_its_types_and_a_time_with_no_zone_is_utc() {
    let (_office, ilse) = one_desk().await;
    let data = json!({
        "app": "Xcode", "line": 12, "text": "12", "saved": true, "none": null,
        "nested": {"list": [1.5, "two"]},
    });
    let event = json!({"event_type": "edit", "timestamp": "2026-05-01T16:00:00", "data": data});
    assert_has(
        &ilse.event(event).await,
        json!({"event_type": "edit", "timestamp": "2026-05-01T16:00:00Z", "data": data, "text_content": null}),
    );
    assert_eq!(ilse.stored_events().await[0]["app"], "Xcode");
}

#[tokio::test]
async fn what_is_denied_is_ignored_on_both_routes() {
    let (_office, ilse) = one_desk().await;
    let apps = "1Password, Bitwarden , Keychain Access,LastPass,KeePass,KeePassXC,Authy,\
        Authenticator,1Password 7";
    let titles = "Incognito,InPrivate,Private Browsing,Bank,Banca,Sanpaolo,UniCredit,Poste,PayPal,\
        Conto Corrente,Password,Two-Factor,2FA,OTP,Credential,Secret Note,Secure Note";
    let titled = titles.split(',').map(|word| ("Safari", format!("Home - {word}")));
    let ignored = json!({"status": "ignored", "reason": "sensitive_private_context"});
    for (app, window) in apps.split(',').map(|app| (app, String::new())).chain(titled) {
        let bundle = json!({"app": app, "window_title": window, "keystrokes_typed": "hush"});
        assert_eq!(ilse.bundle(bundle).await, ignored, "{app} {window}");
        let event = json!({"event_type": "window_focus", "data": {"app": app, "window": window}});
        assert_eq!(ilse.event(event).await, ignored, "{app} {window}");
    }
    let with_bad_image = json!({"app": "Authy", "screenshot_base64": "not an image"});
    assert_eq!(ilse.bundle(with_bad_image).await, ignored);
    assert!(ilse.stored_events().await.is_empty());

    let harmless = ilse.bundle(json!({"window_title": "Carbon footprint poster"})).await;
    assert_eq!(harmless["data"]["window"], "Carbon footprint poster");
}

#[tokio::test]
async fn secrets_are_redacted_in_typing_titles_and_data() {
    let (office, ilse) = one_desk().await;
    let filler = "a1B2".repeat(9);
    let call = "let password = read_password();";
    for (typed, stored) in [
        (
            "password: tulip99, card 4111 1111 1111 1111",
            "password: [REDACTED_PASSWORD], card [REDACTED_PAYMENT_CARD]",
        ),
        ("card 4111 1111 1111 1112", "card 4111 1111 1111 1112"),
        (&format!("sk-{filler}"), "[REDACTED_API_KEY]"),
        (&format!("AIza{filler}"), "[REDACTED_GEMINI_KEY]"),
        (&format!("ghp_{filler}"), "[REDACTED_GITHUB_TOKEN]"),
        (&format!("Bearer {filler}"), "Bearer [REDACTED_TOKEN]"),
        ("pay GB82WEST12345698765432", "pay [REDACTED_IBAN]"),
        ("pay GB82 WEST 1234 5698 7654 32", "pay [REDACTED_IBAN]"),
        ("a risk-assessment-of-the-new-roof", "a risk-assessment-of-the-new-roof"),
        (call, call),
    ] {
        assert_eq!(ilse.bundle(json!({"keystrokes_typed": typed})).await["text_content"], stored);
        let event = ilse.event(json!({"event_type": "note", "text_content": typed})).await;
        assert_eq!(event["text_content"], stored);
    }
    let (key, gone) = (format!("sk-{filler}"), "[REDACTED_API_KEY]");
    let bundle = ilse.bundle(json!({"window_title": key, "mouse_actions": [key]})).await;
    assert_has(&bundle["data"], json!({"window": gone, "mouse_actions": [gone]}));

    ilse.native.settle().await;
    let dump = office.deployment.dump().await;
    assert!(!dump.contains("tulip99") && !dump.contains(&filler.to_lowercase()));
}

#[tokio::test]
async fn a_screenshot_is_hashed_and_repeats_within_two_minutes_in_one_project() {
    let (_office, ilse) = one_desk().await;
    let start = time::now() - SignedDuration::from_hours(1);
    let shoot = async |project: &str, seconds, image: &[u8]| {
        let time = start + SignedDuration::from_secs(seconds);
        let image = BASE64_STANDARD.encode(image);
        ilse.bundle(json!({"project_id": project, "timestamp": time, "screenshot_base64": image}))
            .await
    };
    let first = shoot("default", 0, STAIRS).await;
    assert_has(&first, json!({"screenshot_hash": "0102040810204080", "is_duplicate": false}));
    assert_eq!(first["data"]["has_screenshot"], true);
    assert_eq!(shoot("roof", 1, STAIRS).await["is_duplicate"], false);
    let again = shoot("default", 120, STAIRS).await;
    assert_has(&again, json!({"is_duplicate": true, "duplicate_of": first["id"]}));
    assert_eq!(shoot("default", 241, STAIRS).await["is_duplicate"], false);
    let other = shoot("default", 242, FADE).await;
    assert_has(&other, json!({"screenshot_hash": "ffffffffffffffff", "is_duplicate": false}));
    assert_eq!(ilse.stored_events().await.len(), 5);
}

#[tokio::test]
async fn an_events_screenshot_counts_only_if_its_data_says_so() {
    let (_office, ilse) = one_desk().await;
    for (flag, counts) in
        [(json!(true), true), (json!("true"), true), (json!("false"), false), (Value::Null, false)]
    {
        let event = ilse.event(json!({
            "event_type": "window_focus", "data": {"has_screenshot": flag},
            "screenshot_base64": BASE64_STANDARD.encode(FADE),
        }));
        assert_eq!(event.await["screenshot_hash"].is_string(), counts, "{flag}");
    }
}

#[tokio::test]
async fn a_bad_body_is_422_with_its_cause_and_stores_nothing() {
    let (_office, ilse) = one_desk().await;
    let long = |chars| "é".repeat(chars);
    let cut_short = BASE64_STANDARD.encode(&STAIRS[..40]);
    for (route, body, cause) in [
        ("bundle", json!([]), "object"),
        ("bundle", json!({"timestamp": "soon"}), "timestamp"),
        ("bundle", json!({"mouse_actions": "click"}), "mouse_actions"),
        ("bundle", json!({"project_id": 7}), "project_id"),
        ("bundle", json!({"keystrokes_typed": long(16_001)}), "keystrokes_typed"),
        ("bundle", json!({"window_title": long(2_001)}), "window"),
        ("bundle", json!({"screenshot_base64": "not an image"}), "screenshot"),
        ("bundle", json!({"screenshot_base64": cut_short}), "screenshot"),
        ("bundle", json!({"screenshot_base64": "A".repeat(10_000_001)}), "10000000"),
        ("event", json!({}), "event_type"),
        ("event", json!({"event_type": long(65)}), "event_type"),
        ("event", json!({"event_type": "a", "text_content": long(16_001)}), "text_content"),
        ("event", json!({"event_type": "a", "project_id": long(129)}), "project_id"),
        ("event", json!({"event_type": "a", "data": []}), "data"),
        ("event", json!({"event_type": "a", "mood": "sunny"}), "mood"),
    ] {
        assert_refused(&ilse.post(&format!("/api/ingest/{route}"), body).await, 422, cause);
    }
    let broken = ilse.request(Method::POST, "/api/ingest/bundle").body("{");
    assert_refused(&Reply::to(broken).await, 422, "JSON");
    assert!(ilse.stored_events().await.is_empty());

    let fullest =
        json!({"event_type": long(64), "project_id": long(128), "text_content": long(16_000)});
    assert_has(&ilse.event(fullest.clone()).await, fullest);
}
