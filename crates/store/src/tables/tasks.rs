//! Tasks. The modules below hold their dependencies, locks and events.

mod dependencies;
mod events;
mod locks;

use jiff::Timestamp;
use scrubjay_core::{
    Principal, ProjectId, Result, Role,
    task::{Task, TaskId, TaskStatus},
};

pub use self::locks::LockKey;
use super::access::Viewer;
use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// Which tasks are wanted. Each field that is set narrows them.
#[derive(Debug, Default)]
pub struct TaskFilter {
    pub id: Option<TaskId>,
    pub status: Option<TaskStatus>,
    /// This project's, and those with none.
    pub project: Option<ProjectId>,
    pub assignee: Option<String>,
    /// Those that can be claimed at this time.
    pub ready_at: Option<Timestamp>,
}

impl TaskFilter {
    fn condition(&self) -> Sql {
        let conditions = [
            self.id.as_ref().map(|id| sql!("AND t.id = ?", id)),
            self.status.map(|status| sql!("AND t.status = ?", status)),
            self.project.as_ref().map(|project| sql!("AND t.project IN (?, '')", project)),
            self.assignee.as_ref().map(|assignee| sql!("AND t.assignee = ?", assignee)),
            self.ready_at.map(|now| {
                // The first term is the condition of the index `tasks_open`.
                sql!(
                    "AND t.status IN ('todo', 'in_progress') \
                     AND (t.status = 'todo' OR t.lease_expires_at <= ?) AND NOT EXISTS (?)",
                    now,
                    dependencies::unmet(sql!("t.tenant"), sql!("t.id")),
                )
            }),
        ];
        Sql::join(" ", conditions.into_iter().flatten())
    }
}

impl Reader {
    pub async fn task(&mut self, caller: &Principal, id: &TaskId) -> Result<Option<Task>> {
        Ok(self.select_tasks(caller, Role::Reader, sql!("AND t.id = ?", id)).await?.pop())
    }

    /// Newest first, from below a time of creation and an id.
    pub async fn tasks(
        &mut self,
        caller: &Principal,
        filter: &TaskFilter,
        before: Option<(Timestamp, String)>,
        limit: usize,
    ) -> Result<Vec<Task>> {
        let before = before.map(|(time, id)| sql!("AND (t.created_at, t.id) < (?, ?)", time, id));
        let rest = sql!(
            "? ? ORDER BY t.created_at DESC, t.id DESC LIMIT ?",
            filter.condition(),
            before.unwrap_or_default(),
            limit,
        );
        self.select_tasks(caller, Role::Reader, rest).await
    }

    /// The oldest task that is not meant for another actor. One in progress is meant for nobody.
    pub async fn oldest_task_for(
        &mut self,
        caller: &Principal,
        actor: &str,
        filter: &TaskFilter,
    ) -> Result<Option<Task>> {
        let rest = sql!(
            "? AND (t.assignee IN ('', ?) OR t.status = 'in_progress') ORDER BY t.created_at, t.id LIMIT 1",
            filter.condition(),
            actor,
        );
        Ok(self.select_tasks(caller, Role::Writer, rest).await?.pop())
    }

    /// The condition that the caller has `role` for the task `t`, which belongs to its project.
    fn task_is_open_to(&self, caller: &Principal, role: Role) -> Sql {
        sql!("t.tenant = ? AND ?", &self.tenant, Viewer::from(caller).has_role(&sql!("t"), role))
    }

    async fn select_tasks(
        &mut self,
        caller: &Principal,
        role: Role,
        rest: Sql,
    ) -> Result<Vec<Task>> {
        let query = sql!(
            "SELECT id, title, description, nullif(project, ''), status, assignee, retry_count, \
             version, creator, created_at, updated_at, lease_expires_at FROM tasks t WHERE ? ?",
            self.task_is_open_to(caller, role),
            rest,
        );
        let mut tasks = self.session.fetch(query, read).await?;
        self.fill_dependencies(&mut tasks).await?;
        Ok(tasks)
    }
}

impl Writer {
    /// Adds a task without its dependencies. Returns false if its id is taken.
    pub async fn insert_task(&mut self, task: &Task) -> Result<bool> {
        self.register_tenant().await?;
        self.open_projects(&task.project).await?;
        self.touch("task", [&task.id]);
        let statement = sql!(
            "INSERT INTO tasks (tenant, id, title, description, project, status, assignee, \
             retry_count, version, creator, created_at, updated_at, lease_expires_at) \
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            &self.tenant,
            &task.id,
            &task.title,
            &task.description,
            task.project.as_ref().map_or("", ProjectId::as_str),
            task.status,
            &task.assignee,
            task.retry_count,
            task.version,
            &task.creator,
            task.created_at,
            task.updated_at,
            task.lease_expires_at,
        );
        Ok(self.session.execute(statement).await? == 1)
    }

    /// Saves what a transition, a claim or a renewal changes.
    pub async fn update_task(&mut self, task: &Task) -> Result<()> {
        let statement = sql!(
            "UPDATE tasks SET status = ?, assignee = ?, retry_count = ?, version = ?, \
             updated_at = ?, lease_expires_at = ? WHERE tenant = ? AND id = ?",
            task.status,
            &task.assignee,
            task.retry_count,
            task.version,
            task.updated_at,
            task.lease_expires_at,
            &self.tenant,
            &task.id,
        );
        self.session.execute(statement).await.map(drop)
    }
}

fn read(row: &mut Row) -> Result<Task> {
    Ok(Task {
        id: row.next()?,
        title: row.next()?,
        description: row.next()?,
        project: row.next()?,
        status: row.next()?,
        assignee: row.next()?,
        retry_count: row.next()?,
        version: row.next()?,
        creator: row.next()?,
        created_at: row.next()?,
        updated_at: row.next()?,
        lease_expires_at: row.next()?,
        depends_on: Vec::new(),
    })
}
