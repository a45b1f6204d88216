//! Reading times as people write them.

use std::sync::OnceLock;

use jiff::{SignedDuration, Timestamp, civil::Time, fmt::temporal::Pieces, tz::Offset};

use crate::{Error, Result, text::preview};

static AHEAD: OnceLock<SignedDuration> = OnceLock::new();

/// The present, at the precision that the store keeps.
pub fn now() -> Timestamp {
    to_micros(Timestamp::now() + AHEAD.get().copied().unwrap_or_default())
}

/// Sets this process's clock ahead, once, so that a test can live through a year.
pub fn run_ahead(by: SignedDuration) {
    AHEAD.get_or_init(|| by);
}

/// Parses RFC 3339. A missing zone means UTC, and a bare date means its first moment.
pub fn parse(text: &str) -> Result<Timestamp> {
    let read = || {
        let pieces = Pieces::parse(text.trim()).ok()?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or(Time::MIN));
        let offset = match pieces.to_numeric_offset() {
            Some(offset) => offset,
            // Reading `10:00[Europe/Oslo]` as UTC would be a silent misreading.
            None if pieces.time_zone_annotation().is_some() => return None,
            None => Offset::UTC,
        };
        offset.to_timestamp(civil).ok()
    };
    read().ok_or_else(|| invalid(format_args!("{:?}", preview(text, 60)))).and_then(checked)
}

/// Accepts the years that RFC 3339 and Protobuf can both write, and drops what the store would.
pub fn checked(time: Timestamp) -> Result<Timestamp> {
    const YEAR_ONE: i64 = -62_135_596_800;
    if time.as_second() < YEAR_ONE {
        return Err(invalid(time));
    }
    Ok(to_micros(time))
}

pub(crate) fn check_order(
    valid_from: Option<Timestamp>,
    valid_to: Option<Timestamp>,
) -> Result<()> {
    match valid_from.zip(valid_to) {
        Some((from, to)) if to < from => {
            Err(Error::invalid("valid_to is before valid_from").because("invalid_time"))
        }
        _ => Ok(()),
    }
}

pub fn invalid(value: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{value} is not a time: write it like 2026-05-01T16:00:00Z"))
        .because("invalid_time")
}

fn to_micros(time: Timestamp) -> Timestamp {
    Timestamp::from_microsecond(time.as_microsecond()).unwrap_or(time)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn every_spelling_of_an_instant_reads_the_same() {
        for text in [
            "2026-05-01T16:00:00Z",
            "2026-05-02T01:00+09:00",
            "2026-05-01 16:00:00.000000+00:00",
            " 2026-05-01t16:00:00z ",
            "2026-05-01T16:00",
        ] {
            assert_eq!(parse(text).unwrap().to_string(), "2026-05-01T16:00:00Z", "{text}");
        }
        assert_eq!(parse("2026-05-01").unwrap().to_string(), "2026-05-01T00:00:00Z");
    }

    #[test]
    fn what_is_not_one_instant_is_refused() {
        for text in ["", "soon", "01/02/2026", "2026-02-30", "0000-01-01", "2026-05-01T10:00[CET]"]
        {
            assert_eq!(parse(text).unwrap_err().reason, "invalid_time", "{text}");
        }
    }
}
