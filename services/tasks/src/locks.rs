//! Taking and releasing locks on paths.

use jiff::Timestamp;
use scrubjay_core::{
    Principal, Result, limits,
    page::Page,
    task::{Lock, LockPath, Task},
    time,
};
use scrubjay_proto::{
    convert::read_optional,
    v1::{
        AcquireLocksRequest, AcquireLocksResponse, ListLocksRequest, ListLocksResponse,
        ReleaseLocksRequest, ReleaseLocksResponse,
    },
};
use scrubjay_store::tasks::LockKey;
use uuid::Uuid;

use crate::{
    Board,
    change::{Change, conflict, find},
    input, wire,
};

/// The most that a new lock is compared with.
const HELD_LOCKS: usize = 10_000;

impl Board {
    pub(crate) async fn acquire(
        &self,
        caller: Principal,
        request: AcquireLocksRequest,
    ) -> Result<AcquireLocksResponse> {
        let (paths, lease) = (input::paths(&request.paths)?, input::lease(request.lease_seconds)?);
        let mut change = self.begin(caller).await?;
        let task = change.task(&request.id, request.expected_version).await?;
        change.check_lease(&task)?;
        let expires_at = lease.map(|lease| change.now + lease).or(task.lease_expires_at);
        let locks = wire::locks(change.lock(&task, paths, expires_at).await?, change.now);
        change.commit(AcquireLocksResponse { locks, redactions: Vec::new() }).await
    }

    pub(crate) async fn release(
        &self,
        caller: Principal,
        request: ReleaseLocksRequest,
    ) -> Result<ReleaseLocksResponse> {
        // A list of blanks names no lock, and so must not read as "all".
        let paths =
            (!request.paths.is_empty()).then(|| input::paths(&request.paths)).transpose()?;
        let mut change = self.begin(caller).await?;
        let task = change.held_task(&request.id, request.expected_version).await?;
        let released = change.writer.release_locks(&task.id, paths.as_deref(), change.now).await?;
        change.commit(ReleaseLocksResponse { released: released as i32 }).await
    }

    pub(crate) async fn locks(
        &self,
        caller: Principal,
        request: ListLocksRequest,
    ) -> Result<ListLocksResponse> {
        let ListLocksRequest { page_size, page_token, task_id, history } = request;
        let page = Page::<LockKey>::new(page_size, &page_token, &("locks", &task_id, history))?;
        let (task_id, now) = (read_optional("task_id", &task_id)?, time::now());
        let mut reader = self.store.read(&caller.tenant).await?;
        if let Some(id) = &task_id {
            find(&mut reader, &caller, id).await?;
        }
        let (held_at, after) = ((!history).then_some(now), page.after.clone());
        let locks = reader.locks(&caller, task_id.as_ref(), held_at, after, page.fetch_size());
        let mut locks = wire::locks(locks.await?, now);
        let next_page_token = page.cut(
            &mut locks,
            |lock| (lock.path.clone(), lock.task_id.clone(), lock.id.clone()),
            |lock| lock.path.len(),
        )?;
        Ok(ListLocksResponse { locks, next_page_token })
    }
}

impl Change {
    /// Locks all of `paths`, or fails.
    pub(crate) async fn lock(
        &mut self,
        task: &Task,
        paths: Vec<LockPath>,
        expires_at: Option<Timestamp>,
    ) -> Result<Vec<Lock>> {
        let lock = |path| Lock {
            id: Uuid::now_v7().to_string(),
            task_id: task.id.clone(),
            path,
            is_released: false,
            created_at: self.now,
            expires_at,
        };
        let locks = Vec::from_iter(paths.into_iter().map(lock));
        self.check_free(task, &locks).await?;
        self.writer.insert_locks(&locks).await?;
        Ok(locks)
    }

    /// Fails if one of `locks` that is to be held overlaps another of them, or one held already.
    pub(crate) async fn check_free(&mut self, task: &Task, locks: &[Lock]) -> Result<()> {
        let wanted = Vec::from_iter(locks.iter().filter(|lock| lock.is_held(self.now)));
        if wanted.is_empty() {
            return Ok(());
        }
        self.writer.release_lapsed_locks(self.now).await?;
        let mut held = self.writer.rival_locks(task.project.as_ref(), self.now).await?;
        limits::check("the project", held.len() + wanted.len(), HELD_LOCKS, "locks")?;
        for lock in wanted {
            if let Some(Lock { path, task_id, .. }) =
                held.iter().find(|held| held.path.overlaps(&lock.path))
            {
                let is_seen =
                    *task_id == task.id || self.writer.task(&self.caller, task_id).await?.is_some();
                let rival = match is_seen {
                    true => format!("{:?}, a lock of task {task_id}", path.to_string()),
                    false => "a lock of a task that you cannot see".to_owned(),
                };
                let message = format!("{:?} overlaps {rival}", lock.path.to_string());
                return Err(conflict("lock_overlap", message));
            }
            held.push(lock.clone());
        }
        Ok(())
    }
}
