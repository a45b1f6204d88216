//! The tools about the store as a whole: statistics, health, consolidation and settings.

use scrubjay_core::{Error, Result, lifecycle::Settings, time};
use scrubjay_proto::{
    convert::{read_time, timestamp},
    json::as_text,
    reply,
    v1::{
        Action, ActionKind, Finding, GetLifecycleRequest, GetStatisticsRequest, GetStatusRequest,
        Memory, Run, StartRunRequest, Statistics, TypeStatistics, UpdateLifecycleRequest,
    },
};
use scrubjay_runtime::Clients;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{find, shapes};
use crate::profiles::{Nothing, shown_id};

const PREVIEW_CHARS: usize = 120;

pub(super) async fn stats(clients: Clients, _: Nothing) -> Result<Value> {
    let report = reply(clients.search().get_statistics(GetStatisticsRequest {}).await)?;
    let (run, [active, archived]) = (report.last_run.clone().unwrap_or_default(), totals(&report));
    Ok(json!({
        "counts": {
            "by_type": by_type(&report, |each| Some(each.active.into())),
            "by_state": {"active": active, "archived": archived},
        },
        "decay": {
            "avg_retrievability_by_type": by_type(&report, |each| (each.active > 0).then(|| each.retrievability.into())),
            "fading_count": report.fading,
            "forgotten_count": report.forgotten,
        },
        "consolidation": {
            "last_run": shapes::time(run.started_at),
            "promoted": run.promoted,
            "merged": run.merged,
            "archived": run.archived,
        },
        "storage": {"db_size_bytes": report.bytes as u64, "memory_count": active + archived},
    }))
}

pub(super) async fn health(clients: Clients, _: Nothing) -> Result<Value> {
    let report = reply(clients.search().get_statistics(GetStatisticsRequest {}).await)?;
    let status = reply(clients.search().get_status(GetStatusRequest {}).await)?;
    let (now, [active, archived]) = (time::now(), totals(&report));
    let backup_age = read_time("", status.last_backup_at)?
        .map(|made| now.duration_since(made).as_hours() as f64 / 24.0);
    let [at_risk, untagged, unlinked] = [&report.at_risk, &report.untagged, &report.unlinked]
        .map(|each| each.clone().unwrap_or_default());
    let means = |each: &TypeStatistics| {
        (each.active > 0).then(|| {
            json!({"avg_importance": each.importance, "avg_stability": each.stability, "avg_retrievability": each.retrievability, "count": each.active})
        })
    };
    let empty =
        report.types.iter().filter(|each| each.active == 0).map(|each| each.memory_type.as_str());
    let sparse = report.types.iter().filter(|each| each.sparse).map(|each| {
        json!({"type": each.memory_type, "active_count": each.active, "pct_of_active": (each.share * 1_000.0).round() / 10.0})
    });
    let top_tags = report.top_tags.iter().map(|each| json!({"tag": each.tag, "count": each.count}));
    Ok(json!({
        "generated_at": shapes::time(Some(timestamp(now))),
        "totals": {
            "by_type": by_type(&report, |each| Some(json!({"active": each.active, "archived": each.archived}))),
            "by_state": {"active": active, "archived": archived},
            "total": active + archived,
        },
        "decay": {"at_risk": items(&at_risk), "at_risk_count": at_risk.count, "by_type": by_type(&report, means)},
        "orphans": {
            "no_tags": items(&untagged),
            "no_tags_count": untagged.count,
            "no_relations": items(&unlinked),
            "no_relations_count": unlinked.count,
        },
        "gaps": {
            "empty_types": Value::from_iter(empty),
            "sparse_types": Value::from_iter(sparse),
            "tag_coverage": {"untagged_count": untagged.count, "top_tags": Value::from_iter(top_tags), "total_unique_tags": report.tags},
        },
        "consolidation": {
            "never_run": report.last_run.is_none(),
            "last_run_at": shapes::time(report.last_run.as_ref().and_then(|run| run.started_at)),
            "last_run_summary": report.last_run.as_ref().map(summary),
        },
        "most_recent_backup_age_days": backup_age,
        "backup_is_stale": status.backup_is_stale,
    }))
}

