//! What a user has shared, for an admin to settle after they have left. No pool is asked.

use jiff::Timestamp;
use scrubjay_core::{Memory, MemoryId, ProjectId, Result, UserId};

use super::{access::Viewer, accounts::Weighing, memories::select, selection::walks_tenant};
use crate::{
    Writer,
    knowledge::Base,
    row::Row,
    sql::{Sql, sql},
};

impl Writer {
    /// By id.
    pub async fn memories_shared_by(
        &mut self,
        owner: &UserId,
        project: Option<&ProjectId>,
        after: Option<MemoryId>,
        limit: usize,
        now: Timestamp,
    ) -> Result<Vec<Memory>> {
        let query = sql!(
            "? AND ? AND ? AND m.id > ? ORDER BY m.id LIMIT ?",
            select(&self.tenant, &Viewer::owner(), now),
            walks_tenant(),
            shared_by(owner, project),
            after.map(|id| id.to_string()).unwrap_or_default(),
            limit,
        );
        self.fetch_memories(query).await
    }

    pub async fn bases_shared_by(
        &mut self,
        owner: &UserId,
        project: Option<&ProjectId>,
    ) -> Result<Vec<Base>> {
        let query = sql!(
            "SELECT body FROM knowledge_bases m WHERE m.tenant = ? AND ?",
            &self.tenant,
            shared_by(owner, project),
        );
        self.session.fetch(query, Row::next).await
    }

    pub async fn owns_base_named(&mut self, owner: &UserId, name: &str) -> Result<bool> {
        let query = sql!(
            "SELECT count(*) FROM knowledge_bases WHERE name = ? AND owner = ? AND tenant = ?",
            name,
            owner,
            &self.tenant,
        );
        self.session.fetch_one(query, Row::next).await
    }

    /// Gives a memory away. An owner reads earlier versions, so those of another pool are deleted.
    pub async fn change_owner(&mut self, memory: &Memory, heir: &UserId) -> Result<()> {
        let versions = self.versions(memory, memory.version, usize::MAX).await?;
        let hidden = versions.iter().filter(|earlier| earlier.pool() != memory.pool());
        let hidden = Sql::list(hidden.map(|earlier| earlier.version));
        let (tenant, id) = (self.tenant.clone(), memory.id);
        self.weigh(&[id], Weighing::Removed).await?;
        for statement in [
            sql!(
                "DELETE FROM versions WHERE tenant = ? AND memory_id = ? AND version IN ?",
                &tenant,
                id,
                hidden
            ),
            sql!("UPDATE memories SET owner = ? WHERE tenant = ? AND id = ?", heir, &tenant, id),
            sql!(
                "UPDATE outbox SET owner = ? WHERE tenant = ? AND owner = ? AND memory_id = ?",
                heir,
                &tenant,
                &memory.owner,
                id
            ),
        ] {
            self.session.execute(statement).await?;
        }
        self.weigh(&[id], Weighing::Added).await
    }
}

fn shared_by(owner: &UserId, project: Option<&ProjectId>) -> Sql {
    let project = project.map(|project| sql!("AND m.project = ?", project)).unwrap_or_default();
    sql!("m.owner = ? AND m.visibility = 'shared' ?", owner, project)
}
