//! The day, week or month that a text names. Days are UTC's.

use std::ops::Range;

use jiff::{SignedDuration, Span, Timestamp, ToSpan as _, civil::Date, tz::Offset};
use scrubjay_core::text::{Word, words, year};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// One of these goes before a month that comes with no day and no year.
const PREPOSITIONS: [&str; 9] =
    ["in", "during", "of", "since", "last", "this", "early", "mid", "late"];

const JUST_AFTER: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Period {
    /// From the first day up to the second.
    Days(Date, Date),
    /// A month, or one day of it, in any year.
    Yearly { month: i8, day: Option<i8> },
}

/// A period, and where the text names it.
#[derive(Debug, PartialEq, Eq)]
pub struct Mention {
    pub period: Period,
    pub span: Range<usize>,
}

impl Period {
    /// Its bounds. With no year given, it is the last one to begin before, or just after, `near`.
    pub fn bounds(self, near: Timestamp) -> Option<Range<Timestamp>> {
        let midnight = |day: Date| Offset::UTC.to_timestamp(day.into()).ok();
        match self {
            Self::Days(first, end) => Some(midnight(first)?..midnight(end)?),
            Self::Yearly { month, day } => {
                let year = Offset::UTC.to_datetime(near).year();
                let mut yearly = (year - 1..=year + 1)
                    .filter_map(|year| Self::dated(year, month, day)?.bounds(near));
                yearly.rfind(|bounds| bounds.start.duration_since(near) < JUST_AFTER)
            }
        }
    }

    fn dated(year: i16, month: i8, day: Option<i8>) -> Option<Self> {
        let length = if day.is_some() { 1.day() } else { 1.month() };
        Self::lasting(Date::new(year, month, day.unwrap_or(1)).ok()?, length)
    }

    fn lasting(first: Date, length: Span) -> Option<Self> {
        Some(Self::Days(first, first.checked_add(length).ok()?))
    }
}

pub fn is_weekday(word: &str) -> bool {
    WEEKDAYS.contains(&word)
}

/// How many days after Monday the named day comes.
pub(crate) fn weekday(word: &str) -> Option<i64> {
    WEEKDAYS.into_iter().zip(0..).find(|&(name, _)| name == word).map(|(_, offset)| offset)
}

pub fn is_month(word: &str) -> bool {
    MONTHS.contains(&word)
}

/// The first period in the text.
pub fn find(text: &str, now: Timestamp) -> Option<Mention> {
    let words = Vec::from_iter(words(text));
    let folded = Vec::from_iter(words.iter().map(Word::folded));
    let folded = Vec::from_iter(folded.iter().map(|word| word.trim_end_matches("'s")));
    let today = Offset::UTC.to_datetime(now).date();
    (0..words.len()).find_map(|at| {
        let (period, used) = iso(text, &words, at)
            .or_else(|| by_month_name(&folded, at))
            .or_else(|| relative(&folded, at, today))?;
        Some(Mention { period, span: words[used.start].start..words[used.end - 1].span().end })
    })
}

/// A period, and the words that name it.
type Found = Option<(Period, Range<usize>)>;

