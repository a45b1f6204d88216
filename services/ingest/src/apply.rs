//! `Apply`: the changes that other services ask for, made all together or not at all.

use itertools::Itertools as _;
use scrubjay_core::{
    Error, ErrorKind, Memory, MemoryId, Principal, Result,
    graph::{Link, Relation},
    lifecycle::Deed,
};
use scrubjay_proto::{
    convert::{read_deed, read_time},
    internal::{ApplyRequest, ApplyResponse, Change, LinkSimilar, Pair, Reviewed, change::Action},
};
use scrubjay_store::Durability;

use crate::{
    Ingest,
    changes::{Changes, check_version},
    pairs::Finding,
};

/// A request's changes, by kind.
#[derive(Default)]
struct Sorted {
    reviewed: Vec<Reviewed>,
    compared: Vec<MemoryId>,
    links: Vec<Link>,
    findings: Vec<(Finding, Pair)>,
    deeds: Vec<Deed>,
    undone: usize,
    erased: Vec<MemoryId>,
}

impl Ingest {
    pub(crate) async fn apply_changes(
        &self,
        caller: Principal,
        request: ApplyRequest,
    ) -> Result<ApplyResponse> {
        let sorted = Sorted::of(request.changes)?;
        // Workers find their changes to do again if they are lost, but nobody repeats an undo.
        let durability =
            if sorted.undone > 0 { Durability::Synced } else { Durability::Repeatable };
        let mut changes = Changes::begin(&self.store, caller, durability).await?;
        let ids: Vec<_> = request.expected_versions.keys().map(|id| id.parse()).try_collect()?;
        let expected = changes.own(&ids).await?;
        for memory in &expected {
            if let Some(&version) = request.expected_versions.get(&memory.id.to_string()) {
                check_version(memory, version)?;
            }
        }
        settle_reviews(&mut changes, &expected, sorted.reviewed).await?;
        changes.writer.mark_compared(&sorted.compared).await?;
        link(&mut changes, sorted.links).await?;
        for (finding, Pair { older, newer, strength, texts }) in sorted.findings {
            changes
                .note(finding, [older.parse()?, newer.parse()?], texts.parse()?, strength)
                .await?;
        }
        if !sorted.deeds.is_empty() || sorted.undone > 0 {
            let (run, settings) =
                (request.run_id.parse()?, changes.writer.settings(&changes.caller.user).await?);
            changes.act(run, sorted.deeds, &settings).await?;
            changes.undo(run, sorted.undone, &settings).await?;
        }
        let memories = changes.own(&sorted.erased).await?;
        changes.erase(&memories).await?;
        self.relay.commit(changes.writer).await?;
        Ok(ApplyResponse {})
    }
}

impl Sorted {
    fn of(changes: Vec<Change>) -> Result<Self> {
        let mut sorted = Self::default();
        for change in changes {
            match change.action.ok_or_else(|| Error::invalid("a change has no action"))? {
                Action::Erase(id) => sorted.erased.push(id.parse()?),
                Action::LinkSimilar(request) => sorted.links.extend(read_links(request)?),
                Action::Supersede(pair) => sorted.findings.push((Finding::Replaces, pair)),
                Action::FlagConflict(pair) => sorted.findings.push((Finding::Conflicts, pair)),
                Action::Merge(pair) => sorted.findings.push((Finding::Repeats, pair)),
                Action::Act(action) => sorted.deeds.push(read_deed(action)?),
                Action::Undo(count) => sorted.undone += count.unsigned_abs() as usize,
                Action::Reviewed(review) => sorted.reviewed.push(review),
                Action::Compared(id) => sorted.compared.push(id.parse()?),
            }
        }
        Ok(sorted)
    }
}

async fn settle_reviews(
    changes: &mut Changes,
    expected: &[Memory],
    reviews: Vec<Reviewed>,
) -> Result<()> {
    let schedule = |Reviewed { id, recall_count, next_at }| {
        let id: MemoryId = id.parse()?;
        if !expected.iter().any(|each| each.id == id && each.retention.recall_count == recall_count)
        {
            return Err(Error::new(
                ErrorKind::Conflict,
                format!("memory {id} was recalled meanwhile"),
            ));
        }
        Ok((id, read_time("next_at", next_at)?))
    };
    let schedule: Vec<_> = reviews.into_iter().map(schedule).try_collect()?;
    changes.writer.schedule_reviews(&schedule).await
}

fn read_links(request: LinkSimilar) -> Result<Vec<Link>> {
    let from = request.id.parse()?;
    let read = |(to, strength): (String, f64)| {
        Ok(Link { from, to: to.parse()?, relation: Relation::RelatesTo, strength })
    };
    request.targets.into_iter().map(read).collect()
}

async fn link(changes: &mut Changes, mut links: Vec<Link>) -> Result<()> {
    let sources = changes.own(&links.iter().map(|link| link.from).unique().collect_vec()).await?;
    let targets: Vec<MemoryId> = links.iter().map(|link| link.to).unique().collect();
    let visible = changes.writer.get_many(&changes.caller, &targets, changes.now).await?;
    links.retain(|link| visible.contains_key(&link.to));
    changes.writer.link(&links, changes.now).await?;
    let fading = visible.into_values().chain(sources).filter(Memory::fades);
    changes.writer.review_soon(&fading.map(|memory| memory.id).collect_vec(), changes.now).await
}
