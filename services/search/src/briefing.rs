//! One day, in the user's time zone.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp, civil::Date, tz::TimeZone};
use scrubjay_core::{
    CommitmentStatus, Error, Filter, Kind, Memory, Principal, Result, State, activity, limits,
    text::preview, time,
};
use scrubjay_proto::{
    convert,
    v1::{Briefing, GetBriefingRequest},
};
use scrubjay_store::{Reader, Selection, Sieve};

use crate::Search;

const DEFAULT_LIMIT: usize = 200;
/// How many memories of one list are read and put in order.
const MOST_READ: usize = 5_000;

impl Search {
    pub(crate) async fn briefing(
        &self,
        caller: Principal,
        request: GetBriefingRequest,
    ) -> Result<Briefing> {
        let limit = limits::count_or("limit", request.limit, DEFAULT_LIMIT, limits::PAGE_SIZE)?;
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut desk = Desk::new(&mut reader, &caller, Filter::try_from(&request)?);
        let day = desk.day(&request.date, &request.time_zone).await?;
        let open = desk.open_commitments().await?;
        desk.briefing(&day, open, limit).await
    }
}

pub(crate) struct Day {
    date: Date,
    zone: TimeZone,
    first: Timestamp,
    last: Timestamp,
}

/// The current memories that one user's briefs are drawn from.
pub(crate) struct Desk<'session> {
    pub(crate) reader: &'session mut Reader,
    pub(crate) selection: Selection,
}

impl<'session> Desk<'session> {
    pub(crate) fn new(reader: &'session mut Reader, caller: &Principal, filter: Filter) -> Self {
        let all = Selection::all(caller, time::now());
        Self {
            reader,
            selection: Selection { filter, states: vec![State::Active], only_holding: true, ..all },
        }
    }

    pub(crate) fn of_kinds(&self, kinds: &[Kind]) -> Selection {
        let mut selection = self.selection.clone();
        selection.filter.kinds = kinds.to_vec();
        selection
    }

    /// An empty date is today, and an empty zone is the user's.
    pub(crate) async fn day(&mut self, date: &str, zone: &str) -> Result<Day> {
        let zone = match zone.trim() {
            "" => activity::time_zone(
                &self.reader.habits(&self.selection.caller.user).await?.time_zone,
            )?,
            name => activity::time_zone(name)?,
        };
        let read = || {
            let date = match date.trim() {
                "" => zone.to_datetime(self.selection.now).date(),
                text => text.parse()?,
            };
            // Where clocks change, a day is not 24 hours long and may not begin at midnight.
            let start = |date: Date| date.to_zoned_datetime(zone.clone())?.start_of_day();
            let last = start(date.tomorrow()?)?.timestamp() - SignedDuration::from_micros(1);
            Ok(Day { date, zone: zone.clone(), first: start(date)?.timestamp(), last })
        };
        read().map_err(|_: jiff::Error| {
            let date = preview(date, 60);
            Error::invalid(format!("{date:?} is not a date: write it like 2026-05-01"))
                .because("invalid_time")
        })
    }

    /// The overdue first, the longest overdue at their head, and then the newest.
    pub(crate) async fn open_commitments(&mut self) -> Result<Vec<Memory>> {
        let sieve = Sieve { statuses: CommitmentStatus::UNCLOSED.to_vec(), ..Sieve::default() };
        let mut open =
            self.newest(Selection { sieve, ..self.of_kinds(&[Kind::Commitment]) }).await?;
        let now = self.selection.now;
        open.sort_by_key(|memory| memory.body.details.due_at.unwrap_or(now).min(now));
        Ok(open)
    }

    pub(crate) async fn briefing(
        &mut self,
        day: &Day,
        mut commitments: Vec<Memory>,
        limit: usize,
    ) -> Result<Briefing> {
        let made = self.during(day, Kind::Commitment).await?;
        commitments.extend(made.into_iter().filter(|memory| !memory.body.is_open_commitment()));
        let lists = [
            self.during(day, Kind::Decision).await?,
            commitments,
            self.during(day, Kind::Meeting).await?,
            self.during(day, Kind::Insight).await?,
            self.during(day, Kind::Reflection).await?,
        ];
        let (truncated, now) = (lists.iter().any(|list| list.len() > limit), self.selection.now);
        let [decisions, commitments, meetings, insights, reflections] = lists.map(|list| {
            list.into_iter().take(limit).map(|memory| convert::opening(memory, now)).collect()
        });
        let (date, time_zone) = (day.date.to_string(), activity::zone_name(&day.zone));
        Ok(Briefing {
            date,
            time_zone,
            decisions,
            commitments,
            meetings,
            insights,
            reflections,
            truncated,
        })
    }

    async fn during(&mut self, day: &Day, kind: Kind) -> Result<Vec<Memory>> {
        let mut selection = self.of_kinds(&[kind]);
        (selection.filter.since, selection.filter.until) = (Some(day.first), Some(day.last));
        self.newest(selection).await
    }

    async fn newest(&mut self, selection: Selection) -> Result<Vec<Memory>> {
        let mut memories = self.reader.list(&selection, None, MOST_READ).await?;
        memories.sort_by_key(|memory| Reverse(memory.body.occurred_at));
        Ok(memories)
    }
}
