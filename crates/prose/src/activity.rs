//! Reading what was typed at a desk, together with the window that it was typed in.
//!
//! Times here are those on the typist's clock.

mod commitment;
mod deadline;
mod decision;
mod line;
mod setting;
#[cfg(test)]
mod tests;

use jiff::{civil::DateTime, tz::Offset};
use scrubjay_core::Kind;

use self::line::Line;
pub use self::{
    deadline::end_of_day,
    setting::{Medium, Setting},
};
use crate::event_at;

const MET: &[&str] = &[
    "met with",
    "had a call with",
    "had a meeting with",
    "had a chat with",
    "had a sync with",
    "had a 1:1 with",
    "had lunch with",
    "spoke with",
    "spoke to",
    "talked with",
    "talked to",
    "caught up with",
];
/// They head the notes of a meeting.
const MEETING_HEADINGS: &[&str] =
    &["meeting with", "call with", "sync with", "1:1 with", "notes from"];
const LEARNT: &[&str] = &[
    "turns out",
    "turned out that",
    "i learned that",
    "i learnt that",
    "i found out",
    "root cause is",
    "root cause was",
];
const LESSON_HEADINGS: &[&str] =
    &["til", "note to self", "takeaway", "key takeaway", "lesson learned", "root cause"];

/// A decision, commitment, meeting or insight.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Deed {
    pub kind: Kind,
    pub title: String,
    pub text: String,
    pub ruling: Option<Ruling>,
    pub rationale: String,
    /// Nothing when it is the typist.
    pub debtor: Option<String>,
    /// Whom a decision was told to or a promise made to, or who was at a meeting.
    pub people: Vec<String>,
    pub topics: Vec<String>,
    /// When a commitment is due, or when a meeting was if that is not now.
    pub time: Option<DateTime>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Ruling {
    Approved,
    Rejected,
    Pending,
}

/// What the text says outright. Questions, guesses and code say nothing.
pub fn deeds(text: &str, setting: &Setting, now: DateTime) -> Vec<Deed> {
    let lines = Line::all(text);
    let addressed = lines.iter().find_map(Line::addressee);
    let audience =
        addressed.map_or_else(|| setting.people.clone(), |name| vec![setting.full_name(name)]);
    let mut deeds = Vec::<Deed>::new();
    for line in lines.iter().filter(|line| line.is_statement()) {
        let found = [
            decision::read(line, setting),
            commitment::read(line, setting, now),
            meeting(line, setting, now),
            insight(line, setting),
        ];
        for mut deed in found.into_iter().flatten() {
            if deed.people.is_empty() && deed.debtor.is_none() && deed.kind != Kind::Insight {
                deed.people.clone_from(&audience);
            }
            deed.topics = line.topic().into_iter().chain(setting.topic.clone()).collect();
            // "Approved. Go ahead." is one decision.
            let is_repeat = |earlier: &Deed| {
                *earlier == deed || (deed.ruling.is_some() && earlier.title == deed.title)
            };
            if !deeds.iter().any(is_repeat) {
                deeds.push(deed);
            }
        }
    }
    deeds
}

fn meeting(line: &Line<'_>, setting: &Setting, now: DateTime) -> Option<Deed> {
    let is_ahead = || deadline::find(line, now).is_some_and(|due| due.date() > now.date());
    let heading = || line.opening(MEETING_HEADINGS).filter(|_| !is_ahead());
    let cue = line.asserted(MET).or_else(heading)?;
    let people =
        Vec::from_iter(line.names_at(cue.end).into_iter().map(|name| setting.full_name(name)));
    let earlier = || {
        let day = Offset::UTC
            .to_datetime(event_at(line.text, Offset::UTC.to_timestamp(now).ok()?)?)
            .date();
        Some(day.to_datetime(now.time())).filter(|time| *time < now)
    };
    (!people.is_empty()).then(|| Deed {
        kind: Kind::Meeting,
        title: format!("Meeting with {}", people.join(", ")),
        text: line.text.to_owned(),
        people,
        time: earlier(),
        ..Deed::default()
    })
}

fn insight(line: &Line<'_>, setting: &Setting) -> Option<Deed> {
    const FEWEST_WORDS: usize = 3;
    let heading = line
        .opening(LESSON_HEADINGS)
        .filter(|cue| line.pauses_after(cue) || line.text.starts_with("TIL"));
    let cue = heading.or_else(|| line.asserted(LEARNT))?;
    (line.tokens.len() >= cue.end + FEWEST_WORDS).then(|| Deed {
        kind: Kind::Insight,
        title: line.topic().or_else(|| setting.topic.clone()).unwrap_or_default(),
        text: line.text.to_owned(),
        ..Deed::default()
    })
}
