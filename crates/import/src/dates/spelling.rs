//! One date, as programs, spreadsheets and people write it. With no zone it is in UTC.

use std::sync::LazyLock;

use itertools::Itertools as _;
use jiff::{
    Timestamp,
    civil::{Date, Time},
    fmt::rfc2822,
    tz::Offset,
};
use regex::{Captures, Regex};
use scrubjay_core::time;

use super::DateOrder;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
/// What a spreadsheet calls 1 January 1970.
const SPREADSHEET_EPOCH: f64 = 25_569.0;

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x) t? (?<hour>[0-9]{1,2}) : (?<minute>[0-9]{2})
        (?: : (?<second>[0-9]{2}) (?: [.,] (?<fraction>[0-9]{1,9}) )? )?
        \s* (?: (?<half>[ap]) \.? m \.? )?
        \s* (?: z | utc | gmt )?
        \s* (?: (?<sign>[+-]) (?<zone_hours>[0-9]{1,2}) :? (?<zone_minutes>[0-9]{2})? )?",
    )
    .expect("the pattern is valid")
});

pub(super) fn read(text: &str, order: DateOrder) -> Option<Timestamp> {
    // An apostrophe makes a spreadsheet keep a date as text.
    let text = text.trim_start_matches('\'');
    let standard = time::parse(text).ok().or_else(|| Some(rfc2822::parse(text).ok()?.timestamp()));
    time::checked(standard.or_else(|| counted(text)).or_else(|| written(text, order))?).ok()
}

/// A spreadsheet's days, or seconds, milliseconds or microseconds since 1970.
fn counted(text: &str) -> Option<Timestamp> {
    let micros = match text.replace(',', ".").parse::<f64>().ok()? {
        days @ 10_000.0..100_000.0 => ((days - SPREADSHEET_EPOCH) * 86_400.0).round() * 1e6,
        seconds @ 1e8..1e11 => seconds * 1e6,
        millis @ 1e11..1e14 => millis * 1e3,
        micros @ 1e14..1e17 => micros,
        _ => return None,
    };
    Timestamp::from_microsecond(micros.round() as i64).ok()
}

fn written(text: &str, order: DateOrder) -> Option<Timestamp> {
    let text = text.to_lowercase();
    let (time, offset) = CLOCK.captures(&text).map_or(Some((Time::MIN, Offset::UTC)), clock)?;
    offset.to_timestamp(date(&CLOCK.replace(&text, " "), order)?.to_datetime(time)).ok()
}

fn clock(parts: Captures) -> Option<(Time, Offset)> {
    let part = |name| parts.name(name).map_or("", |part| part.as_str());
    let number = |name| part(name).parse::<i8>().unwrap_or(0);
    let hour = match (part("half"), number("hour")) {
        ("a", hour @ 1..=12) => hour % 12,
        ("p", hour @ 1..=12) => hour % 12 + 12,
        (_, hour) => hour,
    };
    let nanos = format!("{:0<9}", part("fraction")).parse().ok()?;
    let minutes = i32::from(number("zone_hours")) * 60 + i32::from(number("zone_minutes"));
    let offset = Offset::from_seconds(minutes * if part("sign") == "-" { -60 } else { 60 });
    Time::new(hour, number("minute"), number("second"), nanos).ok().zip(offset.ok())
}

fn date(text: &str, order: DateOrder) -> Option<Date> {
    let (mut named_month, mut numbers) = (None, Vec::new());
    for word in text.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        let among = |names: &str| {
            names.split(' ').position(|name| word.len() >= 3 && name.starts_with(word))
        };
        if word.starts_with(|letter: char| letter.is_ascii_digit()) {
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end));
            numbers.push(digits.unwrap_or(word));
        } else if let Some(index) = among(MONTHS) {
            named_month = Some((index + 1).to_string());
        } else if among(WEEKDAYS).is_none() && !["", "at", "of"].contains(&word) {
            // It may be a zone, and to skip that would misread the time.
            return None;
        }
    }
    let (year, month, day) = match named_month.as_deref() {
        Some(month) => match numbers.into_iter().collect_tuple()? {
            (year, day) if year.len() == 4 => (year, month, day),
            (day, year) => (year, month, day),
        },
        None => match (numbers.into_iter().collect_tuple()?, order) {
            ((year, month, day), _) if year.len() == 4 => (year, month, day),
            ((day, month, year), DateOrder::DayFirst) => (year, month, day),
            ((month, day, year), DateOrder::MonthFirst) => (year, month, day),
        },
    };
    let year = match (year.len(), year.parse::<i16>().ok()?) {
        (4, year) => year,
        (2, year @ ..69) => 2000 + year,
        (2, year) => 1900 + year,
        _ => return None,
    };
    Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
}
