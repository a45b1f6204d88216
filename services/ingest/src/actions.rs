//! Carrying out what a run of the consolidator has decided.

mod undo;

use scrubjay_core::{
    Body, Memory, MemoryId, Result, RunId,
    graph::{Link, Relation, Tie},
    lifecycle::{Act, Deed, MemoryType, Retention, Settings},
};
use scrubjay_store::{Action, Before, Cause, Supersession};
use uuid::Uuid;

use crate::changes::{Changes, supersession};

/// A link as an action left it, and its strength before.
type LinkChange = (Link, Option<f64>);

impl Changes {
    pub(crate) async fn act(
        &mut self,
        run: RunId,
        deeds: Vec<Deed>,
        settings: &Settings,
    ) -> Result<()> {
        let mut log = Vec::new();
        for deed in deeds {
            // Read afresh, so that a second merge into one survivor adds to the first.
            let memory = self.own_one(deed.memory).await?;
            let (version, stability) = (memory.version, memory.retention.stability);
            let links = match deed.act {
                Act::Promote { to, .. } => {
                    self.retype(memory, to, settings.initial_stability(to)).await?;
                    Vec::new()
                }
                Act::Archive => self.archive(memory).await.map(|()| Vec::new())?,
                Act::Merge { other } => match self.merge(memory, other).await? {
                    Some(copied) => copied,
                    None => continue,
                },
                Act::Flag { other, strength } => self.flag(memory.id, other, strength).await?,
            };
            log.push(Action {
                id: Uuid::now_v7(),
                run,
                owner: self.caller.user.clone(),
                deed,
                before: Some(Before { version, stability, links }),
                created_at: self.now,
                undone_at: None,
            });
        }
        self.writer.log_actions(&log).await
    }

    pub(crate) async fn archive(&mut self, memory: Memory) -> Result<()> {
        let body = Body { archived: true, ..memory.body.clone() };
        self.revise(memory, body).await
    }

    async fn retype(&mut self, memory: Memory, to: MemoryType, stability: f64) -> Result<()> {
        let (mut body, retention) =
            (memory.body.clone(), Retention { stability, ..memory.retention });
        body.facets.memory_type = to.to_string();
        self.revise_with(memory, body, retention).await
    }

    /// Returns the links that the survivor gained, or nothing if the two cannot be one.
    async fn merge(
        &mut self,
        survivor: Memory,
        other: MemoryId,
    ) -> Result<Option<Vec<LinkChange>>> {
        let (id, other) = (survivor.id, self.own_one(other).await?);
        let are_current = survivor.is_current(self.now) && other.is_current(self.now);
        let Some(body) = survivor.joined_with(&other).filter(|_| are_current) else {
            return Ok(None);
        };
        let replacement =
            Supersession { cause: Cause::Merge, ..supersession(other.id, &survivor, self.now) };
        self.revise(survivor, body).await?;
        let gained = self.copy_links(other.id, id).await?;
        self.supersede(&[replacement]).await?;
        self.archive(other).await?;
        Ok(Some(gained))
    }

    /// The stronger of two equal links stays. Nothing is said in a teammate's name, or against a ruling.
    async fn copy_links(&mut self, from: MemoryId, to: MemoryId) -> Result<Vec<LinkChange>> {
        let (held, ties) = (self.writer.ties(&[to]).await?, self.writer.ties(&[from]).await?);
        let sources = self
            .writer
            .load(&Vec::from_iter(ties.iter().map(|tie| tie.link.from)), self.now)
            .await?;
        let mut changed = Vec::new();
        for tie in ties {
            let is_own = sources
                .iter()
                .any(|each| each.id == tie.link.from && each.owner == self.caller.user);
            let moved = |end| if end == from { to } else { end };
            let link = Link { from: moved(tie.link.from), to: moved(tie.link.to), ..tie.link };
            let strength_of =
                |key| held.iter().find(|tie| tie.link.key() == key).map(|tie| tie.link.strength);
            let earlier = strength_of(link.key());
            let is_settled = link.relation == Relation::Contradicts
                && (strength_of((link.to, link.from, link.relation)).is_some()
                    || self.writer.is_ruled_on([link.from, link.to]).await?);
            if is_own
                && !is_settled
                && link.from != link.to
                && link.relation != Relation::Supersedes
                && earlier < Some(link.strength)
            {
                self.writer.tie(&Tie { link, created_at: self.now, ..tie }).await?;
                changed.push((link, earlier));
            }
        }
        Ok(changed)
    }

    async fn flag(
        &mut self,
        from: MemoryId,
        to: MemoryId,
        strength: f64,
    ) -> Result<Vec<LinkChange>> {
        self.own_one(to).await?;
        if self.writer.conflicts(&[from]).await?.iter().any(|link| link.other_than(from) == to) {
            return Ok(Vec::new());
        }
        let link = Link { from, to, relation: Relation::Contradicts, strength };
        self.writer.link(&[link], self.now).await.map(|()| vec![(link, None)])
    }
}
