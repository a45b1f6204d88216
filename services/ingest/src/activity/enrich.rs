//! Drawing memories from an event, in the background.

use std::time::Duration;

use async_trait::async_trait;
use scrubjay_core::{
    EventId, Kind, Principal, Result, TenantId,
    activity::{Event, time_zone},
    bus::Step,
    language_model::Image,
    time,
};
use scrubjay_prose::activity::{Deed, Medium, Setting, deeds};
use scrubjay_runtime::{Failures, Handler, Worker, blocking};
use scrubjay_store::{Durability, Work};

use super::{Activity, meetings, memories, typing};
use crate::changes::Changes;

/// So many events are with the model at once in a process.
const MODEL_WORKERS: usize = 4;
/// How long an event waits for a model that is down, before the rules read it.
const PATIENCE: Duration = Duration::from_mins(10);

pub(super) fn start_workers(activity: &Activity, worker: &Worker) {
    for _ in 0..if activity.ingest.extractor.is_some() { MODEL_WORKERS } else { 1 } {
        activity.tasks.spawn(|shutdown| worker.clone().run(activity.clone(), shutdown));
    }
}

#[async_trait]
impl Handler for Activity {
    const STEP: Step = Step::Activity;

    fn batch_size(&self) -> usize {
        if self.ingest.extractor.is_some() { 1 } else { 16 }
    }

    async fn handle(&self, tenant: &TenantId, work: &[&Work]) -> Result<Failures> {
        let mut failures = Failures::new();
        for Work { owner, memory_id, .. } in work {
            let caller = Principal::on_behalf_of(tenant, owner);
            let outcome = self.enrich(&caller, EventId(memory_id.0), None).await;
            failures.extend(outcome.err().map(|error| (*memory_id, error)));
        }
        Ok(failures)
    }
}

impl Activity {
    pub(super) async fn enrich(
        &self,
        caller: &Principal,
        id: EventId,
        image: Option<Image>,
    ) -> Result<()> {
        let mut reader = self.ingest.store.read(&caller.tenant).await?;
        let Some(event) = reader.event(&caller.user, id).await? else { return Ok(()) };
        let zone = time_zone(&reader.habits(&caller.user).await?.time_zone)?;
        drop(reader);
        let (setting, clock) = (
            Setting::read(&event.scene.app, &event.scene.window),
            zone.to_datetime(event.occurred_at),
        );
        let deeds = match self.ask_model(caller, &event, clock, image).await? {
            Some(deeds) => deeds,
            None => {
                let (text, setting) = (typing(&event.scene).to_owned(), setting.clone());
                blocking(move || deeds(&text, &setting, clock)).await?
            }
        };

        let mut changes =
            Changes::begin(&self.ingest.store, caller.clone(), Durability::Repeatable).await?;
        if !changes.writer.claim_enrichment(id).await? {
            return Ok(());
        }
        let (told, others): (Vec<_>, _) =
            deeds.into_iter().partition(|deed| deed.kind == Kind::Meeting);
        for deed in told {
            // During a call, what is said of a meeting is said of that one.
            let deed = if setting.medium == Medium::Meeting && deed.time.is_none() {
                Deed { title: meetings::title(&setting), ..deed }
            } else {
                deed
            };
            meetings::attend(&mut changes, memories::body(deed, &event, &setting, &zone)).await?;
        }
        memories::store(
            &mut changes,
            others.into_iter().map(|deed| memories::body(deed, &event, &setting, &zone)),
        )
        .await?;
        self.ingest.relay.commit(changes.writer).await
    }

    /// Nothing where the rules are to read the event.
    async fn ask_model(
        &self,
        caller: &Principal,
        event: &Event,
        clock: jiff::civil::DateTime,
        image: Option<Image>,
    ) -> Result<Option<Vec<Deed>>> {
        let has_input = image.is_some() || !typing(&event.scene).is_empty();
        let Some(extractor) = self.ingest.extractor.as_ref().filter(|_| has_input) else {
            return Ok(None);
        };
        match extractor.deeds(&self.ingest.store, &caller.tenant, &event.scene, clock, image).await
        {
            Ok(deeds) => Ok(Some(deeds)),
            Err(error) if error.is_transient() && time::now() < event.recorded_at + PATIENCE => {
                Err(error)
            }
            Err(error) => {
                tracing::warn!(event = %event.id, %error, "the model did not read an event, so the rules do");
                Ok(None)
            }
        }
    }
}
