//! `Apply`: the changes that other services ask for, made all together or not at all.

use itertools::Itertools as _;
use scrubjay_core::{Error, MemoryId, Principal, Result, graph::Relation};
use scrubjay_proto::internal::{ApplyRequest, ApplyResponse, LinkSimilar, Pair, change::Action};
use scrubjay_store::{Durability, Link};

use crate::{
    Ingest,
    changes::{Changes, check_version},
    pairs::Finding,
};

impl Ingest {
    pub(crate) async fn apply_changes(
        &self,
        caller: Principal,
        request: ApplyRequest,
    ) -> Result<ApplyResponse> {
        // Whatever asks for these changes finds them to do again if they are lost.
        let mut changes = Changes::begin(&self.store, caller, Durability::Repeatable).await?;
        let ids =
            request.expected_versions.keys().map(|id| id.parse()).collect::<Result<Vec<_>>>()?;
        for memory in changes.own(&ids).await? {
            if let Some(&expected) = request.expected_versions.get(&memory.id.to_string()) {
                check_version(&memory, expected)?;
            }
        }
        let (mut erased, mut links, mut findings) = (Vec::new(), Vec::new(), Vec::new());
        for change in request.changes {
            match change.action.ok_or_else(|| Error::invalid("a change has no action"))? {
                Action::Erase(id) => erased.push(id.parse()?),
                Action::LinkSimilar(request) => links.extend(read_links(request)?),
                Action::Supersede(pair) => findings.push((Finding::Replaces, pair)),
                Action::FlagConflict(pair) => findings.push((Finding::Conflicts, pair)),
                Action::Merge(pair) => findings.push((Finding::Repeats, pair)),
            }
        }
        link(&mut changes, links).await?;
        for (finding, Pair { older, newer, strength, texts }) in findings {
            changes
                .note(finding, [older.parse()?, newer.parse()?], texts.parse()?, strength)
                .await?;
        }
        let memories = changes.own(&erased).await?;
        changes.erase(&memories).await?;
        self.relay.commit(changes.writer).await?;
        Ok(ApplyResponse {})
    }
}

fn read_links(request: LinkSimilar) -> Result<Vec<Link>> {
    let from = request.id.parse()?;
    let read = |(to, strength): (String, f64)| {
        Ok(Link { from, to: to.parse()?, relation: Relation::RelatesTo, strength })
    };
    request.targets.into_iter().map(read).collect()
}

async fn link(changes: &mut Changes, mut links: Vec<Link>) -> Result<()> {
    changes.own(&links.iter().map(|link| link.from).unique().collect_vec()).await?;
    let targets: Vec<MemoryId> = links.iter().map(|link| link.to).unique().collect();
    let visible = changes.writer.get_many(&changes.caller.user, &targets, changes.now).await?;
    links.retain(|link| visible.contains_key(&link.to));
    changes.writer.link(&links, changes.now).await
}