/// `2026-03-04` or `2026-03`, unless it is the end of a longer code such as `INV-2026-03`.
fn iso(text: &str, words: &[Word<'_>], at: usize) -> Found {
    let is_joined = |word: &Word<'_>| text[..word.start].ends_with('-');
    let two_digits = |at: usize| {
        let word = words.get(at).filter(|word| is_joined(word))?;
        // A time of day may follow, as in `04T10:00`.
        word.text.split('T').next().filter(|digits| digits.len() == 2)?.parse().ok()
    };
    let year = year(words[at].text).filter(|_| !is_joined(&words[at]))?;
    let day = two_digits(at + 2);
    Some((Period::dated(year, two_digits(at + 1)?, day)?, at..at + 2 + usize::from(day.is_some())))
}

/// `4 March 2026`, `the 4th of March`, `March 4, 2026`, `March 2026` or `in March`.
fn by_month_name(words: &[&str], at: usize) -> Found {
    let names = |name: &&str| words[at] == *name || words[at] == &name[..3];
    let month = i8::try_from(MONTHS.iter().position(names)? + 1).ok()?;
    let word = |index: Option<usize>| words.get(index?).copied();
    let before = at.checked_sub(if word(at.checked_sub(1)) == Some("of") { 2 } else { 1 });
    let (day, mut used) = match (word(before).and_then(day), word(Some(at + 1)).and_then(day)) {
        (Some(day), _) => (Some(day), before?..at + 1),
        (None, Some(day)) => (Some(day), at..at + 2),
        (None, None) => (None, at..at + 1),
    };
    let Some(year) = word(Some(used.end)).and_then(year) else {
        let previous = word(at.checked_sub(1)).unwrap_or_default();
        let is_month = match words[at] {
            // "Step 3 may fail" and "this may fail" name no month.
            "may" => {
                PREPOSITIONS[..4].contains(&previous)
                    || (day.is_some() && previous.parse::<u8>().is_err())
            }
            _ => day.is_some() || PREPOSITIONS.contains(&previous),
        };
        return is_month.then_some((Period::Yearly { month, day }, used));
    };
    used.end += 1;
    Some((Period::dated(year, month, day)?, used))
}

/// `yesterday`, `last week`, `last Friday` or `3 days ago`.
fn relative(words: &[&str], at: usize, today: Date) -> Found {
    let (back, unit, length) = match words[at..] {
        ["today", ..] => (0, "day", 1),
        ["yesterday", ..] => (1, "day", 1),
        ["day", "before", "yesterday", ..] => (2, "day", 3),
        ["last", "night", ..] => (1, "day", 2),
        ["last", day, ..] if is_weekday(day) => {
            let since = i64::from(today.weekday().to_monday_zero_offset()) - weekday(day)?;
            ((since - 1).rem_euclid(7) + 1, "day", 2)
        }
        ["this", unit, ..] => (0, unit, 2),
        ["last", unit, ..] if unit != "day" => (1, unit, 2),
        [count, unit, "ago", ..] => (number(count)?, unit.trim_end_matches('s'), 3),
        _ => return None,
    };
    let monday =
        today.checked_sub(i64::from(today.weekday().to_monday_zero_offset()).days()).ok()?;
    let (current, unit) = match unit {
        "day" => (today, 1.day()),
        "week" => (monday, 1.week()),
        "month" => (today.first_of_month(), 1.month()),
        "year" => (today.first_of_year(), 1.year()),
        _ => return None,
    };
    let first = current.checked_sub(unit.checked_mul(back).ok()?).ok()?;
    Some((Period::lasting(first, unit)?, at..at + length))
}

pub(crate) fn number(word: &str) -> Option<i64> {
    let names = "one two three four five six seven eight nine ten eleven twelve".split(' ');
    let named = names.zip(1..).chain([("a", 1)]).find(|&(name, _)| name == word);
    named.map(|(_, number)| number).or_else(|| word.parse().ok())
}

fn day(word: &str) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"].into_iter().find_map(|end| word.strip_suffix(end));
    digits.unwrap_or(word).parse().ok().filter(|day| (1..=31).contains(day))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(query: &str, expected: &str) {
        let now = "2026-03-18T10:00:00Z".parse().unwrap();
        let found = find(query, now).map(|Mention { period, span }| {
            let Range { start, end } = period.bounds(now).unwrap();
            format!("{}: {} to {}", &query[span], start.strftime("%F"), end.strftime("%F"))
        });
        assert_eq!(found.unwrap_or_default(), expected);
    }

    #[test]
    fn every_spelling_of_a_date_is_read() {
        check("on 4 March, 2025?", "4 March, 2025: 2025-03-04 to 2025-03-05");
        check("on Mar 4th 2025", "Mar 4th 2025: 2025-03-04 to 2025-03-05");
        check("the 31st of december", "31st of december: 2025-12-31 to 2026-01-01");
        check("outage 2025-03-04", "2025-03-04: 2025-03-04 to 2025-03-05");
        check("costs for 2025-12", "2025-12: 2025-12-01 to 2026-01-01");
        check("May 2025 release", "May 2025: 2025-05-01 to 2025-06-01");
        check("what broke in May", "May: 2025-05-01 to 2025-06-01");
        check("due March 25", "March 25: 2026-03-25 to 2026-03-26");
        check("at 2025-03-04T10:00:00Z", "2025-03-04T10: 2025-03-04 to 2025-03-05");
    }

    #[test]
    fn relative_dates_count_from_now() {
        check("what shipped yesterday", "yesterday: 2026-03-17 to 2026-03-18");
        check("last week's outage", "last week's: 2026-03-09 to 2026-03-16");
        check("last Wednesday", "last Wednesday: 2026-03-11 to 2026-03-12");
        check("last Tuesday", "last Tuesday: 2026-03-17 to 2026-03-18");
        check("two months ago", "two months ago: 2026-01-01 to 2026-02-01");
    }

    #[test]
    fn look_alikes_are_not_dates() {
        for query in ["May I deploy", "ask April", "INV-2025-03", "30 February 2025", "2025-0311"] {
            check(query, "");
        }
        for query in ["why this may fail", "step 3 may time out", "99999999999999 days ago"] {
            check(query, "");
        }
    }
}
