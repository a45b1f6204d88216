//! Links, runs, actions and settings.

use std::collections::BTreeMap;

use jiff::Timestamp;
use scrubjay_core::{
    Digest, Error, Result,
    graph::{Link, Tie},
    lifecycle::{self, Act, Deed, Run, Settings, Tally},
    limits,
};

use super::{Enumeration as _, read_id, read_time, timestamp};
use crate::v1::{self, ActionKind};

pub fn link(tie: Tie) -> v1::Link {
    let Tie { link: Link { from, to, relation, strength }, inferred, created_at } = tie;
    let (source_id, target_id) = (from.to_string(), to.to_string());
    v1::Link {
        id: Digest::of([&source_id, &target_id, <&str>::from(relation)]).to_uuid().to_string(),
        source_id,
        target_id,
        relation: relation.to_wire(),
        strength,
        inferred,
        created_at: Some(timestamp(created_at)),
    }
}

/// The API leaves this out of a memory, since it changes with every moment.
pub fn retrievability(memory: &v1::Memory, now: Timestamp) -> f64 {
    match read_time("", memory.last_recalled_at.or(memory.recorded_at)) {
        Ok(Some(used_at)) if memory.fades => {
            lifecycle::retrievability(memory.stability, used_at, now)
        }
        _ => 1.0,
    }
}

/// A run without its actions, or the count that it purged, which only admins see.
pub fn run(run: &Run, tally: Tally) -> v1::Run {
    let Tally { promoted, archived, merged, flagged, undone } = tally;
    v1::Run {
        id: run.id.to_string(),
        started_at: Some(timestamp(run.started_at)),
        finished_at: run.finished_at.map(timestamp),
        promoted,
        archived,
        merged,
        flagged,
        undone,
        ..v1::Run::default()
    }
}

pub fn action(Deed { memory, act, reason }: Deed) -> v1::Action {
    let other_id = act.other().map(|id| id.to_string()).unwrap_or_default();
    let common = |kind: ActionKind| v1::Action {
        kind: kind.into(),
        memory_id: memory.to_string(),
        other_id,
        reason,
        ..v1::Action::default()
    };
    match act {
        Act::Promote { from, to } => v1::Action {
            from_type: from.to_string(),
            to_type: to.to_string(),
            ..common(ActionKind::Promote)
        },
        Act::Archive => common(ActionKind::Archive),
        Act::Merge { .. } => common(ActionKind::Merge),
        Act::Flag { strength, .. } => v1::Action { strength, ..common(ActionKind::Flag) },
    }
}

pub fn read_deed(action: v1::Action) -> Result<Deed> {
    let other = || read_id("other_id", &action.other_id);
    let act = match action.kind() {
        ActionKind::Unspecified => return Err(Error::invalid("an action has no kind")),
        ActionKind::Promote => {
            Act::Promote { from: action.from_type.parse()?, to: action.to_type.parse()? }
        }
        ActionKind::Archive => Act::Archive,
        ActionKind::Merge => Act::Merge { other: other()? },
        ActionKind::Flag => Act::Flag { other: other()?, strength: action.strength },
    };
    limits::check_label("reason", &action.reason)?;
    limits::check_fraction("strength", action.strength)?;
    Ok(Deed { memory: read_id("memory_id", &action.memory_id)?, act, reason: action.reason })
}

impl TryFrom<v1::Lifecycle> for Settings {
    type Error = Error;

    fn try_from(lifecycle: v1::Lifecycle) -> Result<Self> {
        let read = |(key, json): (String, String)| {
            Ok((key, serde_json::from_str(&json).map_err(Error::internal)?))
        };
        Self::with(&lifecycle.settings.into_iter().map(read).collect::<Result<BTreeMap<_, _>>>()?)
    }
}
