//! Counts by type, and the health report.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools as _;
use jiff::Timestamp;
use scrubjay_core::{
    Filter, Kind, Memory, MemoryId, Principal, Result, Visibility,
    lifecycle::{MemoryType, Settings},
    time,
};
use scrubjay_proto::{
    convert,
    v1::{Finding, GetStatisticsRequest, Statistics, TagCount, TypeStatistics},
};
use scrubjay_store::{Reader, Selection};

use crate::Search;

const MEMORIES_PER_READ: usize = 250;
const AT_RISK: f64 = 0.3;
const SPARSE: f64 = 0.05;
const MOST_SHOWN: usize = 50;
const TOP_TAGS: usize = 20;

/// What has been counted so far. Each mean is a sum until the end.
#[derive(Default)]
struct Survey {
    report: Statistics,
    types: BTreeMap<MemoryType, TypeStatistics>,
    tags: HashMap<String, i32>,
    at_risk: Finding,
    untagged: Finding,
    unlinked: Finding,
}

impl Search {
    pub(crate) async fn statistics(
        &self,
        caller: Principal,
        _: GetStatisticsRequest,
    ) -> Result<Statistics> {
        let (user, now) = (&caller.user, time::now());
        let kinds = Kind::records();
        let selection = Selection {
            filter: Filter { kinds, ..Filter::default() },
            ..Selection::all(&caller, now)
        };
        let settings = self.store.read(&caller.tenant).await?.settings(user).await?;
        let (mut survey, mut before) = (Survey::default(), None);
        loop {
            let mut reader = self.store.read(&caller.tenant).await?;
            let memories = reader.list(&selection, before, MEMORIES_PER_READ).await?;
            let Some(last) = memories.last() else {
                if let Some(run) = reader.last_reshaping(user).await? {
                    survey.report.last_run =
                        Some(convert::run(&run, reader.tally(user, run.id).await?));
                }
                return Ok(survey.finish());
            };
            before = Some(last.id);
            let linked = linked(&mut reader, &caller, &memories, now).await?;
            for memory in &memories {
                survey.count(memory, linked.contains(&memory.id), &settings, now);
            }
            survey.keep_weakest(now);
        }
    }
}

/// Those of `memories` with a link, but not by one from what a teammate keeps private.
async fn linked(
    reader: &mut Reader,
    caller: &Principal,
    memories: &[Memory],
    now: Timestamp,
) -> Result<HashSet<MemoryId>> {
    let ties = reader.ties(&memories.iter().map(|memory| memory.id).collect_vec()).await?;
    let steps =
        ties.iter().flat_map(|tie| [(tie.link.from, tie.link.to), (tie.link.to, tie.link.from)]);
    let is_shared = |memory: &&Memory| memory.body.visibility == Visibility::Shared;
    let shared = HashSet::from_iter(memories.iter().filter(is_shared).map(|memory| memory.id));
    let far = steps
        .clone()
        .filter(|(near, _)| shared.contains(near))
        .map(|(_, far)| far)
        .unique()
        .collect_vec();
    let visible = reader.get_many(caller, &far, now).await?;
    Ok(steps
        .filter(|(near, far)| !shared.contains(near) || visible.contains_key(far))
        .map(|(near, _)| near)
        .collect())
}

impl Survey {
    fn count(&mut self, memory: &Memory, is_linked: bool, settings: &Settings, now: Timestamp) {
        let (body, retrievability) = (&memory.body, memory.retrievability(now));
        let sums = self.types.entry(body.memory_type()).or_default();
        self.report.bytes += body.size() as f64;
        if body.archived {
            sums.archived += 1;
            return;
        }
        sums.active += 1;
        sums.importance += body.importance;
        sums.stability += memory.retention.stability;
        sums.retrievability += retrievability;
        if retrievability < settings.decay.thresholds.fading {
            self.report.forgotten += 1;
        } else if retrievability < settings.decay.thresholds.healthy {
            self.report.fading += 1;
        }
        for tag in &body.tags {
            *self.tags.entry(tag.clone()).or_default() += 1;
        }
        for (finding, applies, room) in [
            (&mut self.at_risk, retrievability < AT_RISK, usize::MAX),
            (&mut self.untagged, body.tags.is_empty(), MOST_SHOWN),
            (&mut self.unlinked, !is_linked, MOST_SHOWN),
        ] {
            finding.count += i32::from(applies);
            if applies && finding.memories.len() < room {
                finding.memories.push(convert::opening(memory.clone(), now));
            }
        }
    }

    fn keep_weakest(&mut self, now: Timestamp) {
        let strength = |memory: &_| convert::retrievability(memory, now);
        self.at_risk.memories.sort_by(|left, right| strength(left).total_cmp(&strength(right)));
        self.at_risk.memories.truncate(MOST_SHOWN);
    }

    fn finish(mut self) -> Statistics {
        for memory_type in MemoryType::ASSIGNED {
            self.types.entry(memory_type).or_default();
        }
        let active: i32 = self.types.values().map(|sums| sums.active).sum();
        let means = |(memory_type, sums): (MemoryType, TypeStatistics)| {
            let count = f64::from(sums.active.max(1));
            let share = f64::from(sums.active) / f64::from(active.max(1));
            TypeStatistics {
                memory_type: memory_type.to_string(),
                share,
                sparse: sums.active > 0 && share < SPARSE,
                importance: sums.importance / count,
                stability: sums.stability / count,
                retrievability: sums.retrievability / count,
                ..sums
            }
        };
        let tags = convert::count(self.tags.len());
        let top_tags = self.tags.into_iter().map(|(tag, count)| (-count, tag)).k_smallest(TOP_TAGS);
        Statistics {
            types: self.types.into_iter().map(means).collect(),
            at_risk: Some(self.at_risk),
            untagged: Some(self.untagged),
            unlinked: Some(self.unlinked),
            top_tags: top_tags.map(|(count, tag)| TagCount { tag, count: -count }).collect(),
            tags,
            ..self.report
        }
    }
}
