//! Drawing facts from a conversation with a language model, one call for each window of it.
//!
//! The sources are stored before any of this runs. The model chooses words and categories, and never
//! an owner, a project or a pool.

mod answer;
mod budget;
mod known;
mod order;
mod prompt;
mod reply;
mod usage;
mod window;

use std::{collections::HashSet, sync::Arc};

use itertools::Itertools as _;
use scrubjay_core::{
    Body, Error, JobId, Memory, MemoryId, Principal, Result, Visibility,
    language_model::LanguageModel, time,
};
use scrubjay_runtime::blocking;
use scrubjay_store::{Durability, JobRole, JobStanding};
use serde::{Deserialize, Serialize};

pub(crate) use self::{answer::plain_schema, budget::OVER_BUDGET, order::Order};
use self::{
    known::Known,
    order::Placement,
    reply::Reply,
    window::{Cursor, Window},
};
use crate::{
    Ingest,
    changes::Changes,
    create::{Write, store_within},
    jobs::{self, Job},
    pairs::Finding,
};

/// How sure a model's word on two facts is taken to be.
const MODEL_CERTAINTY: f64 = 0.9;

/// A language model, and the terms on which it is used.
#[derive(Clone)]
pub struct Extractor {
    pub model: Arc<dyn LanguageModel>,
    /// Each tenant's budget for a UTC day.
    pub daily_tokens: Option<u32>,
    /// How often a job may fail before it is given up on. Outages do not count.
    pub tries: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Task {
    placement: Placement,
    /// The end of the last window whose facts are stored.
    read_to: Option<Cursor>,
}

impl Ingest {
    /// Runs a job from wherever it has come to.
    pub(crate) async fn extract(&self, caller: &Principal, id: JobId) -> Result<()> {
        let (mut reader, now) = (self.store.read(&caller.tenant).await?, time::now());
        let Some(mut job): Option<Job> = reader.job(&caller.user, id, now).await? else {
            return Ok(());
        };
        let jobs::Task::Extraction(task) = job.progress.task else { return Ok(()) };
        if matches!(job.standing, JobStanding::Finished(_)) {
            return Ok(());
        }
        let ids = reader.job_memories(id, JobRole::Source).await?;
        let sources = reader.get_many(caller, &ids, now).await?.into_values().collect();
        drop(reader);
        let windows = blocking(move || window::windows(sources, task.read_to)).await?;

        job.progress.total =
            job.progress.done + i32::try_from(windows.len()).map_err(Error::internal)?;
        self.advance(caller, &mut job, None).await?;
        for window in &windows {
            let extractor = self
                .extractor
                .as_ref()
                .ok_or_else(|| Error::invalid("no language model is set"))?;
            let known = Known::around(&self.store, caller, window, task.placement).await?;
            let completion =
                extractor.ask(&self.store, &caller.tenant, prompt::of(window, &known)).await?;
            job.progress.tokens =
                job.progress.tokens.saturating_add_unsigned(completion.tokens.unwrap_or(0));
            match Reply::read(&completion, window, &known, task.placement) {
                Ok(reply) => self.advance(caller, &mut job, Some((window, reply))).await?,
                Err(error) => return self.advance(caller, &mut job, None).await.and(Err(error)),
            }
        }
        Ok(())
    }

    /// Saves a job's progress, and in the same transaction the facts of the window that it has read.
    async fn advance(
        &self,
        caller: &Principal,
        job: &mut Job,
        read: Option<(&Window, Reply)>,
    ) -> Result<()> {
        let mut changes =
            Changes::begin(&self.store, caller.clone(), Durability::Repeatable).await?;
        let stored: Option<Job> = changes.writer.job(&caller.user, job.id, changes.now).await?;
        if stored.is_none_or(|stored| stored.progress.task != job.progress.task) {
            return Err(Error::unavailable("another worker has taken the job further"));
        }
        if let Some((window, reply)) = read {
            check_unchanged(&mut changes, window).await?;
            let (earlier, facts) = (
                changes.writer.job_memories(job.id, JobRole::Result).await?,
                store_facts(&mut changes, &reply).await?,
            );
            changes.writer.add_to_job(job.id, JobRole::Result, &facts).await?;

            let progress = &mut job.progress;
            let all: HashSet<MemoryId> = earlier.into_iter().chain(facts).collect();
            progress.stored = all.len().try_into().map_err(Error::internal)?;
            progress.done += 1;
            reply.rejections.into_iter().for_each(|reason| progress.reject(reason));
            if let jobs::Task::Extraction(task) = &mut progress.task {
                task.read_to = Some(window.end());
            }
        }
        if job.progress.done == job.progress.total {
            job.standing = JobStanding::Finished(changes.now);
        }
        changes.writer.save_job(job).await?;
        self.relay.commit(changes.writer).await
    }
}

/// What was erased, edited or unshared during the call must not come back as a fact.
async fn check_unchanged(changes: &mut Changes, window: &Window) -> Result<()> {
    let ids = window.sources().map(|source| source.id).collect_vec();
    let versions = changes.writer.current_versions(&ids).await?;
    if window.sources().all(|source| versions.get(&source.id) == Some(&source.version)) {
        return Ok(());
    }
    Err(Error::unavailable("its sources changed while the model read them"))
}

async fn store_facts(changes: &mut Changes, reply: &Reply) -> Result<Vec<MemoryId>> {
    // Whoever may not write to the project keeps the facts to themselves.
    let within_rights = |body: Body| match changes.require_writer(&body) {
        Ok(()) => body,
        Err(_) => Body { visibility: Visibility::Private, ..body },
    };
    let bodies = reply.facts.iter().map(|fact| fact.body.clone()).map(within_rights);
    let write = Write::of_bodies(changes.caller.clone(), bodies);
    let outcomes = store_within(&mut changes.writer, &[write]).await?;
    let stored: Vec<Memory> =
        outcomes.into_iter().map_ok(|stored| stored.memories).flatten_ok().try_collect()?;
    for (fact, memory) in reply.facts.iter().zip(&stored) {
        for (finding, known) in fact.findings.iter().filter(|(_, known)| known.id != memory.id) {
            let finding = if known.owner == memory.owner { *finding } else { Finding::Conflicts };
            changes
                .note(
                    finding,
                    [known.id, memory.id],
                    Memory::texts_of([known, memory]),
                    MODEL_CERTAINTY,
                )
                .await?;
        }
    }
    Ok(stored.iter().map(|memory| memory.id).collect())
}
