//! Entities, facts and conflicts, worded for a person at a terminal.

use itertools::Itertools as _;
use scrubjay_proto::v1::{Community, Conflict, Entity, Fact, Neighbour};

use super::{OPENING_CHARS, day, entry};

pub(crate) fn entity(Entity { name, r#type, aliases, mentions, .. }: &Entity) -> String {
    let others = aliases.iter().map(|alias| format!(", also {alias}")).join("");
    format!("{name}  ({type}{others})  mentions: {mentions}")
}

pub(crate) fn fact(fact: &Fact) -> String {
    let Fact { subject, relation, object, sources, .. } = fact;
    let (from, to) = (day(fact.valid_from).unwrap_or_default(), day(fact.valid_to));
    let sources = sources.iter().map(|source| format!("{} by {}", source.memory_id, source.owner));
    format!(
        "{from} to {:10}  {subject} {relation} {object}  ({})",
        to.as_deref().unwrap_or("now"),
        sources.format(", ")
    )
}

pub(crate) fn neighbour(Neighbour { name, r#type, depth, via, .. }: &Neighbour) -> String {
    let through = if *depth > 1 { format!(", through {via}") } else { String::new() };
    format!("{name}  ({type}{through})")
}

pub(crate) fn community(Community { name, size, entities, .. }: &Community) -> String {
    format!("{name}  ({size} entities)\n    {}", entities.join(", "))
}

pub(crate) fn conflict(Conflict { older, newer, .. }: &Conflict) -> String {
    let sides = [(older, "older"), (newer, "newer")].into_iter();
    sides.filter_map(|(memory, side)| Some(entry(memory.as_ref()?, side, OPENING_CHARS))).join("\n")
}
