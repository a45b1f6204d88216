//! Gathering candidates, and making do when a part is slow or down.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools as _;
use scrubjay_core::{
    Error, Memory, MemoryId, Principal, Result, Vector,
    embedder::Model,
    index::{Candidate, Index, Match, Place, Probe, Scope},
    text::Term,
};
use scrubjay_prose::period::Period;
use scrubjay_proto::v1::Degradation;
use scrubjay_runtime::blocking;

use super::{is_in_scope, unindexed::Unindexed};
use crate::{
    Search,
    query::{Query, Rarities, Reading, Respellings},
};

/// How many candidates keywords and meaning each bring, unless more hits than that are wanted.
pub(crate) const CANDIDATES: usize = 50;
/// How many more come from the period that a query names.
const DATED_CANDIDATES: usize = 20;
/// How many of the best bring their neighbours in a thread, and from how far.
const SEEDS: usize = 25;
const REACH: i32 = 2;

pub(super) type Lacking = BTreeSet<Degradation>;

/// Where one recall looks.
struct Sources<'a> {
    /// Nothing once it has failed.
    index: Option<&'a dyn Index>,
    scope: &'a Scope,
    /// What the index holds of these is out of date.
    stale: &'a [MemoryId],
    unindexed: Unindexed,
    depth: usize,
}

impl Search {
    pub(super) async fn gather(
        &self,
        caller: &Principal,
        scope: &Scope,
        text: &str,
        stale: &[MemoryId],
        wanted: usize,
        lacking: &mut Lacking,
    ) -> Result<(Query, Vec<Candidate>)> {
        let (mut unindexed, depth) = (Unindexed::default(), CANDIDATES.max(wanted));
        if !stale.is_empty() {
            let (memories, are_all) = self.load_stale(caller, scope, stale).await?;
            lacking.extend((!are_all).then_some(Degradation::Backlog));
            unindexed = read(memories, scope).await?;
        }
        let sources = Sources { index: Some(self.index.as_ref()), scope, stale, unindexed, depth };
        match self.search(sources, text, lacking).await {
            Ok(found) => return Ok(found),
            Err(error) => note(lacking, Degradation::Index, &error),
        }
        let memories = self.load_newest(caller, scope).await?;
        let sources =
            Sources { index: None, scope, stale, unindexed: read(memories, scope).await?, depth };
        self.search(sources, text, lacking).await
    }

    /// Fails only if the index does.
    async fn search(
        &self,
        sources: Sources<'_>,
        text: &str,
        lacking: &mut Lacking,
    ) -> Result<(Query, Vec<Candidate>)> {
        let reading = Reading::of(text, sources.scope.moment.at());
        let rarities = sources.rarities(&reading.terms()).await?;
        let spoken = reading.as_spoken(&rarities);
        let by_meaning = async {
            sources.index?;
            let embedded = self.embed(&spoken).await;
            embedded.inspect_err(|error| note(lacking, Degradation::Embedder, error)).ok()?
        };
        let by_keyword = async {
            let mut query = reading.resolve(&rarities);
            let respellings = Respellings::of(&query);
            let rarities = sources.rarities(&respellings.terms()).await?;
            respellings.correct(&mut query, &rarities);
            let matches = sources.match_terms(&query.keywords()).await?;
            Result::<_>::Ok((query, matches))
        };
        // The model takes longest, so it starts first and everything that can runs beside it.
        let (vector, by_keyword) = tokio::join!(biased; by_meaning, by_keyword);
        let (query, by_keyword) = by_keyword?;
        let candidates = sources.examine(&query, by_keyword, vector).await?;
        Ok((query, candidates))
    }

    pub(super) async fn embed(&self, query: &str) -> Result<Option<(Model, Vector)>> {
        let Some(embedder) = &self.embedder else { return Ok(None) };
        Ok(Some((embedder.model()?, embedder.embed_query(query).await?)))
    }
}

