//! When a line says that something is due.

use jiff::{
    ToSpan as _,
    civil::{Date, DateTime, Time, time},
    tz::Offset,
};

use super::line::Line;
use crate::period::{self, Period, number, weekday};

const BY: &[&str] = &["by", "before", "until", "due", "no later than"];
/// Friday, counted from Monday.
const LAST_WORKING_DAY: i64 = 4;
/// The most words that a written date takes.
const DATE_WORDS: usize = 5;

/// What is due on a day is not overdue until that day is over.
pub fn end_of_day(day: Date) -> DateTime {
    day.at(23, 59, 59, 0)
}

pub(super) fn find(line: &Line<'_>, now: DateTime) -> Option<DateTime> {
    let places = 0..line.tokens.len();
    // In "review Monday's draft by Friday", the deadline is what follows "by".
    let after_by = places.clone().filter_map(|at| Some(line.phrase_at(at, BY)?.end));
    let day = after_by.chain(places.clone()).find_map(|at| day_at(line, at, now));
    let hour = places
        .clone()
        .find_map(|at| time_at(line, line.phrase_at(at, &["by", "before", "at"])?.end));
    match (day, hour) {
        (Some(day), Some(hour)) => Some(day.to_datetime(hour)),
        (Some(day), None) => Some(end_of_day(day)),
        (None, Some(hour)) if hour > now.time() => Some(now.date().to_datetime(hour)),
        (None, Some(hour)) => Some(now.date().tomorrow().ok()?.to_datetime(hour)),
        (None, None) => places.into_iter().find_map(|at| soon(line, at, now)),
    }
}

fn day_at(line: &Line<'_>, at: usize, now: DateTime) -> Option<Date> {
    let (token, today) = (line.tokens.get(at)?, now.date());
    let is_over = at > 0 && line.phrase_at(at - 1, &["last", "from", "since", "every"]).is_some();
    if token.is_possessive || is_over {
        return None;
    }
    let words = Vec::from_iter(
        line.tokens[at..]
            .iter()
            .take(DATE_WORDS)
            .map(|token| token.lower.as_str())
            .filter(|word| *word != "the"),
    );
    let into_week = i64::from(today.weekday().to_monday_zero_offset());
    let ahead = match words[..] {
        ["today" | "tonight" | "eod" | "cob", ..]
        | ["this", "morning" | "afternoon" | "evening", ..]
        | ["end", "of", "day", ..] => {
            // "EOD Friday" is Friday.
            let named =
                words[1..].iter().position(|word| weekday(word).is_some() || *word == "tomorrow");
            named.is_none().then_some(0)?
        }
        ["day", "after", "tomorrow", ..] => 2,
        ["tomorrow", ..] => 1,
        ["eow", ..] | ["this", "week", ..] | ["end", "of", "week", ..] => {
            (LAST_WORKING_DAY - into_week).max(0)
        }
        ["next", "week", ..] => 7 + LAST_WORKING_DAY - into_week,
        ["eom", ..] | ["this", "month", ..] | ["end", "of", "month", ..] => {
            return Some(today.last_of_month());
        }
        ["next", "month", ..] => {
            return Some(today.last_of_month().tomorrow().ok()?.last_of_month());
        }
        ["next", name, ..] => 7 + weekday(name)? - into_week,
        ["in" | "within", count, "day" | "days", ..] => number(count)?,
        ["in" | "within", count, "week" | "weeks", ..] => number(count)?.checked_mul(7)?,
        [name, ..] => match weekday(name) {
            Some(wanted) => (wanted - into_week).rem_euclid(7),
            None => return written(line.words(at..line.tokens.len().min(at + DATE_WORDS)), now),
        },
        [] => return None,
    };
    today.checked_add(1.day().checked_mul(ahead).ok()?).ok()
}

/// A date that is written out at the start of `text`. With no year, it is the next to come.
fn written(text: &str, now: DateTime) -> Option<Date> {
    let mention = period::find(text, Offset::UTC.to_timestamp(now).ok()?)?;
    let today = now.date();
    let day = match mention.period {
        Period::Days(_, end) => end.yesterday().ok()?,
        Period::Yearly { month, day } => (today.year()..=today.year() + 1)
            .filter_map(|year| Date::new(year, month, day.unwrap_or(1)).ok())
            .map(|date| if day.is_some() { date } else { date.last_of_month() })
            .find(|date| *date >= today)?,
    };
    (mention.span.start == 0 && day >= today).then_some(day)
}

/// `noon`, `15:30`, `3pm` or `3:30 pm`.
fn time_at(line: &Line<'_>, at: usize) -> Option<Time> {
    let word = line.tokens.get(at)?.lower.as_str();
    if word == "noon" || word == "midday" {
        return Some(time(12, 0, 0, 0));
    }
    let next = line.tokens.get(at + 1).map_or("", |next| next.lower.as_str());
    let half = ["am", "pm"].into_iter().find(|half| word.ends_with(half) || next == *half);
    let digits = word.trim_end_matches(half.unwrap_or("m"));
    let (hour, minute) = digits.split_once(':').or(half.map(|_| (digits, "0")))?;
    let hour: i8 = hour.parse().ok()?;
    let hour = half.map_or(hour, |half| hour % 12 + if half == "pm" { 12 } else { 0 });
    Time::new(hour, minute.parse().ok()?, 0, 0).ok()
}

/// `in two hours` or `within 30 minutes`.
fn soon(line: &Line<'_>, at: usize, now: DateTime) -> Option<DateTime> {
    let [count, unit] =
        line.tokens.get(line.phrase_at(at, &["in", "within"])?.end..)?.first_chunk()?;
    let count = if count.is("an") || count.is("the") { 1 } else { number(&count.lower)? };
    let unit = match unit.lower.trim_end_matches('s') {
        "hour" => 1.hour(),
        "minute" | "min" => 1.minute(),
        _ => return None,
    };
    now.checked_add(unit.checked_mul(count).ok()?).ok()
}
