//! Lists of decisions, commitments, meetings and reflections, and a day's briefing.

use itertools::Itertools as _;
use jiff::tz::TimeZone;
use scrubjay_core::{Error, Result, limits, text::preview};
use scrubjay_proto::{
    reply,
    v1::{GetBriefingRequest, GetMemoryRequest, Kind, ListMemoriesRequest, UpdateMemoryRequest},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    desk::{Desk, MOST_READ},
    record::{Record, STATUSES, rows},
    value::{days_ago, read_limit, read_zone},
};

/// The arguments of every list. Each tool's parameters say which of them it takes.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filters {
    topic: String,
    query: String,
    person: String,
    attendee: String,
    debtor: String,
    creditor: String,
    status: Option<String>,
    category: String,
    days_back: Option<f64>,
    limit: Option<usize>,
}

impl Filters {
    fn native(&self, desk: &Desk, kind: Kind) -> Result<ListMemoriesRequest> {
        Ok(ListMemoriesRequest {
            about: either(("topic", &self.topic), ("query", &self.query))?,
            person: either(("attendee", &self.attendee), ("person", &self.person))?,
            debtor: self.debtor.clone(),
            creditor: self.creditor.clone(),
            since: self.days_back.map(|days| days_ago("days_back", days)).transpose()?,
            ..desk.all(&[kind])
        })
    }

    fn limit(&self, default: usize) -> Result<usize> {
        read_limit(self.limit, default, MOST_READ)
    }
}

pub(super) async fn decisions(desk: Desk, filters: Filters) -> Result<Value> {
    let found = desk.newest(filters.native(&desk, Kind::Decision)?, filters.limit(10)?).await?;
    Ok(rows(&desk, &TimeZone::UTC, found).into())
}

pub(super) async fn meetings(desk: Desk, filters: Filters) -> Result<Value> {
    let found = desk.newest(filters.native(&desk, Kind::Meeting)?, filters.limit(5)?).await?;
    Ok(rows(&desk, &TimeZone::UTC, found).into())
}

pub(super) async fn commitments(desk: Desk, filters: Filters) -> Result<Value> {
    let statuses = match filters.status.as_deref().unwrap_or("open") {
        all if all.trim().eq_ignore_ascii_case("all") => Vec::new(),
        name => vec![read_status(name)?],
    };
    let request = ListMemoriesRequest { statuses, ..filters.native(&desk, Kind::Commitment)? };
    let found = desk.newest(request, filters.limit(10)?).await?;
    Ok(rows(&desk, &desk.zone().await?, found).into())
}

pub(super) async fn reflections(desk: Desk, filters: Filters) -> Result<Value> {
    let (category, limit) = (filters.category.trim(), filters.limit(10)?);
    let found = desk.newest(filters.native(&desk, Kind::Reflection)?, MOST_READ).await?;
    let records = found.into_iter().map(Record::from);
    let wanted = records
        .filter(|each| category.is_empty() || each.category().eq_ignore_ascii_case(category));
    Ok(wanted.take(limit).map(|each| each.fields(&desk, &TimeZone::UTC)).collect())
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Day {
    date: String,
    target_date: String,
}

pub(super) async fn briefing(desk: Desk, day: Day) -> Result<Value> {
    let request = GetBriefingRequest {
        project: desk.project.clone(),
        scope: desk.scope(),
        date: either(("date", &day.date), ("target_date", &day.target_date))?,
        limit: limits::PAGE_SIZE as i32,
        ..GetBriefingRequest::default()
    };
    let day = reply(desk.clients().search().get_briefing(request).await)?;
    let zone = read_zone(&day.time_zone);
    Ok(json!({
        "date": day.date,
        "project_id": desk.project_id,
        "summary_counts": {
            "decisions_count": day.decisions.len(),
            "commitments_count": day.commitments.len(),
            "meetings_count": day.meetings.len(),
            "research_insights_count": day.insights.len(),
        },
        "decisions": rows(&desk, &zone, day.decisions),
        "commitments": rows(&desk, &zone, day.commitments),
        "meetings": rows(&desk, &zone, day.meetings),
        "research_insights": rows(&desk, &zone, day.insights),
    }))
}

#[derive(Deserialize)]
pub(super) struct Standing {
    status: String,
}

/// Closes or reopens a commitment.
pub(super) async fn set_status(desk: Desk, id: String, standing: Standing) -> Result<Value> {
    let (status, zone) = (read_status(&standing.status)?, desk.zone().await?);
    let found = reply(desk.clients().search().get_memory(GetMemoryRequest { id }).await)?;
    if found.project != desk.project {
        return Err(Error::no_such_memory(found.id));
    }
    let edit = UpdateMemoryRequest { id: found.id, status, ..UpdateMemoryRequest::default() };
    let edited = reply(desk.clients().ingest().update_memory(edit).await)?;
    Ok(Record::from(edited).fields(&desk, &zone))
}

fn read_status(given: &str) -> Result<i32> {
    let found = STATUSES.iter().find(|(name, _)| name.eq_ignore_ascii_case(given.trim()));
    found.map(|&(_, status)| status.into()).ok_or_else(|| {
        let names = STATUSES.iter().map(|(name, _)| name).join(", ");
        Error::invalid(format!("status: {:?} is not one of {names}", preview(given, 60)))
    })
}

/// An argument that has a published name, and another in the other system's code.
fn either((name, value): (&str, &str), (alias, other): (&str, &str)) -> Result<String> {
    match (value, other) {
        (only, "") | ("", only) => Ok(only.to_owned()),
        _ if value == other => Ok(value.to_owned()),
        _ => Err(Error::invalid(format!("{name} and {alias} mean the same: give only one"))),
    }
}
