//! Hits that may contradict each other: both stay, each names the other, and the newer goes first.

use foldhash::HashMap;
use itertools::Itertools as _;
use scrubjay_core::{Memory, MemoryId, Moment, Principal, Result, graph::Link, index::Scope};

use super::is_in_scope;
use crate::{Search, ranking::Ranked};

/// Unless a conflict is likely, the newer must rank within so many places of the older, since
/// the query may be about the older alone.
const WITHIN: usize = 5;

/// The memories that each hit may contradict.
pub(super) type Rivals = HashMap<MemoryId, Vec<MemoryId>>;

impl Search {
    /// A newer memory that is no hit yet becomes one.
    pub(super) async fn put_newer_first(
        &self,
        caller: &Principal,
        scope: &Scope,
        ranked: &[Ranked],
        hits: &mut Vec<(Memory, Ranked)>,
    ) -> Result<Rivals> {
        let claims = hits
            .iter()
            .filter(|(hit, _)| hit.body.kind.is_claim())
            .map(|(hit, _)| hit.id)
            .collect_vec();
        if claims.is_empty() {
            return Ok(Rivals::default());
        }
        let mut reader = self.store.read(&scope.tenant).await?;
        let conflicts = reader.conflicts(&claims).await?;
        let ends = conflicts.iter().flat_map(|link| [link.from, link.to]).unique().collect_vec();
        let mut memories = reader.get_many_at(caller, &ends, &scope.moment).await?;
        let holding = Moment { history: false, ..scope.moment };
        memories.retain(|_, memory| memory.held_at(&holding));
        let stands =
            |link: &Link| [link.from, link.to].iter().all(|end| memories.contains_key(end));

        let mut rivals = Rivals::default();
        // Oldest first, so that the newest of a chain ends up on top.
        let standing = conflicts.into_iter().filter(stands).unique_by(|link| (link.from, link.to));
        for link in standing.sorted_by_key(|link| memories[&link.from].seniority()) {
            rivals.entry(link.from).or_default().push(link.to);
            rivals.entry(link.to).or_default().push(link.from);
            if is_in_scope(&memories[&link.from], scope) {
                promote(&link, &memories[&link.from], ranked, hits);
            }
        }
        Ok(rivals)
    }
}

fn promote(link: &Link, newer: &Memory, ranked: &[Ranked], hits: &mut Vec<(Memory, Ranked)>) {
    let place = |id| hits.iter().position(|(hit, _)| hit.id == id);
    let (Some(older_at), newer_at) = (place(link.to), place(link.from)) else { return };
    let older = &hits[older_at].1;
    let rank = |id| ranked.iter().position(|each| each.id == id);
    let own = rank(newer.id).map(|at| &ranked[at]);
    // A chain of faint doubts leads anywhere, so only a hit that earned its place yields it to one.
    let is_near = !older.was_ceded()
        && rank(newer.id).zip(rank(older.id)).is_some_and(|(newer, older)| newer <= older + WITHIN);
    if newer_at.is_some_and(|at| at < older_at)
        || older.is_singled_out_from(own)
        || !(link.is_likely() || is_near)
    {
        return;
    }
    let promoted = older.ceded_to(newer.id, own);
    hits.retain(|(hit, _)| hit.id != newer.id);
    hits.insert(older_at, (newer.clone(), promoted));
}