/// How many are active, and how many archived.
fn totals(report: &Statistics) -> [i32; 2] {
    report
        .types
        .iter()
        .fold([0, 0], |[active, archived], each| [active + each.active, archived + each.archived])
}

fn by_type(report: &Statistics, value: impl Fn(&TypeStatistics) -> Option<Value>) -> Value {
    report.types.iter().filter_map(|each| Some((each.memory_type.clone(), value(each)?))).collect()
}

fn items(finding: &Finding) -> Value {
    let item = |memory: &Memory| {
        let preview = shapes::opening(&memory.content, PREVIEW_CHARS);
        json!({"id": shown_id(memory), "content_preview": preview, "memory_type": memory.memory_type})
    };
    finding.memories.iter().map(item).collect()
}

fn summary(run: &Run) -> Value {
    counts(run)
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .map(|(kind, count)| (name(kind), count))
        .collect()
}

fn counts(run: &Run) -> [(ActionKind, i32); 4] {
    use ActionKind::{Archive, Flag, Merge, Promote};
    [(Promote, run.promoted), (Archive, run.archived), (Merge, run.merged), (Flag, run.flagged)]
}

fn name(kind: ActionKind) -> &'static str {
    match kind {
        ActionKind::Promote => "promote",
        ActionKind::Archive => "archive",
        ActionKind::Merge => "merge",
        ActionKind::Flag | ActionKind::Unspecified => "flag_contradiction",
    }
}

#[derive(Deserialize)]
pub(super) struct Consolidate {
    dry_run: Option<bool>,
}

pub(super) async fn consolidate(clients: Clients, input: Consolidate) -> Result<Value> {
    let request = StartRunRequest { own: true, dry_run: input.dry_run.unwrap_or_default() };
    let mut run = reply(clients.consolidator().start_run(request).await)?;
    run.actions.sort_by_key(|action| action.kind);
    let mut actions = Vec::new();
    for each in &run.actions {
        actions.push(action(&clients, each).await?);
    }
    Ok(
        json!({"count": counts(&run).iter().map(|(_, count)| count).sum::<i32>(), "actions": actions}),
    )
}

async fn action(clients: &Clients, action: &Action) -> Result<Value> {
    let mut ids = Vec::new();
    for id in [&action.memory_id, &action.other_id] {
        if !id.is_empty() {
            ids.push(find(clients, id).await?.as_ref().map_or(id.as_str(), shown_id).to_owned());
        }
    }
    let mut shown =
        json!({"action": name(action.kind()), "source_ids": ids, "reason": action.reason});
    if matches!(action.kind(), ActionKind::Promote | ActionKind::Merge) {
        shown["target_id"] = ids.first().cloned().into();
    }
    if action.kind() == ActionKind::Promote {
        (shown["from_type"], shown["to_type"]) =
            (action.from_type.as_str().into(), action.to_type.as_str().into());
    }
    Ok(shown)
}

#[derive(Deserialize)]
pub(super) struct Config {
    key: Option<String>,
    value: Option<Value>,
}

pub(super) async fn config(clients: Clients, Config { key, value }: Config) -> Result<Value> {
    let Some(value) = value else {
        let settings: Settings =
            reply(clients.ingest().get_lifecycle(GetLifecycleRequest {}).await)?.try_into()?;
        return key.map_or(Ok(settings.tree()), |key| {
            Ok(json!({"key": key, "value": settings.get(&key)?}))
        });
    };
    let key = key.ok_or_else(|| Error::invalid("a value needs a key"))?;
    // No setting is a string, so one holds JSON.
    let request =
        UpdateLifecycleRequest { key: key.clone(), value: as_text(&value), fade_facts: None };
    let settings: Settings = reply(clients.ingest().update_lifecycle(request).await)?.try_into()?;
    Ok(json!({"key": key, "value": settings.get(&key)?, "action": "set"}))
}
