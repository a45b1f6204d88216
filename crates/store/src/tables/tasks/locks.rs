//! Locks on paths.

use jiff::Timestamp;
use scrubjay_core::{
    Principal, ProjectId, Result, Role,
    task::{Lock, LockPath, TaskId},
};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// A lock's place in a list: its path, task and id.
pub type LockKey = (String, String, String);

impl Reader {
    /// By path. With `held_at`, only those that are held then.
    pub async fn locks(
        &mut self,
        caller: &Principal,
        task_id: Option<&TaskId>,
        held_at: Option<Timestamp>,
        after: Option<LockKey>,
        limit: usize,
    ) -> Result<Vec<Lock>> {
        let conditions = [
            Some(self.task_is_open_to(caller, Role::Reader)),
            task_id.map(|id| sql!("l.task_id = ?", id)),
            held_at.map(is_held),
            after.map(|(path, task, id)| {
                sql!("(l.path, l.task_id, l.id) > (?, ?, ?)", path, task, id)
            }),
        ];
        let conditions = Sql::join(" AND ", conditions.into_iter().flatten());
        self.select_locks(sql!("? ORDER BY l.path, l.task_id, l.id LIMIT ?", conditions, limit))
            .await
    }

    /// The held locks that a task of `project` must keep clear of. Two projects' paths are different
    /// files, while a task with no project may mean those of any.
    pub async fn rival_locks(
        &mut self,
        project: Option<&ProjectId>,
        now: Timestamp,
    ) -> Result<Vec<Lock>> {
        let project = project.map(|project| sql!("AND t.project IN (?, '')", project));
        self.select_locks(sql!("? ?", is_held(now), project.unwrap_or_default())).await
    }

    async fn select_locks(&mut self, rest: Sql) -> Result<Vec<Lock>> {
        let query = sql!(
            "SELECT l.id, l.task_id, l.path, l.released, l.created_at, l.expires_at \
             FROM task_locks l CROSS JOIN tasks t \
             WHERE l.tenant = ? AND t.tenant = l.tenant AND t.id = l.task_id AND ?",
            &self.tenant,
            rest,
        );
        let read = |row: &mut Row| {
            Ok(Lock {
                id: row.next()?,
                task_id: row.next()?,
                path: LockPath::stored(row.next()?),
                is_released: row.next()?,
                created_at: row.next()?,
                expires_at: row.next()?,
            })
        };
        self.session.fetch(query, read).await
    }
}

impl Writer {
    pub async fn insert_locks(&mut self, locks: &[Lock]) -> Result<()> {
        let row = |lock: &Lock| {
            sql!(
                "(?, ?, ?, ?, ?, ?, ?)",
                &self.tenant,
                &lock.task_id,
                &lock.id,
                &lock.path,
                lock.is_released,
                lock.created_at,
                lock.expires_at,
            )
        };
        let rows = locks.iter().map(row).collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO task_locks (tenant, task_id, id, path, released, created_at, expires_at) VALUES ?",
                rows,
            )
        };
        self.session.insert(rows, statement).await
    }

    /// Releases a task's locks on `paths`, or all that it holds, and returns how many.
    pub async fn release_locks(
        &mut self,
        id: &TaskId,
        paths: Option<&[LockPath]>,
        now: Timestamp,
    ) -> Result<usize> {
        let statement = sql!(
            "UPDATE task_locks AS l SET released = 1 WHERE tenant = ? AND task_id = ? AND ? ?",
            &self.tenant,
            id,
            is_held(now),
            paths.map(|paths| sql!("AND path IN ?", Sql::list(paths))).unwrap_or_default(),
        );
        self.session.execute(statement).await
    }

    /// Makes the end of every lapsed lease final, so that a replica whose clock is behind cannot
    /// renew a lock that has gone to another task.
    pub async fn release_lapsed_locks(&mut self, now: Timestamp) -> Result<()> {
        let statement = sql!(
            "UPDATE task_locks SET released = 1 WHERE tenant = ? AND released = 0 AND expires_at <= ?",
            &self.tenant,
            now,
        );
        self.session.execute(statement).await.map(drop)
    }

    /// Moves the end of each lease that a task still holds.
    pub async fn renew_locks(&mut self, id: &TaskId, now: Timestamp, end: Timestamp) -> Result<()> {
        let statement = sql!(
            "UPDATE task_locks SET expires_at = ? \
             WHERE tenant = ? AND task_id = ? AND released = 0 AND expires_at > ?",
            end,
            &self.tenant,
            id,
            now,
        );
        self.session.execute(statement).await.map(drop)
    }
}

fn is_held(now: Timestamp) -> Sql {
    sql!("l.released = 0 AND (l.expires_at IS NULL OR l.expires_at > ?)", now)
}