impl Sources<'_> {
    /// A term that only unindexed memories hold is at least as rare as any that the index has.
    async fn rarities(&self, terms: &[Term]) -> Result<Rarities> {
        let indexed = match self.index.filter(|_| !terms.is_empty()) {
            Some(index) => index.rarities(self.scope, terms).await?,
            None => vec![None; terms.len()],
        };
        let rarest = indexed.iter().flatten().copied().fold(0.0, f32::max);
        let rarity = |(&term, indexed): (&Term, Option<f32>)| {
            Some((term, indexed.or_else(|| Some(self.unindexed.rarity(term)?.max(rarest)))?))
        };
        Ok(terms.iter().zip(indexed).filter_map(rarity).collect())
    }

    async fn match_terms(&self, terms: &[Term]) -> Result<Vec<Match>> {
        match self.index.filter(|_| !terms.is_empty()) {
            Some(index) => index.match_terms(self.scope, terms, self.depth).await,
            None => Ok(Vec::new()),
        }
    }

    /// Adds the matches by meaning and the neighbours, and measures them all in every way.
    async fn examine(
        &self,
        query: &Query,
        by_keyword: Vec<Match>,
        vector: Option<(Model, Vector)>,
    ) -> Result<Vec<Candidate>> {
        let terms = query.clues.iter().map(|clue| clue.term).collect_vec();
        let mut candidates = self.unindexed.candidates(&terms).collect_vec();
        let Some(index) = self.index else { return Ok(candidates) };
        let (mut by_meaning, mut by_date) = (Vec::new(), Vec::new());
        if let Some((model, vector)) = &vector {
            by_meaning = index.match_vector(self.scope, model, vector, self.depth).await?;
            // With fewer, every memory in the scope is a candidate already.
            if let Some(dated) = query.period.and_then(|period| narrowed(self.scope, period))
                && by_meaning.len() == self.depth
            {
                by_date = index.match_vector(&dated, model, vector, DATED_CANDIDATES).await?;
            }
        }
        let matches = by_keyword.iter().chain(&by_meaning).chain(&by_date);
        let passages =
            matches.map(|each| (each.id, each.span.start)).sorted_unstable().dedup().collect_vec();
        if !passages.is_empty() {
            let probe = Probe { passages, places: around(&by_keyword, &by_meaning), terms, vector };
            let indexed = index.examine(self.scope, probe).await?;
            candidates.extend(indexed.into_iter().filter(|each| !self.stale.contains(&each.id)));
        }
        Ok(candidates)
    }
}

fn narrowed(scope: &Scope, period: Period) -> Option<Scope> {
    let (bounds, mut scope) = (period.bounds(scope.moment.at())?, scope.clone());
    scope.filter.since = scope.filter.since.max(Some(bounds.start));
    scope.filter.until = Some(scope.filter.until.map_or(bounds.end, |until| until.min(bounds.end)));
    Some(scope)
}

/// The places next to the matches that are best by both lists together.
fn around(by_keyword: &[Match], by_meaning: &[Match]) -> Vec<Place> {
    let mut fused = HashMap::<Place, f32>::default();
    for list in [by_keyword, by_meaning] {
        let best = list.first().map_or(0.0, |each| each.score);
        let worst = list.get(CANDIDATES - 1).map_or(0.0, |each| each.score);
        for each in list {
            let Some(place) = each.place else { continue };
            *fused.entry(place).or_default() +=
                (each.score - worst) / (best - worst).max(f32::EPSILON);
        }
    }
    let seeds = fused
        .into_iter()
        .k_largest_by(SEEDS, |left, right| left.1.total_cmp(&right.1).then(left.0.cmp(&right.0)));
    let beside = |(place, _): (Place, f32)| {
        (-REACH..=REACH)
            .filter(|&offset| offset != 0)
            .filter_map(move |offset| place.shifted(offset))
    };
    seeds.flat_map(beside).sorted_unstable().dedup().collect()
}

async fn read(mut memories: Vec<Memory>, scope: &Scope) -> Result<Unindexed> {
    memories.retain(|memory| is_in_scope(memory, scope));
    blocking(move || Unindexed::of(&memories)).await
}

pub(super) fn note(lacking: &mut Lacking, part: Degradation, error: &Error) {
    tracing::debug!(?part, %error, "recall went without a part");
    lacking.insert(part);
}
