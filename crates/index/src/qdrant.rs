//! The index on Qdrant: one collection for all tenants, with a point for each passage.

mod attributes;
mod collection;
mod examine;
mod fault;
mod field;
mod points;
mod rarities;
mod search;
mod server;
mod write;

use async_trait::async_trait;
use scrubjay_core::{
    MemoryId, Result, TenantId, Vector,
    embedder::Model,
    index::{Candidate, Change, Index, Match, Probe, Scope},
    text::Term,
};

use self::{collection::Collection, server::Server};

pub struct QdrantIndex(Collection);

impl QdrantIndex {
    /// Takes `http(s)://host:6334/COLLECTION`. Nothing is connected or made until it is needed.
    pub fn new(url: &str, api_key: Option<&str>) -> Result<Self> {
        let (server, name) = Server::parse(url, api_key)?;
        Ok(Self(Collection::new(server, name)))
    }
}

#[async_trait]
impl Index for QdrantIndex {
    async fn stamp(&self) -> Result<Option<String>> {
        Ok(self.0.stamp().await?)
    }

    async fn set_stamp(&self, stamp: &str) -> Result<()> {
        // With no second try: a collection that had to be made again lacks what was stamped.
        Ok(self.0.attempt(self.0.set_stamp(stamp)).await?)
    }

    async fn write(&self, tenant: &TenantId, changes: Vec<Change>) -> Result<()> {
        let attempt = || self.0.attempt(write::apply(&self.0, tenant, &changes));
        match attempt().await {
            Err(fault) if fault.is_missing_part() => Ok(attempt().await?),
            outcome => Ok(outcome?),
        }
    }

    async fn match_terms(&self, scope: &Scope, terms: &[Term], limit: usize) -> Result<Vec<Match>> {
        Ok(self.0.attempt(search::match_terms(&self.0, scope, terms, limit)).await?)
    }

    async fn match_vector(
        &self,
        scope: &Scope,
        model: &Model,
        vector: &Vector,
        limit: usize,
    ) -> Result<Vec<Match>> {
        Ok(self.0.attempt(search::match_vector(&self.0, scope, model, vector, limit)).await?)
    }

    async fn examine(&self, scope: &Scope, probe: Probe) -> Result<Vec<Candidate>> {
        Ok(self.0.attempt(examine::candidates(&self.0, scope, &probe)).await?)
    }

    async fn rarities(&self, scope: &Scope, terms: &[Term]) -> Result<Vec<Option<f32>>> {
        Ok(self.0.attempt(rarities::of_terms(&self.0, scope, terms)).await?)
    }

    async fn ids(&self, tenant: &TenantId) -> Result<Vec<MemoryId>> {
        Ok(self.0.attempt(search::ids(&self.0, tenant)).await?)
    }

    async fn scrub(&self) -> Result<bool> {
        Ok(false)
    }
}
