//! Links that users make and remove.

use scrubjay_core::{
    Error, ErrorKind, MemoryId, Principal, Result,
    graph::{Link, Relation, Tie},
};
use scrubjay_proto::{
    convert::{self, Enumeration as _, read_fraction, read_id},
    v1::{self, LinkMemoriesRequest, UnlinkMemoriesRequest, UnlinkMemoriesResponse},
};
use scrubjay_store::Durability;

use crate::{Ingest, changes::Changes};

impl Ingest {
    pub(crate) async fn link(
        &self,
        caller: Principal,
        request: LinkMemoriesRequest,
    ) -> Result<v1::Link> {
        let (from, to, relation) = read(&request.source_id, &request.target_id, request.relation)?;
        let strength = read_fraction("strength", request.strength)?.unwrap_or(1.0);
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let link = Link { from, to, relation, strength };
        let earlier = changes.tie_of(link.key()).await?;
        let tie = Tie {
            link,
            inferred: false,
            created_at: earlier.map_or(changes.now, |tie| tie.created_at),
        };
        changes.tie(&tie).await?;
        self.relay.commit(changes.writer).await?;
        Ok(convert::link(tie))
    }

    pub(crate) async fn unlink(
        &self,
        caller: Principal,
        request: UnlinkMemoriesRequest,
    ) -> Result<UnlinkMemoriesResponse> {
        let key @ (from, to, relation) =
            read(&request.source_id, &request.target_id, request.relation)?;
        let mut changes = Changes::begin(&self.store, caller, Durability::Synced).await?;
        let pair = changes.visible_pair([from, to]).await?;
        let deleted = pair.is_some() && changes.tie_of(key).await?.is_some();
        if deleted {
            pair.iter().try_for_each(|pair| changes.require_say_in(pair))?;
            changes.writer.touch("memory", [from, to]);
            // Whoever is contradicted or replaced has a say too.
            if !matches!(relation, Relation::Contradicts | Relation::Supersedes) {
                changes.own_one(from).await?;
            }
            changes.untie(key).await?;
            self.relay.commit(changes.writer).await?;
        }
        Ok(UnlinkMemoriesResponse { deleted })
    }
}

type Key = (MemoryId, MemoryId, Relation);

impl Changes {
    /// Links a memory of the caller's to one that they can see.
    pub(crate) async fn tie(&mut self, tie: &Tie) -> Result<()> {
        let Link { from, to, relation, .. } = tie.link;
        let source = self.own_one(from).await?;
        self.require_writer(&source.body)?;
        self.writer.get(&self.caller, to, self.now).await?;
        self.writer.touch("memory", [from, to]);
        if relation == Relation::Supersedes {
            // Of a ring of replacements, none would be found.
            if self.leads_to(from, to).await? {
                let message =
                    format!("memory {from} is itself superseded by {to}: remove that link first");
                return Err(Error::new(ErrorKind::Conflict, message).because("superseded"));
            }
            self.replace(&[to], &source).await?;
        }
        self.writer.tie(tie).await?;
        self.writer.review_soon(&[from, to], self.now).await
    }

    pub(crate) async fn untie(&mut self, (from, to, relation): Key) -> Result<()> {
        match relation {
            Relation::Supersedes => self.reinstate(to, Some(from)).await,
            Relation::Contradicts => self.writer.settle_conflict([to, from], self.now).await,
            _ => self.writer.untie(from, to, relation).await,
        }
    }

    async fn tie_of(&mut self, key: Key) -> Result<Option<Tie>> {
        Ok(self.writer.ties(&[key.0]).await?.into_iter().find(|tie| tie.link.key() == key))
    }
}

fn read(source_id: &str, target_id: &str, relation: i32) -> Result<Key> {
    let (from, to) = (read_id("source_id", source_id)?, read_id("target_id", target_id)?);
    if from == to {
        return Err(Error::invalid("a memory cannot be linked to itself"));
    }
    Ok((from, to, Relation::read("relation", relation)?.unwrap_or(Relation::RelatesTo)))
}
