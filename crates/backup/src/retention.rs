//! Which backups to keep.

use itertools::Itertools as _;
use jiff::{Timestamp, civil::Date, tz::Offset};

const NEWEST: usize = 7;
const WEEKS: usize = 4;
const MONTHS: usize = 6;

/// The newest seven; of the rest, the newest in each of four ISO weeks; and of those before these
/// weeks, the newest in each of six months. Only periods with a backup count, so a pause loses none.
pub(crate) fn kept(mut times: Vec<Timestamp>) -> Vec<Timestamp> {
    times.sort_by(|a, b| b.cmp(a));
    let (newest, rest) = times.split_at(times.len().min(NEWEST));
    let week = |time: &Timestamp| {
        let date = date(time).iso_week_date();
        (date.year(), date.week())
    };
    let weekly = rest.iter().copied().unique_by(week).take(WEEKS).collect_vec();
    let older = rest.iter().filter(|time| !weekly.iter().map(week).contains(&week(time)));
    let monthly = older.copied().unique_by(|time| date(time).first_of_month()).take(MONTHS);
    [newest, &weekly, &monthly.collect_vec()].concat()
}

fn date(time: &Timestamp) -> Date {
    Offset::UTC.to_datetime(*time).date()
}

#[cfg(test)]
mod tests {
    use jiff::{SignedDuration, Timestamp};

    use super::{date, kept};

    #[test]
    fn a_year_of_daily_pruning_leaves_seven_days_four_weeks_and_six_months() {
        let first: Timestamp = "2026-01-01T03:00:00Z".parse().unwrap();
        let mut times = Vec::new();
        for day in 0..365 {
            times.push(first + SignedDuration::from_hours(24 * day));
            times = kept(times);
        }
        let days =
            Vec::from_iter(times.iter().map(|time| date(time).strftime("%m-%d").to_string()));
        assert_eq!(days[..7], ["12-31", "12-30", "12-29", "12-28", "12-27", "12-26", "12-25"]);
        assert_eq!(days[7..11], ["12-24", "12-20", "12-13", "12-06"]);
        assert_eq!(days[11..], ["11-29", "10-25", "09-27", "08-30", "07-26", "06-28"]);
    }
}
