//! Single values, between this API's forms and the native ones.

use std::time::Duration;

use jiff::{fmt::temporal::DateTimeParser, tz::TimeZone};
use prost_types::Timestamp;
use scrubjay_core::{Error, Result, time};
use scrubjay_proto::convert;

/// Written as the native API writes it.
pub(super) fn iso(time: Option<Timestamp>) -> Option<String> {
    convert::read_time("a time", time).ok()?.map(|time| time.to_string())
}

/// A time in a form that can be compared.
pub(super) fn order(time: Option<Timestamp>) -> Option<(i64, i32)> {
    time.map(|time| (time.seconds, time.nanos))
}

/// A blank time is one that was not given.
pub(super) fn read_time(field: &str, text: &str) -> Result<Option<Timestamp>> {
    let time = (!text.trim().is_empty()).then(|| time::parse(text)).transpose();
    Ok(time.map_err(|error| error.at(field))?.map(convert::timestamp))
}

/// The time so many days ago.
pub(super) fn days_ago(field: &str, days: f64) -> Result<Timestamp> {
    const CENTURY: f64 = 36_500.0;
    if !(0.0..=CENTURY).contains(&days) {
        return Err(Error::invalid(format!("{field} must be from 0 to {CENTURY}")));
    }
    Ok(convert::timestamp(time::now() - Duration::from_secs_f64(days * 86_400.0)))
}

pub(super) fn read_limit(given: Option<usize>, default: usize, most: usize) -> Result<usize> {
    Some(given.unwrap_or(default))
        .filter(|limit| (1..=most).contains(limit))
        .ok_or_else(|| Error::invalid(format!("limit must be from 1 to {most}")))
}

/// The native API names a zone by its IANA name, or else by its offset.
pub(super) fn read_zone(name: &str) -> TimeZone {
    DateTimeParser::new().parse_time_zone(name).unwrap_or(TimeZone::UTC)
}

/// A flag in a query string, in any spelling that the other system's server takes.
pub(super) fn read_flag(field: &str, text: &str) -> Result<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Ok(true),
        "false" | "0" | "no" | "off" => Ok(false),
        _ => Err(Error::invalid(format!("{field} must be true or false"))),
    }
}
