//! The background work that a change calls for.

use scrubjay_core::{Memory, bus::Step};
use scrubjay_store::Work;

use super::edits::reads_differently;

pub(crate) fn work(step: Step, memory: &Memory, trace: &str) -> Work {
    let (tenant, owner) = (memory.tenant.clone(), memory.owner.clone());
    Work { step, memory_id: memory.id, tenant, owner, trace: trace.to_owned() }
}

pub(crate) fn steps_between(old: &Memory, new: &Memory) -> impl Iterator<Item = Step> + use<> {
    let text_changed =
        new.body.content != old.body.content || new.body.heading() != old.body.heading();
    // Graph work follows embedding in any case.
    let next = if text_changed {
        Some(Step::Embed)
    } else {
        reads_differently(&old.body, &new.body).then_some(Step::Graph)
    };
    [Step::Index].into_iter().chain(next)
}
