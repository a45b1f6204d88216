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

    /// Starts the wait that a reply's headers ask for, and returns its length.
    pub fn begin(&self, headers: &HeaderMap) -> Option<Duration> {
        let wait = requested(headers)?;
        let mut end = self.0.lock();
        *end = end.max(Some(Instant::now() + wait));
        Some(wait)
    }
}

fn requested(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let number = |name| header(name)?.parse().ok().filter(|number: &f64| *number >= 0.0);
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    };
    let seconds = number("retry-after-ms")
        .map(|milliseconds| milliseconds / 1000.0)
        .or_else(|| number("retry-after"))
        .or_else(until_date)?;
    Some(Duration::from_secs_f64(seconds.clamp(0.0, LONGEST.as_secs_f64())))
}
