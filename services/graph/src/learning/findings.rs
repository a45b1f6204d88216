//! How one memory stands to those most like it.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::HashMap;
use itertools::Itertools as _;
use scrubjay_core::{Memory, MemoryId, graph::Statements};
use scrubjay_prose::{Claim, Verdict, judge, statements};
use scrubjay_proto::internal::{Change, LinkSimilar, Pair, change::Action};

const MOST_LINKS: usize = 5;
/// With the default model, texts this close are about the same thing.
const LEAST_COSINE: f64 = 0.75;
/// Close enough for a doubt that the words raise, and for none that rests on closeness.
const AS_IF_FAR: f64 = 0.34;
/// A memory that seems to contradict more than this is one of a series, such as daily readings.
const MOST_CONFLICTS: usize = 3;

/// A memory that is being learned.
pub(super) struct Subject {
    pub(super) memory: Memory,
    pub(super) statements: Statements,
    pub(super) claim: Option<Claim>,
}

/// A claim that it is held against.
pub(super) struct Other {
    pub(super) memory: Memory,
    pub(super) claim: Claim,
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
    ) -> Vec<Change> {
        let close = alike.iter().filter_map(|&(id, cosine)| {
            Some((id, cosine.filter(|&cosine| cosine >= LEAST_COSINE)?))
        });
        let targets = BTreeMap::from_iter(
            close.take(MOST_LINKS).map(|(id, cosine)| (id.to_string(), cosine)),
        );
        let links = (!targets.is_empty())
            .then(|| Action::LinkSimilar(LinkSimilar { id: self.memory.id.to_string(), targets }));

        // What only keywords found is no closer than the last that meaning did.
        let unfound = alike
            .iter()
            .filter_map(|&(_, cosine)| cosine)
            .next_back()
            .map(|last| last.min(AS_IF_FAR));
        let verdicts = alike
            .iter()
            .filter_map(|(id, cosine)| self.against(others.get(id)?, cosine.or(unfound)));
        let verdicts = verdicts.sorted_by_key(|&(verdict, _)| Reverse(verdict)).collect_vec();
        let is_explained =
            verdicts.first().is_some_and(|&(verdict, _)| verdict > Verdict::MayConflict);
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
        let actions = sure.into_iter().chain(doubts).map(|(verdict, pair)| action(verdict, pair));
        links.into_iter().chain(actions).map(|action| Change { action: Some(action) }).collect()
    }

    /// The verdict, and the two in the order that they were said.
    fn against<'a>(
        &'a self,
        other: &'a Other,
        cosine: Option<f64>,
    ) -> Option<(Verdict, [&'a Memory; 2])> {
        let projects = self.memory.body.project.as_ref().zip(other.memory.body.project.as_ref());
        if other.memory.body.archived || projects.is_some_and(|(one, another)| one != another) {
            return None;
        }
        let mut pair = [(&self.memory, self.claim.as_ref()?), (&other.memory, &other.claim)];
        pair.sort_by_key(|(memory, _)| memory.seniority());
        let [(older, old_claim), (newer, new_claim)] = pair;
        let verdict = judge(old_claim, new_claim, cosine.map(|cosine| cosine as f32))?;
        // A doubt about what no longer stands would only take the room of one that matters.
        let is_moot = verdict != Verdict::Replaces && other.memory.superseded_by.is_some();
        (!is_moot).then_some((verdict, [older, newer]))
    }
}

fn action(verdict: Verdict, [older, newer]: [&Memory; 2]) -> Action {
    let pair = |strength| Pair {
        older: older.id.to_string(),
        newer: newer.id.to_string(),
        strength,
        texts: Memory::texts_of([older, newer]).to_string(),
    };
    match verdict {
        Verdict::Repeats => Action::Merge(pair(1.0)),
        Verdict::Replaces => Action::Supersede(pair(0.9)),
        Verdict::Conflicts => Action::FlagConflict(pair(0.8)),
        Verdict::MayConflict => Action::FlagConflict(pair(0.5)),
    }
}
