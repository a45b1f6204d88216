//! The workers that run jobs.

use async_trait::async_trait;
use futures::future::join_all;
use scrubjay_core::{Error, JobId, Principal, Result, TenantId, bus::Step, language_model};
use scrubjay_runtime::{Failures, Handler, Tasks, Worker};
use scrubjay_store::Work;

use crate::{Ingest, extraction, knowledge};

/// So many jobs run at once in a process, and one that hangs holds up none of the others.
const WORKERS: usize = 4;

pub(crate) fn start_workers(ingest: &Ingest, worker: Worker, tasks: &Tasks) {
    knowledge::start_workers(ingest, &worker, tasks);
    // With no model one is enough, to fail the jobs that were queued when there was one.
    let (count, tries) =
        ingest.extractor.as_ref().map_or((1, 1), |extractor| (WORKERS, extractor.tries));
    for _ in 0..count {
        tasks.spawn(|shutdown| {
            Worker { tries, ..worker.clone() }.run(Running(ingest.clone()), shutdown)
        });
    }
}

struct Running(Ingest);

#[async_trait]
impl Handler for Running {
    const STEP: Step = Step::Job;

    fn batch_size(&self) -> usize {
        1
    }

    fn is_hopeless(error: &Error) -> bool {
        [language_model::REFUSED, extraction::OVER_BUDGET].contains(&&*error.reason)
    }

    async fn handle(&self, tenant: &TenantId, work: &[&Work]) -> Result<Failures> {
        let run =
            move |caller: Principal, id: JobId| async move { self.0.extract(&caller, id).await };
        Ok(run_each(tenant, work, run).await)
    }
}

/// Runs a batch's jobs side by side, each as its owner.
pub(crate) async fn run_each<Run: Future<Output = Result<()>>>(
    tenant: &TenantId,
    work: &[&Work],
    run: impl Fn(Principal, JobId) -> Run,
) -> Failures {
    let mut runs = Vec::new();
    for work in work {
        runs.push(run(Principal::on_behalf_of(tenant, &work.owner), JobId(work.memory_id.0)));
    }
    let outcomes = join_all(runs).await;
    let failed = work.iter().zip(outcomes);
    failed.filter_map(|(work, outcome)| Some((work.memory_id, outcome.err()?))).collect()
}
