//! Bundles and events.

use std::mem::take;

use scrubjay_core::{Error, Result, activity::TYPE_CHARS, limits};
use scrubjay_proto::{
    json::as_text,
    reply,
    v1::{Event, RecordEventRequest},
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    Caps,
    desk::Desk,
    value::{iso, read_time},
};
use crate::profiles::unless_empty;

const HAS_SCREENSHOT: &str = "has_screenshot";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Bundle {
    timestamp: String,
    app: Option<String>,
    window_title: String,
    keystrokes_typed: String,
    mouse_actions: Vec<String>,
    trigger_reason: Option<String>,
    screenshot_base64: String,
    url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct RawEvent {
    event_type: String,
    timestamp: String,
    data: Map<String, Value>,
    text_content: Option<String>,
    screenshot_base64: String,
}

pub(super) async fn bundle(desk: Desk, bundle: Bundle, caps: Caps) -> Result<Value> {
    limits::check_text("keystrokes_typed", &bundle.keystrokes_typed, caps.text_chars)?;
    let data = [
        ("app", json!(bundle.app.as_deref().unwrap_or("Unknown"))),
        ("window", json!(bundle.window_title)),
        ("mouse_actions", json!(bundle.mouse_actions)),
        ("trigger_reason", json!(bundle.trigger_reason.as_deref().unwrap_or("window_switch"))),
        (HAS_SCREENSHOT, json!(!bundle.screenshot_base64.is_empty())),
    ];
    let data = data.into_iter().chain(bundle.url.map(|url| ("url", url.into())));
    let raw = RawEvent {
        event_type: "interaction_bundle".to_owned(),
        timestamp: bundle.timestamp,
        data: data.map(|(key, value)| (key.to_owned(), value)).collect(),
        text_content: Some(bundle.keystrokes_typed),
        screenshot_base64: bundle.screenshot_base64,
    };
    event(desk, raw, caps).await
}

pub(super) async fn event(desk: Desk, raw: RawEvent, caps: Caps) -> Result<Value> {
    let RawEvent { event_type, timestamp, data, text_content, screenshot_base64 } = raw;
    if event_type.trim().is_empty() {
        return Err(Error::invalid("event_type is required"));
    }
    let has_text = text_content.is_some();
    let text = text_content.unwrap_or_default();
    limits::check_text("event_type", &event_type, TYPE_CHARS)?;
    limits::check_text("text_content", &text, caps.text_chars)?;
    limits::check_text("screenshot_base64", &screenshot_base64, caps.screenshot_chars)?;

    let has_screenshot = data.get(HAS_SCREENSHOT).is_some_and(|it| it == true || it == "true");
    let mut request = RecordEventRequest {
        r#type: event_type,
        project: desk.project.clone(),
        occurred_at: read_time("timestamp", &timestamp)?,
        text,
        screenshot_base64: if has_screenshot { screenshot_base64 } else { String::new() },
        data: data.iter().map(|(key, value)| (key.clone(), as_text(value))).collect(),
        ..RecordEventRequest::default()
    };
    // The deny rules read these in fields of their own.
    let lifted = lifted_keys(&data);
    [request.app, request.window, request.url] =
        lifted.map(|key| request.data.remove(key).unwrap_or_default());

    let Some(mut stored) = reply(desk.clients().activity().record_event(request).await)?.event
    else {
        return Ok(json!({"status": "ignored", "reason": "sensitive_private_context"}));
    };
    Ok(json!({
        "data": stored_data(&mut stored, &data),
        "id": stored.id,
        "project_id": desk.project_id,
        "event_type": stored.r#type,
        "timestamp": iso(stored.occurred_at),
        "text_content": has_text.then_some(&stored.text),
        "screenshot_hash": unless_empty(&stored.screenshot_hash),
        "is_duplicate": !stored.duplicate_of.is_empty(),
        "duplicate_of": unless_empty(&stored.duplicate_of),
    }))
}

/// The keys that hold the application, its window's title and its address.
fn lifted_keys(data: &Map<String, Value>) -> [&'static str; 3] {
    ["app", if data.contains_key("window") { "window" } else { "window_title" }, "url"]
}

/// The values as they were stored, which is after redaction, in the types that they were `sent` in.
fn stored_data(stored: &mut Event, sent: &Map<String, Value>) -> Map<String, Value> {
    let fields = [&mut stored.app, &mut stored.window, &mut stored.url].map(take);
    let lifted = lifted_keys(sent).map(str::to_owned).into_iter().zip(fields);
    let typed = |(key, text): (String, String)| {
        let is_encoded = sent.get(&key).is_some_and(|value| !value.is_string());
        let decoded = is_encoded.then(|| serde_json::from_str(&text).ok()).flatten();
        (key, decoded.unwrap_or(Value::String(text)))
    };
    let lifted = lifted.filter(|(key, _)| sent.contains_key(key));
    lifted.chain(take(&mut stored.data)).map(typed).collect()
}
