//! Leaving a provider alone for as long as it asks.

use std::time::{Duration, Instant};

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use scrubjay_core::{Error, Result};

/// A mistaken header must not stop work for days.
const LONGEST: Duration = Duration::from_hours(1);

/// The end of the wait that a provider last asked for.
#[derive(Default)]
pub struct Pause(Mutex<Option<Instant>>);

impl Pause {
    /// Fails with the rest of the wait, if there is any. `role` is what the error calls the provider.
    pub fn check(&self, role: &str) -> Result<()> {
        let Some(rest) = self.0.lock().and_then(|end| end.checked_duration_since(Instant::now()))
        else {
            return Ok(());
        };
        let error = Error::unavailable(format!("the {role} is busy, and asked for a pause"));
        Err(Error { retry_after: Some(rest), ..error })
    }

    /// Starts the wait that a failed call's reply asks for, and returns its length.
    pub fn begin(&self, headers: &HeaderMap, body: &str) -> Option<Duration> {
        let wait = requested(headers, body)?;
        let mut end = self.0.lock();
        *end = end.max(Some(Instant::now() + wait));
        Some(wait)
    }
}

fn requested(headers: &HeaderMap, body: &str) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let parse = |text: &str| text.parse().ok().filter(|number: &f64| *number >= 0.0);
    let number = |name| parse(header(name)?);
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    };
    // Gemini sends no header, but `"retryDelay": "7.5s"` among the error's details.
    let in_body = || {
        let (_, rest) = body.split_once(r#""retryDelay""#)?;
        parse(rest.split('"').nth(1)?.strip_suffix('s')?)
    };
    let seconds = number("retry-after-ms")
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| number("retry-after"))
        .or_else(until_date)
        .or_else(in_body)?;
    Some(Duration::from_secs_f64(seconds.clamp(0.0, LONGEST.as_secs_f64())))
}
