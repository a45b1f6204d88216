//! The consolidator's log.

use jiff::Timestamp;
use scrubjay_core::{Result, RunId, UserId, lifecycle::Run};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

impl Reader {
    /// The runs that covered `user`'s memories, with ids below `before`, newest first.
    pub async fn runs(
        &mut self,
        user: &UserId,
        with_purges: bool,
        before: Option<RunId>,
        limit: usize,
    ) -> Result<Vec<Run>> {
        let before = before.map(|id| sql!("AND id < ?", id)).unwrap_or_default();
        let condition = sql!("AND reshapes >= ? ?", !with_purges, before);
        self.select_runs(user, condition, limit).await
    }

    pub async fn run(&mut self, user: &UserId, id: RunId) -> Result<Option<Run>> {
        Ok(self.select_runs(user, sql!("AND id = ?", id), 1).await?.pop())
    }

    pub async fn last_reshaping(&mut self, user: &UserId) -> Result<Option<Run>> {
        Ok(self.select_runs(user, sql!("AND reshapes = 1"), 1).await?.pop())
    }

    async fn select_runs(
        &mut self,
        user: &UserId,
        condition: Sql,
        limit: usize,
    ) -> Result<Vec<Run>> {
        let query = sql!(
            "SELECT id, nullif(owner, ''), started_at, nullif(finished_at, 0), reshapes, purged FROM runs \
             WHERE tenant = ? AND (owner = '' OR owner = ?) ? ORDER BY id DESC LIMIT ?",
            &self.tenant,
            user,
            condition,
            limit,
        );
        let read = |row: &mut Row| {
            Ok(Run {
                id: row.next()?,
                owner: row.next()?,
                started_at: row.next()?,
                finished_at: row.next()?,
                reshapes: row.next()?,
                purged: row.next()?,
            })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    /// Logs a run, or how far one has come.
    pub async fn save_run(&mut self, run: &Run) -> Result<()> {
        self.register_tenant().await?;
        let statement = sql!(
            "INSERT INTO runs (tenant, id, owner, started_at, finished_at, reshapes, purged) \
             VALUES (?, ?, ?, ?, ?, ?, ?) \
             ON CONFLICT (tenant, id) DO UPDATE SET finished_at = excluded.finished_at, purged = excluded.purged",
            &self.tenant,
            run.id,
            run.owner.as_ref().map_or("", UserId::as_str),
            run.started_at,
            run.finished_at.unwrap_or(Timestamp::UNIX_EPOCH),
            run.reshapes,
            run.purged,
        );
        self.session.execute(statement).await.map(drop)
    }
}
