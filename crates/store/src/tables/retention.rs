//! The use of memories, and the consolidator's queues.

use jiff::Timestamp;
use scrubjay_core::{Kind, Memory, MemoryId, Result, UserId, lifecycle::Fading};

use super::{access::Viewer, memories::select, selection::walks_tenant};
use crate::{
    Reader, Selection, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// The memories that a run is about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reach {
    /// Everybody's that are liable to fade.
    Fading,
    /// All of one user's.
    Owner(UserId),
}

impl Reach {
    fn condition(&self) -> Sql {
        match self {
            Self::Fading => sql!("m.fading <> 'off'"),
            Self::Owner(owner) => sql!("m.owner = ?", owner),
        }
    }
}

impl Reader {
    /// The selected memories that were used or stored last, latest first.
    pub async fn last_used(&mut self, selection: &Selection, limit: usize) -> Result<Vec<Memory>> {
        let query = sql!(
            "? AND m.reinforced_at IS NOT NULL AND ? ORDER BY m.reinforced_at DESC, m.id DESC LIMIT ?",
            select(&self.tenant, &Viewer::from(&selection.caller), selection.now),
            selection.condition(),
            limit,
        );
        let mut memories = self.fetch_memories(query).await?;
        memories.extend(self.list(selection, None, limit).await?);
        memories.sort_by_key(|memory| std::cmp::Reverse((memory.last_used_at(), memory.id)));
        memories.dedup_by_key(|memory| memory.id);
        memories.truncate(limit);
        Ok(memories)
    }

    /// Memories whose review was due by `by`, each with its place in the queue.
    pub async fn due_for_review(
        &mut self,
        reach: &Reach,
        by: Timestamp,
        after: Option<(Timestamp, MemoryId)>,
        limit: usize,
    ) -> Result<Vec<(Timestamp, MemoryId)>> {
        let query = sql!(
            "SELECT m.review_at, m.id FROM memories m WHERE m.tenant = ? AND m.review_at <= ? AND ? ? \
             ORDER BY m.review_at, m.id LIMIT ?",
            &self.tenant,
            by,
            reach.condition(),
            after
                .map(|(time, id)| sql!("AND (m.review_at, m.id) > (?, ?)", time, id))
                .unwrap_or_default(),
            limit,
        );
        self.session.fetch(query, |row| Ok((row.next()?, row.next()?))).await
    }

    /// Memories that have yet to be compared with their like, once they are embedded.
    pub async fn uncompared(
        &mut self,
        reach: &Reach,
        after: Option<MemoryId>,
        limit: usize,
    ) -> Result<Vec<MemoryId>> {
        let query = sql!(
            "SELECT m.id FROM memories m WHERE m.tenant = ? AND m.uncompared = 1 AND ? ? AND NOT EXISTS (\
                SELECT 1 FROM outbox o WHERE o.step = 'embed' AND o.memory_id = m.id) \
             ORDER BY m.id LIMIT ?",
            &self.tenant,
            reach.condition(),
            after.map(|id| sql!("AND m.id > ?", id)).unwrap_or_default(),
            limit,
        );
        self.session.fetch(query, Row::next).await
    }
}

impl Writer {
    /// Stores how these have been used, and has those that fade reviewed.
    pub async fn save_retention(&mut self, memories: &[&Memory], now: Timestamp) -> Result<()> {
        let row = |memory: &&Memory| {
            let (Memory { id, retention, body, .. }, is_due) = (memory, memory.fades());
            let review_at = (is_due && !body.archived).then_some(now);
            sql!(
                "(?, ?, ?, ?, ?)",
                id,
                retention.stability,
                retention.recall_count,
                retention.reinforced_at,
                review_at
            )
        };
        let tenant = self.tenant.clone();
        let statement = |rows| {
            sql!(
                "WITH new (id, stability, recall_count, reinforced_at, review_at) AS (VALUES ?) \
                 UPDATE memories SET stability = new.stability, recall_count = new.recall_count, \
                    reinforced_at = new.reinforced_at, review_at = new.review_at \
                 FROM new WHERE memories.tenant = ? AND memories.id = new.id",
                rows,
                &tenant,
            )
        };
        self.session.insert(memories.iter().map(row).collect(), statement).await
    }

    /// Sets when each is next to be reviewed, if ever.
    pub async fn schedule_reviews(
        &mut self,
        reviews: &[(MemoryId, Option<Timestamp>)],
    ) -> Result<()> {
        let tenant = self.tenant.clone();
        let statement = |rows| {
            sql!(
                "WITH new (id, review_at) AS (VALUES ?) UPDATE memories SET review_at = new.review_at \
                 FROM new WHERE memories.tenant = ? AND memories.id = new.id",
                rows,
                &tenant,
            )
        };
        let rows = reviews.iter().map(|&(id, time)| sql!("(?, ?)", id, time)).collect();
        self.session.insert(rows, statement).await
    }

    /// Has those of `ids` that fade reviewed at the next run.
    pub async fn review_soon(&mut self, ids: &[MemoryId], now: Timestamp) -> Result<()> {
        let tenant = self.tenant.clone();
        let statement = |ids| {
            sql!(
                "UPDATE memories SET review_at = ? WHERE tenant = ? AND id IN ? AND fading <> 'off' AND archived = 0",
                now,
                &tenant,
                ids,
            )
        };
        self.session.execute_by(ids, statement).await
    }

    pub async fn mark_compared(&mut self, ids: &[MemoryId]) -> Result<()> {
        let tenant = self.tenant.clone();
        let statement = |ids| {
            sql!("UPDATE memories SET uncompared = 0 WHERE tenant = ? AND id IN ?", &tenant, ids)
        };
        self.session.execute_by(ids, statement).await
    }

    /// Puts memories back in both queues, as a change of the rules calls for.
    pub async fn review_all(&mut self, reach: &Reach, now: Timestamp) -> Result<()> {
        let statement = sql!(
            "UPDATE memories AS m SET uncompared = 1, review_at = CASE WHEN fading <> 'off' THEN ? END \
             WHERE tenant = ? AND ? AND ? AND archived = 0 AND kind IN ?",
            now,
            &self.tenant,
            walks_tenant(),
            reach.condition(),
            Sql::list(Kind::FADING),
        );
        self.session.execute(statement).await.map(drop)
    }

    /// Brings the tenant's stored memories under its policy of letting facts fade, or out from it.
    /// Their curves start now, or most would be forgotten at once.
    pub(super) async fn apply_fading_policy(&mut self, is_on: bool, now: Timestamp) -> Result<()> {
        let (from, to) =
            if is_on { (Fading::Off, Fading::Policy) } else { (Fading::Policy, Fading::Off) };
        let statement = sql!(
            "UPDATE memories AS m SET fading = ?, review_at = ?, reinforced_at = coalesce(?, reinforced_at) \
             WHERE tenant = ? AND ? AND fading = ? AND kind IN ?",
            to,
            is_on.then_some(now),
            is_on.then_some(now),
            &self.tenant,
            walks_tenant(),
            from,
            Sql::list(Kind::FADING),
        );
        self.session.execute(statement).await.map(drop)
    }
}
