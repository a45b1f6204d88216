//! Running the passes, for real or dry.

use std::time::Duration;

use scrubjay_core::{
    Error, ErrorKind, Principal, Result, Role, RunId, TenantId, UserId,
    lifecycle::{Act, Run, Tally},
    limits, time,
};
use scrubjay_proto::{
    convert,
    v1::{self, StartRunRequest},
};
use scrubjay_runtime::deadline;
use scrubjay_store::Durability;
use tokio::{sync::oneshot, time::timeout};

use crate::{Consolidator, pass::Pass};

/// A run that is logged and has yet to end. No other with its tenant and owner starts here meanwhile.
pub(crate) struct Begun {
    consolidator: Consolidator,
    tenant: TenantId,
    run: Run,
}

impl Consolidator {
    pub(crate) async fn run_now(
        &self,
        caller: Principal,
        request: StartRunRequest,
    ) -> Result<v1::Run> {
        caller.require(if request.own { Role::Writer } else { Role::Admin })?;
        let owner = request.own.then(|| caller.user.clone());
        if request.dry_run {
            return self.rehearse(&caller, new_run(owner)).await;
        }
        let (begun, (report, outcome)) =
            (self.begin(&caller.tenant, owner).await?, oneshot::channel());
        let id = begun.run.id;
        let mut writer = self.store.write_as(&caller, Durability::Synced).await?;
        writer.touch("run", [id]);
        _ = writer.commit().await?;
        self.tasks.spawn_abortable(async move {
            if let Err(Err(error)) = report.send(begun.complete().await) {
                tracing::warn!(%error, "a run failed");
            }
        });
        if let Ok(Ok(outcome)) = timeout(patience(), outcome).await {
            outcome?;
        }
        self.describe(&caller, id).await
    }

    pub(crate) async fn begin(&self, tenant: &TenantId, owner: Option<UserId>) -> Result<Begun> {
        if !self.running.lock().insert((tenant.clone(), owner.clone())) {
            return Err(Error::new(ErrorKind::Conflict, "such a run is under way already")
                .because("run_under_way"));
        }
        let begun =
            Begun { consolidator: self.clone(), tenant: tenant.clone(), run: new_run(owner) };
        self.log(tenant, &begun.run).await?;
        Ok(begun)
    }

    /// A dry run that cannot end within the call says what it has found so far.
    async fn rehearse(&self, caller: &Principal, mut run: Run) -> Result<v1::Run> {
        let mut pass = Pass::dry(self, &caller.tenant, &run);
        let outcome = timeout(patience(), pass.reshape()).await.ok().transpose()?;
        let own = pass.rehearsed().filter(|(owner, _)| *owner == caller.user);
        let deeds = Vec::from_iter(own.map(|(_, deed)| deed));
        let count =
            |is_kind: fn(Act) -> bool| deeds.iter().filter(|deed| is_kind(deed.act)).count() as i32;
        let tally = Tally {
            promoted: count(|act| matches!(act, Act::Promote { .. })),
            archived: count(|act| matches!(act, Act::Archive)),
            merged: count(|act| matches!(act, Act::Merge { .. })),
            flagged: count(|act| matches!(act, Act::Flag { .. })),
            undone: 0,
        };
        run.finished_at = outcome.map(|()| time::now());
        let actions = deeds.into_iter().take(limits::PAGE_SIZE).map(convert::action).collect();
        Ok(v1::Run { actions, dry_run: true, ..convert::run(&run, tally) })
    }
}

impl Begun {
    pub(crate) async fn complete(mut self) -> Result<()> {
        let Self { consolidator, tenant, run } = &mut self;
        if run.owner.is_none() {
            run.purged = consolidator.purge_expired(tenant, run.started_at).await?;
        }
        Pass::new(consolidator, tenant, run).reshape().await?;
        run.finished_at = Some(time::now());
        consolidator.log(tenant, run).await
    }
}

impl Drop for Begun {
    fn drop(&mut self) {
        self.consolidator.running.lock().remove(&(self.tenant.clone(), self.run.owner.clone()));
    }
}

fn new_run(owner: Option<UserId>) -> Run {
    Run {
        id: RunId::generate(),
        owner,
        started_at: time::now(),
        finished_at: None,
        reshapes: true,
        purged: 0,
    }
}

/// Leaves time to answer before the call's deadline.
fn patience() -> Duration {
    deadline::remaining() * 3 / 4
}
