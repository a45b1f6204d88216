//! The memories most like a stored one.

use foldhash::HashSet;
use futures::{StreamExt as _, TryStreamExt as _, stream};
use scrubjay_core::{
    Error, Filter, Kind, MemoryId, Moment, Pool, Principal, ProjectFilter, Result, Vector,
    embedder::Model,
    index::{Match, Scope},
    limits,
    text::{Term, query_terms},
    time,
};
use scrubjay_proto::{
    convert::read_ids,
    internal::{FindAlikeRequest, FindAlikeResponse, Likeness},
    v1::{FindSimilarRequest, FindSimilarResponse},
};
use scrubjay_runtime::blocking;
use scrubjay_store::IndexSource;
use strum::VariantArray as _;

use crate::{Search, indexing::current_embedding, recall::hit};

const DEFAULT_LIMIT: usize = 10;
/// Extra candidates, for the memory itself and for those replaced for this reader alone.
const SPARE: usize = 10;
/// Each includes the memory itself.
const ALIKE_BY_MEANING: usize = 11;
const ALIKE_BY_KEYWORD: usize = 5;
const SEARCHES_AT_ONCE: usize = 4;
/// A whole batch of the longest memories would take hundreds of megabytes.
const MEMORIES_PER_READ: usize = 32;

/// What a memory is compared by.
struct Sample {
    id: MemoryId,
    /// Of its opening, which is where a note says what it is about.
    vector: Option<(Model, Vector)>,
    /// Nothing unless the search is to be thorough.
    terms: Option<Vec<Term>>,
    pool: Pool,
    /// Admits those of its project and kind.
    peers: Filter,
}

impl Search {
    pub(crate) async fn similar(
        &self,
        caller: Principal,
        request: FindSimilarRequest,
    ) -> Result<FindSimilarResponse> {
        let (id, moment): (MemoryId, _) = (request.id.parse()?, Moment::present(time::now()));
        let limit = limits::count_or("limit", request.limit, DEFAULT_LIMIT, limits::HITS)?;
        let (mut samples, pools) = self.samples(&caller, &[id], HashSet::default()).await?;
        let sample = samples.pop().ok_or_else(|| Error::no_such_memory(id))?;
        let Some((model, vector)) = sample.vector else {
            return Ok(FindSimilarResponse::default());
        };
        let scope = Scope::new(&caller, pools, Filter::default(), moment);
        let mut matches = self.index.match_vector(&scope, &model, &vector, limit + SPARE).await?;
        matches.retain(|each| each.id != id && f64::from(each.score) >= request.min_score);
        let found = self.load(&caller, &scope, &matches, |each| each.id, limit).await?;
        let hits =
            found.into_iter().map(|(memory, each)| hit(memory, &each.span, each.score, moment.now));
        Ok(FindSimilarResponse { hits: hits.collect() })
    }

    pub(crate) async fn alike(
        &self,
        caller: Principal,
        request: FindAlikeRequest,
    ) -> Result<FindAlikeResponse> {
        let ids = read_ids("ids", &request.ids, limits::BATCH_MEMORIES)?;
        let thorough =
            HashSet::from_iter(read_ids("thorough", &request.thorough, limits::BATCH_MEMORIES)?);
        let mut likenesses = Vec::new();
        for ids in ids.chunks(MEMORIES_PER_READ) {
            let (samples, pools) = self.samples(&caller, ids, thorough.clone()).await?;
            let moment = Moment::present(time::now());
            let scope =
                Scope { tenant: caller.tenant.clone(), pools, filter: Filter::default(), moment };
            let searches = stream::iter(samples).map(|sample| {
                let mut scope = scope.clone();
                if request.among_peers {
                    (scope.pools, scope.filter) = (vec![sample.pool.clone()], sample.peers.clone());
                }
                self.compare(scope, sample)
            });
            let at_once = if request.among_peers { 1 } else { SEARCHES_AT_ONCE };
            likenesses.extend(searches.buffer_unordered(at_once).try_concat().await?);
        }
        Ok(FindAlikeResponse { likenesses })
    }

    /// Those of `ids` that the caller may see, and the caller's pools.
    async fn samples(
        &self,
        caller: &Principal,
        ids: &[MemoryId],
        thorough: HashSet<MemoryId>,
    ) -> Result<(Vec<Sample>, Vec<Pool>)> {
        let (mut reader, now) = (self.store.read(&caller.tenant).await?, time::now());
        let mut sources = reader.index_sources(ids, now).await?;
        let pools = reader.pools(&caller.user).await?;
        let memberships = reader.memberships(&caller.user).await?;
        drop(reader);
        sources.retain(|source| {
            memberships.shows(caller, &source.memory) && !source.memory.is_expired(now)
        });
        let sample = move |source: &IndexSource| Sample {
            id: source.memory.id,
            vector: current_embedding(source)
                .and_then(|each| Some((each.model.clone(), each.vectors.first()?.clone()))),
            terms: thorough
                .contains(&source.memory.id)
                .then(|| query_terms(&source.memory.body.content)),
            pool: source.memory.pool(),
            peers: Filter {
                project: source
                    .memory
                    .body
                    .project
                    .clone()
                    .map_or(ProjectFilter::Any, ProjectFilter::Exactly),
                kinds: vec![source.memory.body.kind],
                ..Filter::default()
            },
        };
        Ok((blocking(move || sources.iter().map(sample).collect()).await?, pools))
    }

    async fn compare(
        &self,
        mut scope: Scope,
        Sample { id, vector, terms, .. }: Sample,
    ) -> Result<Vec<Likeness>> {
        if terms.is_some() {
            // A conversation repeats a claim many times, and would crowd out the claim that it updates.
            scope.filter.kinds =
                Kind::VARIANTS.iter().copied().filter(|kind| kind.is_claim()).collect();
        }
        let (mut by_meaning, mut by_keyword) = (Vec::new(), Vec::new());
        if let Some((model, vector)) = &vector {
            by_meaning = self.index.match_vector(&scope, model, vector, ALIKE_BY_MEANING).await?;
        }
        if let Some(terms) = terms.filter(|terms| !terms.is_empty()) {
            // Meaning finds what stands now, so keywords are left to find where history fits in.
            scope.moment.history = true;
            let depth = if vector.is_some() {
                ALIKE_BY_KEYWORD
            } else {
                ALIKE_BY_KEYWORD + ALIKE_BY_MEANING
            };
            by_keyword = self.index.match_terms(&scope, &terms, depth).await?;
            by_keyword.retain(|each| by_meaning.iter().all(|other| other.id != each.id));
        }
        let likeness = |each: &Match, cosine| Likeness {
            id: id.to_string(),
            other: each.id.to_string(),
            cosine,
        };
        let is_other = |each: &&Match| each.id != id;
        let by_meaning = by_meaning
            .iter()
            .filter(is_other)
            .map(|each| likeness(each, Some(each.score.min(1.0).into())));
        Ok(by_meaning
            .chain(by_keyword.iter().filter(is_other).map(|each| likeness(each, None)))
            .collect())
    }
}
