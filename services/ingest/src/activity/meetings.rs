//! Meetings, which last from the first event in a call's window until the event after the last.

use std::time::Duration;

use itertools::Itertools as _;
use jiff::{Timestamp, tz::TimeZone};
use scrubjay_core::{Body, Filter, Kind, Memory, ProjectFilter, Result, activity::Event, limits};
use scrubjay_prose::activity::{Deed, Medium, Setting};
use scrubjay_store::{EventFilter, Selection};

use super::memories::{self, CLIENT};
use crate::changes::Changes;

/// After a longer silence, the machine was more likely asleep than in a call.
const LONGEST_SILENCE: Duration = Duration::from_hours(2);
/// One may look at another window for this long, and come back to the same meeting.
const LONGEST_ABSENCE: Duration = Duration::from_mins(15);
const LONGEST_MEETING: Duration = Duration::from_hours(12);
const MOST_COMPARED: usize = 100;

/// Counts a new event, and the time on either side of it, towards any call that was in front.
pub(super) async fn follow(changes: &mut Changes, event: &Event) -> Result<()> {
    let (at, all) = (event.occurred_at, EventFilter::all(&event.owner, changes.now));
    let before =
        EventFilter { since: at.checked_sub(LONGEST_SILENCE).ok(), until: Some(at), ..all.clone() };
    if let Some(previous) = changes.writer.events(&before, None, 1).await?.pop()
        && let Some(meeting) = call_in(&previous)
    {
        attend(changes, lasting(meeting, at)).await?;
    }
    if let Some(meeting) = call_in(event) {
        // Events that waited in a queue may come after later ones.
        let after =
            EventFilter { since: Some(at), until: at.checked_add(LONGEST_SILENCE).ok(), ..all };
        let next = changes.writer.earliest_event(&after).await?;
        attend(changes, lasting(meeting, next.map_or(at, |next| next.occurred_at))).await?;
    }
    Ok(())
}

/// Stores a meeting, or adds it to the one of which it is a part.
pub(super) async fn attend(changes: &mut Changes, part: Body) -> Result<()> {
    let filter = Filter {
        project: part.project.clone().map_or(ProjectFilter::Any, ProjectFilter::Exactly),
        kinds: vec![Kind::Meeting],
        since: part.occurred_at.checked_sub(LONGEST_MEETING).ok(),
        until: end(&part).checked_add(LONGEST_ABSENCE).ok(),
        ..Filter::default()
    };
    let selection = Selection { filter, ..Selection::own(&changes.caller, changes.now) };
    let is_same = |Memory { body, .. }: &Memory| {
        let absence = part.occurred_at.duration_since(end(body));
        (body.source.client == CLIENT && body.project == part.project && body.title == part.title)
            && (absence.is_negative() || absence.unsigned_abs() <= LONGEST_ABSENCE)
    };
    match changes.writer.list(&selection, None, MOST_COMPARED).await?.into_iter().find(is_same) {
        Some(whole) => {
            let body = joined(whole.body.clone(), part);
            let mut longer = whole.clone();
            (longer.body.details.ends_at, longer.body.source) =
                (body.details.ends_at, body.source.clone());
            // A call's every event makes it longer, which is worth no version and no indexing.
            match longer.body == body {
                true => changes.writer.update_memory(&longer).await,
                false => changes.revise(whole, body).await,
            }
        }
        None => memories::store(changes, [part]).await,
    }
}

pub(super) fn title(setting: &Setting) -> String {
    if setting.title.is_empty() { "Meeting".to_owned() } else { setting.title.clone() }
}

fn call_in(event: &Event) -> Option<Body> {
    let setting = Setting::read(&event.scene.app, &event.scene.window);
    (setting.medium == Medium::Meeting).then(|| {
        let (title, people, topics) =
            (title(&setting), setting.people.clone(), Vec::from_iter(setting.topic.clone()));
        let deed = Deed {
            kind: Kind::Meeting,
            text: title.clone(),
            title,
            people,
            topics,
            ..Deed::default()
        };
        memories::body(deed, event, &setting, &TimeZone::UTC)
    })
}

fn lasting(mut meeting: Body, until: Timestamp) -> Body {
    meeting.details.ends_at = Some(until);
    meeting
}

fn end(meeting: &Body) -> Timestamp {
    meeting.details.ends_at.unwrap_or(meeting.occurred_at)
}

/// Past a limit, the meeting stays as it is.
fn joined(whole: Body, part: Body) -> Body {
    let mut body = whole.clone();
    body.occurred_at = whole.occurred_at.min(part.occurred_at);
    body.details.ends_at = whole.details.ends_at.max(part.details.ends_at);
    body.details.attendees =
        whole.details.attendees.iter().chain(&part.details.attendees).unique().cloned().collect();
    body.source.events = whole
        .source
        .events
        .iter()
        .chain(&part.source.events)
        .unique()
        .take(limits::SOURCE_EVENTS)
        .copied()
        .collect();
    body.stated.absorb(&part.stated);
    if !whole.content.contains(&part.content) {
        body.content = format!("{}\n{}", whole.content, part.content);
    }
    if body.validate().is_ok() { body } else { whole }
}
