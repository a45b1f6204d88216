//! Bringing a place's stored reflections up to date.
//!
//! A dream ends a reflection by archiving it with a `valid_to`. One that is archived without was
//! dismissed by its owner, and is not written again for as long as it would read the same.

use itertools::Itertools as _;
use scrubjay_core::{Digest, Kind, Memory, MemoryId, Result, State, graph::EntityKey, time};
use scrubjay_proto::{
    convert::{Enumeration as _, timestamp},
    reply,
    v1::{DeleteMemoryRequest, UpdateMemoryRequest},
};
use scrubjay_store::{Selection, dreams::is_dreamt};

use super::{
    Dream, Place,
    reflection::{Author, Reflection, basis, has_basis},
};
use crate::was_made;

const MOST_READ: usize = 1_000;

impl Dream<'_> {
    /// Returns the reflections that stand for the place as it is now, new or not.
    pub(super) async fn reflect(&mut self, place: &Place) -> Result<Vec<Memory>> {
        let mut bases = self.reflect_by_rule(place).await?;
        bases.push(self.reflect_by_model(place).await?);
        let (mut journal, now) = (self.journal(place).await?, time::now());
        journal.retain(|each| each.is_current(now) && bases.iter().any(|&it| has_basis(each, it)));
        journal.reverse();
        Ok(journal)
    }

    async fn reflect_by_rule(&mut self, place: &Place) -> Result<Vec<Digest>> {
        let (journal, findings) = (self.journal(place).await?, self.findings(place).await?);
        let bases = findings.iter().map(|it| basis(&it.synthesis, &it.sources)).collect_vec();
        for old in &journal {
            if Author::Rules.wrote(old) && !bases.iter().any(|&it| has_basis(old, it)) {
                self.end(old).await?;
            }
        }
        for (finding, &basis) in findings.iter().zip(&bases) {
            if !journal.iter().any(|old| has_basis(old, basis)) {
                self.write(finding, place, Author::Rules, basis).await?;
            }
        }
        Ok(bases)
    }

    async fn reflect_by_model(&mut self, place: &Place) -> Result<Digest> {
        let dossier = self.dossier(place).await?;
        let is_done = |journal: &[Memory]| journal.iter().any(|old| has_basis(old, dossier.basis));
        if is_done(&self.journal(place).await?) {
            return Ok(dossier.basis);
        }
        let reflections = self.muse(&dossier).await;
        // Another dream may have finished during the call.
        let journal = self.journal(place).await?;
        if is_done(&journal) {
            return Ok(dossier.basis);
        }
        for old in &journal {
            if Author::Model.wrote(old) && reflections.iter().any(|new| covers(new, old)) {
                self.end(old).await?;
            }
        }
        for reflection in &reflections {
            self.write(reflection, place, Author::Model, dossier.basis).await?;
        }
        Ok(dossier.basis)
    }

    /// The reflections that no dream has ended, newest first.
    async fn journal(&self, place: &Place) -> Result<Vec<Memory>> {
        let all = self.visible(Some(place), &[Kind::Reflection]);
        let own = Selection {
            owner: Some(self.caller.user.clone()),
            only_holding: true,
            now: time::now(),
            ..all
        };
        let mut journal = self.read().await?.list(&own, None, MOST_READ).await?;
        journal.retain(is_dreamt);
        Ok(journal)
    }

    async fn end(&self, reflection: &Memory) -> Result<()> {
        let request = UpdateMemoryRequest {
            id: reflection.id.to_string(),
            state: State::Archived.to_wire(),
            valid_to: Some(timestamp(self.now)),
            ..UpdateMemoryRequest::default()
        };
        was_made(self.clients.ingest().update_memory(request).await).map(drop)
    }

    /// Ingest withdraws a stored reflection with its sources. The checks here are for a source that
    /// goes before that, as it well may while a model thinks.
    async fn write(
        &self,
        reflection: &Reflection,
        place: &Place,
        author: Author,
        basis: Digest,
    ) -> Result<()> {
        if !self.still_read(&reflection.sources).await? {
            return Ok(());
        }
        let mut ingest = self.clients.ingest();
        let stored = ingest.create_memory(reflection.request(place, author, basis)).await;
        let id = reply(stored)?.id;
        if !self.still_read(&reflection.sources).await? {
            was_made(ingest.delete_memory(DeleteMemoryRequest { id }).await)?;
        }
        Ok(())
    }

    /// Whether the dreamer can read each of them still, in the same words.
    async fn still_read(&self, sources: &[Memory]) -> Result<bool> {
        let ids = sources.iter().map(|source| source.id).collect_vec();
        let current = self.read().await?.get_many(&self.caller, &ids, time::now()).await?;
        Ok(sources.iter().all(|Memory { id, body, .. }| {
            current.get(id).is_some_and(|it| {
                (&it.body.title, &it.body.content) == (&body.title, &body.content)
            })
        }))
    }
}

/// Whether the new one takes the old one's place: it says the same, or draws on all that that did.
fn covers(new: &Reflection, old: &Memory) -> bool {
    let is_source = |id: &MemoryId| new.sources.iter().any(|source| source.id == *id);
    EntityKey::of(&new.title) == EntityKey::of(&old.body.title)
        || new.synthesis == old.body.content
        || old.body.source.derived_from.iter().all(is_source)
}
