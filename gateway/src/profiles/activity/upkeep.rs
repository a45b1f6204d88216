//! Pruning and dreaming.

use jiff::tz::TimeZone;
use scrubjay_core::{ErrorKind, Result};
use scrubjay_proto::{
    reply,
    v1::{Dream, PruneEventsRequest, StartDreamRequest},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Setup,
    desk::Desk,
    record::rows,
    value::{days_ago, iso, read_flag},
};

#[derive(Deserialize)]
pub(super) struct Consolidation {
    retention_days: Option<f64>,
    run_dream: Option<String>,
}

pub(super) async fn consolidate(desk: Desk, asked: Consolidation, setup: Setup) -> Result<Value> {
    let run_dream = asked.run_dream.map_or(Ok(false), |flag| read_flag("run_dream", &flag))?;
    let request = PruneEventsRequest {
        before: Some(days_ago("retention_days", asked.retention_days.unwrap_or(2.0))?),
        project: Some(desk.project.clone()),
    };
    let pruned = reply(desk.clients().activity().prune_events(request).await)?.count;
    let dream = start(&desk, !run_dream).await?;
    let mut report =
        json!({"status": "ok", "pruned_events": pruned, "deduped_topics": dream.merged_topics});
    if run_dream {
        report["dream"] = tell(&desk, dream, &setup);
    }
    Ok(report)
}

pub(super) async fn dream(desk: Desk, setup: Setup) -> Result<Value> {
    match start(&desk, false).await {
        Err(error) if error.kind == ErrorKind::Internal => Ok(failure(&error.message)),
        outcome => outcome.map(|dream| tell(&desk, dream, &setup)),
    }
}

async fn start(desk: &Desk, only_merge: bool) -> Result<Dream> {
    let request = StartDreamRequest { project: Some(desk.project.clone()), only_merge };
    reply(desk.clients().dreams().start_dream(request).await)
}

fn tell(desk: &Desk, dream: Dream, setup: &Setup) -> Value {
    let skipped = |reason| json!({"status": "skipped", "reason": reason});
    match dream.reflections.len() {
        0 if !dream.fallback_reason.is_empty() => failure(&dream.fallback_reason),
        0 if dream.considered > 0 && setup.language_model.is_none() => skipped("llm_disabled"),
        0 => skipped("no_memories_to_consolidate"),
        count => json!({
            "status": "ok",
            "dream_cycle_at": iso(dream.started_at),
            "reflections_count": count,
            // The app's settings window reads this name.
            "reflections_created": count,
            "cross_links_count": dream.associations,
            "reflections": rows(desk, &TimeZone::UTC, dream.reflections),
        }),
    }
}

fn failure(cause: &str) -> Value {
    json!({"status": "error", "error": cause})
}
