//! Writing memories.

use itertools::Itertools as _;
use scrubjay_core::{Memory, MemoryId, Result, Visibility};

use super::{accounts::Weighing, selection::tag_column};
use crate::{
    Writer,
    sql::{Sql, json, sql},
};

impl Writer {
    /// Stores new memories.
    pub async fn insert_memories(&mut self, memories: &[&Memory]) -> Result<()> {
        if memories.is_empty() {
            return Ok(());
        }
        self.register_tenant().await?;
        self.open_pools(memories).await?;
        let row = |memory: &&Memory| {
            let Memory { id, owner, recorded_at, .. } = memory;
            Ok(sql!(
                "(?, ?, ?, ?, ?)",
                &self.tenant,
                id,
                owner,
                *recorded_at,
                edited_values(memory)?
            ))
        };
        let rows = memories.iter().map(row).collect::<Result<_>>()?;
        let statement = |rows| {
            sql!(
                "INSERT INTO memories (tenant, id, owner, recorded_at, ?) VALUES ?",
                edited_columns(),
                rows
            )
        };
        self.session.insert(rows, statement).await?;
        let ids = memories.iter().map(|memory| memory.id).collect_vec();
        self.touch("memory", &ids);
        self.weigh(&ids, Weighing::Added).await?;
        for memory in memories {
            self.file_topic(memory, None).await?;
        }
        Ok(())
    }

    /// Overwrites a stored memory. [`Self::keep_versions`] keeps what it was.
    pub async fn update_memory(&mut self, memory: &Memory) -> Result<()> {
        self.open_pools(&[memory]).await?;
        let statement = sql!(
            "UPDATE memories SET (?) = (?) WHERE tenant = ? AND id = ?",
            edited_columns(),
            edited_values(memory)?,
            &self.tenant,
            memory.id,
        );
        self.touch("memory", [memory.id]);
        self.weigh(&[memory.id], Weighing::Removed).await?;
        self.session.execute(statement).await?;
        self.weigh(&[memory.id], Weighing::Added).await?;
        let former_name = self.unfile_topic(memory.id).await?;
        self.file_topic(memory, former_name).await
    }

    /// Deletes memories. Every row that came from them, or points at them, goes too.
    pub async fn delete_memories(&mut self, ids: &[MemoryId]) -> Result<()> {
        let tenant = self.tenant.clone();
        self.touch("memory", ids);
        self.weigh(ids, Weighing::Removed).await?;
        self.session
            .execute_by(ids, |ids| {
                sql!("DELETE FROM memories WHERE tenant = ? AND id IN ?", &tenant, ids)
            })
            .await?;
        self.blank_receipts(ids).await?;
        self.withdraw_work(ids).await
    }

    /// Timed passes and backups reach only the tenants that are listed.
    pub(crate) async fn register_tenant(&mut self) -> Result<()> {
        let statement =
            sql!("INSERT INTO tenants (id) VALUES (?) ON CONFLICT DO NOTHING", &self.tenant);
        self.session.execute(statement).await.map(drop)
    }

    async fn open_pools(&mut self, memories: &[&Memory]) -> Result<()> {
        let shared = memories.iter().filter(|memory| memory.body.visibility == Visibility::Shared);
        let projects = shared.filter_map(|memory| memory.body.project.as_ref()).unique();
        self.open_projects(projects.collect_vec()).await
    }
}

fn edited_columns() -> Sql {
    sql!(
        "version, updated_at, position, visibility, project, kind, tags, thread, thread_key, \
         fingerprint, occurred_at, holds_from, valid_to, expires_at, archived, pinned, body, \
         fading, stability, recall_count, reinforced_at, review_at, uncompared, former_id"
    )
}

fn edited_values(memory: &Memory) -> Result<Sql> {
    let Memory { body, retention, .. } = memory;
    Ok(sql!(
        "?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?",
        memory.version,
        memory.updated_at,
        memory.position,
        body.visibility,
        body.project_name(),
        body.kind,
        tag_column(body.labels()),
        &body.thread,
        memory.thread_key(),
        body.fingerprint(&memory.owner),
        body.occurred_at,
        body.valid_from.or(body.event_at),
        body.valid_to,
        body.expires_at,
        body.archived,
        body.pinned,
        json(body)?,
        retention.fading,
        retention.stability,
        retention.recall_count,
        retention.reinforced_at,
        (memory.fades() && !body.archived).then_some(memory.updated_at),
        body.kind.can_fade() && !body.archived,
        Some(body.source.former_id.clone()).filter(|id| !id.is_empty()),
    ))
}
