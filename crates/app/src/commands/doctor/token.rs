//! When a token runs out. Only the server can say whether it is genuine.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use jiff::{SignedDuration, Timestamp};
use scrubjay_core::time;
use serde_json::Value;

use super::Finding;

const NOTICE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// A finding on something that works for as long as its token does.
pub(super) fn until_expiry(check: &str, detail: &str, token: &str, advice: &str) -> Finding {
    let Some(expiry) = expiry(token) else { return Finding::ok(check, detail) };
    let left = expiry.duration_since(time::now());
    let detail = |verb| format!("{detail}; the token {verb} at {expiry}");
    if !left.is_positive() {
        Finding::failure(check, detail("expired"), advice)
    } else if left < NOTICE {
        Finding::warning(check, detail("expires"), advice)
    } else {
        Finding::ok(check, detail("expires"))
    }
}

/// In our tokens and in a JWT alike, the claims come just before the signature.
fn expiry(token: &str) -> Option<Timestamp> {
    let claims = BASE64.decode(token.rsplit('.').nth(1)?).ok()?;
    let seconds = serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()?;
    Timestamp::from_second(seconds as i64).ok()
}
