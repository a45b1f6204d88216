//! How one memory stands to those most like it.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::HashMap;
use scrubjay_core::{
    Kind, Memory, MemoryId,
    graph::{Statements, subjects::PLACES},
    lifecycle::{Fading, Settings},
};
use scrubjay_prose::{Claim, Verdict, differ_in_negation, judge, statements};
use scrubjay_proto::internal::{Change, LinkSimilar, Pair, change::Action};

/// Close enough for a doubt that the words raise, and for none that rests on closeness.
const AS_IF_FAR: f64 = 0.34;
/// A memory that seems to contradict more than this is one of a series, such as daily readings.
const MOST_CONFLICTS: usize = 3;

/// A verdict, and the two in the order that they were said.
type Judged<'a> = (Verdict, [&'a Memory; 2]);

/// A memory that is being learned.
pub(super) struct Subject {
    pub(super) memory: Memory,
    pub(super) statements: Statements,
    pub(super) claim: Option<Claim>,
}

/// A memory that it is held against.
pub(super) struct Other {
    pub(super) memory: Memory,
    pub(super) claim: Option<Claim>,
}

impl Subject {
    pub(super) fn read(memory: Memory) -> Self {
        let Memory { body, owner, .. } = &memory;
        let claim = Claim::of(body, owner).filter(|_| !body.archived);
        Self { statements: statements(body, owner), claim, memory }
    }

    /// `alike` has the closest first.
    pub(super) fn changes(
        &self,
        alike: &[(MemoryId, Option<f64>)],
        others: &HashMap<MemoryId, Other>,
        settings: &Settings,
    ) -> Vec<Change> {
        let measured = alike.iter().filter_map(|&(id, cosine)| Some((id, cosine?)));
        let (memory, linking) = (&self.memory, &settings.auto_linking);
        // Links count towards promotion, so two that are stored together get only one.
        let links_back_only = is_in_life_cycle(memory) && memory.version == 1;
        let close = measured.clone().filter(|&(id, cosine)| {
            cosine >= linking.similarity_threshold && !(links_back_only && id > memory.id)
        });
        let targets = BTreeMap::from_iter(
            close.take(linking.max_links).map(|(id, cosine)| (id.to_string(), cosine)),
        );
        let links = (!targets.is_empty())
            .then(|| Action::LinkSimilar(LinkSimilar { id: memory.id.to_string(), targets }));
        let denials = measured
            .filter_map(|(id, cosine)| self.denial(&others.get(&id)?.memory, cosine, settings));

        // What only keywords found is no closer than the last that meaning did.
        let unfound = alike
            .iter()
            .filter_map(|&(_, cosine)| cosine)
            .next_back()
            .map(|last| last.min(AS_IF_FAR));
        let verdicts = alike
            .iter()
            .filter_map(|(id, cosine)| self.against(others.get(id)?, cosine.or(unfound)));
        let actions = worth_raising(verdicts.collect())
            .into_iter()
            .map(|(verdict, pair)| action(verdict, pair));
        links
            .into_iter()
            .chain(denials)
            .chain(actions)
            .map(|action| Change { action: Some(action) })
            .collect()
    }

    /// The life cycle's own test of a conflict.
    fn denial(&self, other: &Memory, cosine: f64, settings: &Settings) -> Option<Action> {
        let (memory, rules) = (&self.memory, &settings.contradiction);
        let is_denied = is_in_life_cycle(memory)
            && memory.body.project == other.body.project
            && cosine >= rules.similarity_threshold
            && differ_in_negation(
                [memory.body.own_text(), other.body.own_text()],
                &rules.negation_signals,
            );
        is_denied.then(|| Action::FlagConflict(pair([other, memory], cosine)))
    }

    fn against<'a>(&'a self, other: &'a Other, cosine: Option<f64>) -> Option<Judged<'a>> {
        let projects = self.memory.body.project.as_ref().zip(other.memory.body.project.as_ref());
        let is_elsewhere = self.memory.body.stated.differs_in(&other.memory.body.stated, &PLACES);
        if is_elsewhere
            || are_one_lesson(&self.memory, &other.memory)
            || other.memory.body.archived
            || projects.is_some_and(|(one, another)| one != another)
        {
            return None;
        }
        let mut pair =
            [(&self.memory, self.claim.as_ref()?), (&other.memory, other.claim.as_ref()?)];
        pair.sort_by_key(|(memory, _)| memory.seniority());
        let [(older, old_claim), (newer, new_claim)] = pair;
        let verdict = judge(old_claim, new_claim, cosine.map(|cosine| cosine as f32))?;
        if is_in_life_cycle(older) && is_in_life_cycle(newer) {
            return (verdict == Verdict::Replaces).then_some((Verdict::Conflicts, [older, newer]));
        }
        // A doubt about what no longer stands would only take the room of one that matters.
        let is_moot = verdict != Verdict::Replaces && other.memory.superseded_by.is_some();
        (!is_moot).then_some((verdict, [older, newer]))
    }
}

/// The insights that one text is split into tell one story, such as a fault and its fix.
fn are_one_lesson(one: &Memory, other: &Memory) -> bool {
    [one, other].iter().all(|each| each.body.kind == Kind::Insight)
        && one.owner == other.owner
        && (one.recorded_at, one.body.occurred_at) == (other.recorded_at, other.body.occurred_at)
}

/// The sure verdicts, and then as many of the doubts as deserve a look.
fn worth_raising(mut verdicts: Vec<Judged<'_>>) -> Vec<Judged<'_>> {
    verdicts.sort_by_key(|&(verdict, _)| Reverse(verdict));
    let is_explained = verdicts.first().is_some_and(|&(verdict, _)| verdict > Verdict::MayConflict);
    let (mut doubts, sure): (Vec<_>, Vec<_>) =
        verdicts.into_iter().partition(|&(verdict, _)| verdict <= Verdict::Conflicts);
    // A faint doubt is worth raising only about the closest, and only if there is nothing stronger.
    if is_explained {
        doubts.retain(|&(verdict, _)| verdict == Verdict::Conflicts);
    } else {
        doubts.truncate(1);
    }
    if doubts.len() > MOST_CONFLICTS {
        doubts.clear();
    }
    sure.into_iter().chain(doubts).collect()
}

/// Between two such memories the rules retire and merge nothing: that is left to the consolidator.
pub(super) fn is_in_life_cycle(memory: &Memory) -> bool {
    memory.retention.fading == Fading::Asked
}

fn action(verdict: Verdict, memories: [&Memory; 2]) -> Action {
    match verdict {
        Verdict::Repeats => Action::Merge(pair(memories, 1.0)),
        Verdict::Replaces => Action::Supersede(pair(memories, 0.9)),
        Verdict::Conflicts => Action::FlagConflict(pair(memories, 0.8)),
        Verdict::MayConflict => Action::FlagConflict(pair(memories, 0.5)),
    }
}

fn pair([older, newer]: [&Memory; 2], strength: f64) -> Pair {
    Pair {
        older: older.id.to_string(),
        newer: newer.id.to_string(),
        strength,
        texts: Memory::texts_of([older, newer]).to_string(),
    }
}
