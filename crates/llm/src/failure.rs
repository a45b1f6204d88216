//! Sorting failures into those that waiting cures, those that may recur and those that will.

use std::time::Duration;

use reqwest::StatusCode;
use scrubjay_core::{
    Error,
    language_model::{FAILED, REFUSED, TIMED_OUT},
};
use scrubjay_provider::{advice, describe, is_quota_spent};

use crate::ROLE;

/// `pause` starts the wait that the reply asked for, and gives its length.
pub(crate) fn answered(
    status: StatusCode,
    body: &str,
    pause: impl FnOnce() -> Option<Duration>,
) -> Error {
    let answer = format!("the {ROLE} answered {}", status.as_u16());
    let refused = |advice| Error::invalid(format!("{answer}: {advice}")).because(REFUSED);
    match status.as_u16() {
        _ if is_quota_spent(status, body) => refused("check the key's quota and credit"),
        429 | 502 | 503 | 529 => Error { retry_after: pause(), ..Error::unavailable(answer) },
        408 => Error::invalid(answer).because(TIMED_OUT),
        // Bedrock answers 424 when the model itself fails.
        424 | 500.. => Error::invalid(answer).because(FAILED),
        _ => refused(advice(status)),
    }
}

pub(crate) fn unanswered(error: reqwest::Error) -> Error {
    // A proxy in front of a server that is still starting takes the connection, and then drops it.
    if error.is_connect() || (error.is_request() && !error.is_timeout()) {
        Error::unavailable(format!("the {ROLE} cannot be reached: {}", describe(error)))
    } else if error.is_timeout() {
        Error::invalid(format!("the {ROLE} did not answer in time")).because(TIMED_OUT)
    } else {
        Error::invalid(format!("the {ROLE} broke off: {}", describe(error))).because(FAILED)
    }
}

pub(crate) fn declined() -> Error {
    let message = format!("the {ROLE} declined the text: check the provider's content filters");
    Error::invalid(message).because(REFUSED)
}

pub(crate) fn unreadable() -> Error {
    Error::invalid(format!("the {ROLE} gave a reply with no text in it")).because(FAILED)
}
