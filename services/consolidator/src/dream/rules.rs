//! The reflections that need no model. They name no relative dates, so one reads the same for as
//! long as it holds.

use std::{cmp::Reverse, time::Duration};

use itertools::Itertools as _;
use scrubjay_core::{
    Details, Kind, Memory, Moment, ProjectFilter, Result,
    graph::{Entity, EntityKey},
    limits,
};
use scrubjay_store::{Lens, Selection, Sieve, dreams::is_citable};

use super::{
    Dream, Place,
    reflection::{Reflection, one_line},
};

const MOST_READ: usize = 500;
const MOST_QUOTED: usize = 10;
const QUOTE_CHARS: usize = 160;
const RECENT_DAYS: u64 = 14;
/// A topic recurs when so many recent memories name it.
const RECURRENCES: usize = 3;
const MOST_RECURRING: usize = 3;
/// A person is associated with a topic when so many of its memories name them.
const ENCOUNTERS: usize = 2;

impl Dream<'_> {
    pub(super) async fn findings(&mut self, place: &Place) -> Result<Vec<Reflection>> {
        let (overdue, conflicts) = (self.overdue(place).await?, self.conflicts(place).await?);
        let recurring = self.recurring(place).await?;
        Ok(overdue.into_iter().chain(conflicts).chain(recurring).collect())
    }

    async fn overdue(&mut self, place: &Place) -> Result<Option<Reflection>> {
        let sieve = Sieve { only_overdue: true, ..Sieve::default() };
        let selection = Selection { sieve, ..self.current(Some(place), &[Kind::Commitment]) };
        let mut late = self.consider(&selection, MOST_READ).await?;
        late.sort_by_key(|memory| (memory.body.details.due_at, memory.id));
        let title = match late.len() {
            0 => return Ok(None),
            1 => "1 commitment is overdue".to_owned(),
            count => format!("{count} commitments are overdue"),
        };
        let synthesis = listing(&title, late.iter().map(|memory| self.debt(memory)));
        late.truncate(MOST_QUOTED);
        Ok(Some(Reflection {
            title,
            category: "risk".to_owned(),
            synthesis,
            suggestion: "Close what is done or dropped, and agree a new date for the rest."
                .to_owned(),
            ..Reflection::on(late)
        }))
    }

    fn debt(&self, commitment: &Memory) -> String {
        let details = &commitment.body.details;
        let called = |name: &str| match name {
            Details::OWNER if commitment.owner == self.caller.user => "you".to_owned(),
            Details::OWNER => commitment.owner.to_string(),
            name => name.to_owned(),
        };
        let creditor = match details.creditor.as_str() {
            "" => String::new(),
            name => format!(" to {}", called(name)),
        };
        let (debtor, due) =
            (called(details.debtor()), self.date(details.due_at.unwrap_or(self.now)));
        format!("{} (owed by {debtor}{creditor}, due {due})", quote(commitment))
    }

    /// A conflict belongs to the place of the memory that raised it.
    async fn conflicts(&mut self, place: &Place) -> Result<Option<Reflection>> {
        let (caller, project) = (self.caller.clone(), ProjectFilter::around(place.clone()));
        let lens = Lens { caller, project, moment: Moment::present(self.now) };
        let mut reader = self.read().await?;
        let links = reader.list_conflicts(&lens, None, MOST_READ).await?;
        let ids = links.iter().flat_map(|link| [link.from, link.to]).unique().collect_vec();
        let ends = reader.get_many(&lens.caller, &ids, self.now).await?;
        let pairs = links
            .iter()
            .unique_by(|link| (link.from.min(link.to), link.from.max(link.to)))
            .filter_map(|link| Some([ends.get(&link.to)?, ends.get(&link.from)?]))
            .filter(|pair| pair[1].body.project == *place && pair.iter().copied().all(is_citable))
            .collect_vec();
        self.considered.extend(pairs.iter().flatten().map(|memory| memory.id));
        let title = match pairs.len() {
            0 => return Ok(None),
            1 => "1 conflict is unsettled".to_owned(),
            count => format!("{count} conflicts are unsettled"),
        };
        let lines = pairs.iter().map(|pair| pair.map(quote).join(" against "));
        let sources = pairs.iter().take(MOST_QUOTED).flatten().unique_by(|memory| memory.id);
        Ok(Some(Reflection {
            synthesis: listing(&title, lines),
            title,
            category: "operational".to_owned(),
            suggestion: "Settle each one: keep the memory that holds, or both.".to_owned(),
            ..Reflection::on(sources.copied().cloned().collect())
        }))
    }

    async fn recurring(&mut self, place: &Place) -> Result<Vec<Reflection>> {
        let mut recent = Vec::new();
        for kind in [Kind::Decision, Kind::Commitment, Kind::Meeting, Kind::Insight, Kind::Fact] {
            let mut selection = self.current(Some(place), &[kind]);
            selection.filter.since = Some(self.now - Duration::from_hours(24 * RECENT_DAYS));
            recent.extend(self.consider(&selection, MOST_READ).await?);
        }
        recent.sort_by_key(|memory| Reverse((memory.body.occurred_at, memory.id)));
        let by_topic = recent.iter().flat_map(|memory| {
            let topics = memory.body.entities_of(Entity::TOPIC).unique_by(|topic| topic.key());
            topics.map(move |topic| (topic.key(), (topic.name.as_str(), memory)))
        });
        let recurring = by_topic
            .into_group_map()
            .into_iter()
            .filter(|(_, uses)| uses.len() >= RECURRENCES)
            .sorted_by_key(|(key, uses)| (Reverse(uses.len()), key.clone()))
            .take(MOST_RECURRING);
        Ok(recurring.map(|(_, uses)| self.recurrence(&uses)).collect())
    }

    /// `uses` has each memory that names one topic, with its spelling of it, newest first.
    fn recurrence(&self, uses: &[(&str, &Memory)]) -> Reflection {
        let (topic, count) = (uses[0].0, uses.len());
        let heading = format!("“{topic}” came up {count} times in {RECENT_DAYS} days");
        let line = |(_, memory): &(&str, &Memory)| {
            format!("{} ({})", quote(memory), self.date(memory.body.occurred_at))
        };
        let sources = uses.iter().take(limits::REFERENCES).map(|&(_, memory)| memory.clone());
        let about = Reflection::on(sources.collect());
        let is_regular = |person: &&String| {
            let key = EntityKey::of(person);
            let names = |it: &&Memory| it.body.people().any(|name| EntityKey::of(name) == key);
            about.sources.iter().filter(names).count() >= ENCOUNTERS
        };
        let regulars = about.people.iter().filter(is_regular);
        Reflection {
            title: format!("“{topic}” keeps coming up"),
            category: "synthesis".to_owned(),
            synthesis: listing(&heading, uses.iter().map(line)),
            suggestion: "Write down where it stands, and what would bring it to a close."
                .to_owned(),
            topics: vec![topic.to_owned()],
            associations: regulars.map(|person| [person.clone(), topic.to_owned()]).collect(),
            ..about
        }
    }
}

fn listing(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let left_out = lines.len().saturating_sub(MOST_QUOTED);
    let rest = (left_out > 0).then(|| format!("and {left_out} more"));
    format!("{heading}:\n- {}", lines.take(MOST_QUOTED).chain(rest).join("\n- "))
}

fn quote(memory: &Memory) -> String {
    format!("“{}”", one_line(memory.body.own_text(), QUOTE_CHARS))
}
