//! Hashes and duplicates, and who gets to see an image.

use std::io::Cursor;

use base64::{Engine as _, prelude::BASE64_STANDARD as BASE64};
use image::{GrayImage, ImageFormat, Luma};
use serde_json::json;

use super::*;
use crate::harness::{MockModel, one_user, text};

/// A PNG whose hash has this many bits set.
fn shot(bits: u32) -> String {
    let image =
        GrayImage::from_fn(9, 8, |x, y| Luma([200 - 20 * x.min(bits.saturating_sub(8 * y)) as u8]));
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    BASE64.encode(bytes.into_inner())
}

#[tokio::test]
async fn a_shot_within_6_bits_and_120_seconds_of_the_projects_last_is_a_duplicate() {
    let (_deployment, ilse) = one_user().await;
    let take = async |project: &str, time: &str, bits| {
        record(&ilse, json!({"project": project, "occurred_at": format!("2026-03-18T10:{time}Z"), "screenshot_base64": shot(bits)})).await
    };
    let first = take("", "00:00", 9).await;
    assert_eq!(first["screenshot_hash"], "ff01000000000000");
    assert_eq!(take("kiln", "00:01", 9).await["duplicate_of"], "");
    assert_eq!(take("", "02:00", 15).await["duplicate_of"], first["id"]);
    assert_eq!(take("", "02:01", 22).await["duplicate_of"], "");
    assert_eq!(take("", "04:02", 22).await["duplicate_of"], "");
}

#[tokio::test]
async fn no_screenshot_reaches_a_model_unless_the_operator_says_so() {
    let model = MockModel::start().await;
    let deployment = model.deployment(&[]).await;
    let ilse = deployment.user("heron", "ilse");
    record(&ilse, json!({"screenshot_base64": shot(9)})).await;
    record(&ilse, json!({"text": "Fine by me", "screenshot_base64": shot(40)})).await;
    ilse.settle().await;

    let [input] = &model.inputs()[..] else { panic!("{:?}", model.inputs()) };
    assert_eq!((&input["typed"], &input["image"]), (&json!("Fine by me"), &Value::Null));
}

#[tokio::test]
async fn a_shown_screenshot_is_read_once_and_never_stored() {
    let model = MockModel::start().await;
    model.says("Preview", r#"{"items": [{"kind": "insight", "title": "Glaze", "text": "Celadon needs a reducing flame"}]}"#);
    let deployment = model.deployment(&[("SCRUBJAY_LLM_SCREENSHOTS", "true")]).await;
    let ilse = deployment.user("heron", "ilse");
    for _ in 0..2 {
        record(&ilse, json!({"app": "Preview", "screenshot_base64": shot(9)})).await;
    }

    assert_eq!(drawn(&ilse, "insight").await.len(), 1);
    let [input] = &model.inputs()[..] else { panic!("{:?}", model.inputs()) };
    assert_eq!(text(&input["image"]), format!("data:image/png;base64,{}", shot(9)));
    assert!(!deployment.dump().await.contains(&shot(9).to_lowercase()));
}
