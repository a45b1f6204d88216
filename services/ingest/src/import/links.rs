//! Imported links.

use scrubjay_core::{
    Error, MemoryId, Result,
    graph::{Link, Relation, Tie},
    limits,
    text::preview,
};
use scrubjay_proto::{
    convert::{Enumeration as _, read_time},
    v1::{self, ImportResult},
};
use scrubjay_store::{Cause, Supersession};

use super::Import;
use crate::changes::supersession;

impl Import {
    pub(super) async fn take_link(&mut self, given: v1::Link) -> Result<ImportResult> {
        let v1::Link { strength, inferred, .. } = given;
        let relation = Relation::read("relation", given.relation)?.unwrap_or(Relation::RelatesTo);
        let created_at = read_time("created_at", given.created_at)?.unwrap_or(self.changes.now);
        limits::check_fraction("strength", strength)?;
        let ends = self.end(&given.source_id)?.zip(self.end(&given.target_id)?);
        if given.source_id == given.target_id || ends.is_some_and(|(from, to)| from == to) {
            return Err(Error::invalid("a memory cannot be linked to itself"));
        }
        let Some((from, to)) = ends else { return Ok(ImportResult::Added) };
        self.save_memories().await?;

        let tie = Tie { link: Link { from, to, relation, strength }, inferred, created_at };
        let mut held = self.changes.writer.ties(&[from]).await?;
        held.retain(|each| each.link.other_than(from) == to);
        // The graph may have got there first, and what was stated outranks what it infers.
        let is_same =
            |each: &Tie| each.link.key() == tie.link.key() && (inferred || !each.inferred);
        if held.iter().any(is_same) || self.was_withdrawn(tie.link, &held).await? {
            return Ok(ImportResult::Present);
        }
        if relation == Relation::Supersedes {
            self.supersede(&tie).await?;
        }
        self.changes.writer.tie(&tie).await?;
        Ok(ImportResult::Added)
    }

    /// Nothing for a memory that a dry run only takes to be stored.
    fn end(&self, former_id: &str) -> Result<Option<MemoryId>> {
        match self.known.get(former_id) {
            None if !self.assumed.contains(former_id) => Err(Error::invalid(format!(
                "the link leads to {:?}, which is not a memory of yours",
                preview(former_id, 60),
            ))),
            id => Ok(id.copied()),
        }
    }

    /// Whether the owner has settled this conflict, or undone this replacement, since importing it.
    async fn was_withdrawn(&mut self, link: Link, held: &[Tie]) -> Result<bool> {
        Ok(matches!(link.relation, Relation::Contradicts | Relation::Supersedes)
            && held.iter().all(|tie| tie.link.relation != Relation::Supersedes)
            && self.changes.writer.is_ruled_on([link.from, link.to]).await?)
    }

    async fn supersede(&mut self, tie: &Tie) -> Result<()> {
        let (Link { from, to, .. }, changes) = (tie.link, &mut self.changes);
        if changes.leads_to(from, to).await? {
            return Err(Error::invalid("each of the two memories would replace the other"));
        }
        let stated = supersession(to, &changes.own_one(from).await?, tie.created_at);
        let cause = if tie.inferred { Cause::Inferred } else { Cause::Stated };
        changes.supersede(&[Supersession { cause, ..stated }]).await
    }
}
