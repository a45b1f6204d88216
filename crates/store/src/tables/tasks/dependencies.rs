//! Which tasks wait for which.

use itertools::Itertools as _;
use scrubjay_core::{
    Principal, Result, Role,
    task::{Task, TaskId},
};

use crate::{
    Reader, Writer,
    row::Row,
    sql::{Sql, sql},
};

/// Selects a task's dependencies that are not done, or not there.
pub(super) fn unmet(tenant: Sql, task_id: Sql) -> Sql {
    sql!(
        "SELECT d.depends_on FROM task_dependencies d WHERE d.tenant = ? AND d.task_id = ? \
         AND NOT EXISTS (\
            SELECT 1 FROM tasks n WHERE n.tenant = d.tenant AND n.id = d.depends_on AND n.status = 'done')",
        tenant,
        task_id,
    )
}

impl Reader {
    pub async fn unmet_dependencies(&mut self, id: &TaskId) -> Result<Vec<TaskId>> {
        let query = sql!("? ORDER BY 1", unmet((&self.tenant).into(), id.into()));
        self.session.fetch(query, Row::next).await
    }

    /// Those of `ids` that name a task which the caller may see.
    pub async fn known_tasks(&mut self, caller: &Principal, ids: &[TaskId]) -> Result<Vec<TaskId>> {
        let is_open = self.task_is_open_to(caller, Role::Reader);
        let query = |ids| sql!("SELECT id FROM tasks t WHERE ? AND id IN ?", is_open.clone(), ids);
        self.session.fetch_by(ids, query, Row::next).await
    }

    /// Those of `candidates` that wait for `id`, directly or through others.
    pub async fn dependants_among(
        &mut self,
        id: &TaskId,
        candidates: &[TaskId],
    ) -> Result<Vec<TaskId>> {
        let tenant = &self.tenant;
        let query = |candidates| {
            sql!(
                "WITH RECURSIVE waiting (id) AS (\
                    SELECT task_id FROM task_dependencies WHERE tenant = ? AND depends_on = ? \
                    UNION SELECT d.task_id FROM waiting w CROSS JOIN task_dependencies d \
                    WHERE d.tenant = ? AND d.depends_on = w.id) \
                 SELECT id FROM waiting WHERE id IN ?",
                tenant,
                id,
                tenant,
                candidates,
            )
        };
        self.session.fetch_by(candidates, query, Row::next).await
    }

    pub(super) async fn fill_dependencies(&mut self, tasks: &mut [Task]) -> Result<()> {
        let (tenant, ids) = (&self.tenant, tasks.iter().map(|task| task.id.clone()).collect_vec());
        let query = |ids| {
            sql!(
                "SELECT task_id, depends_on FROM task_dependencies WHERE tenant = ? AND task_id IN ? \
                 ORDER BY task_id, depends_on",
                tenant,
                ids,
            )
        };
        let pairs: Vec<(TaskId, TaskId)> =
            self.session.fetch_by(&ids, query, |row| Ok((row.next()?, row.next()?))).await?;
        let mut by_task = pairs.into_iter().into_group_map();
        for task in tasks {
            task.depends_on = by_task.remove(&task.id).unwrap_or_default();
        }
        Ok(())
    }
}

impl Writer {
    pub async fn add_dependencies(&mut self, id: &TaskId, others: &[TaskId]) -> Result<()> {
        let rows = others.iter().map(|other| sql!("(?, ?, ?)", &self.tenant, id, other)).collect();
        let statement = |rows| {
            sql!(
                "INSERT INTO task_dependencies (tenant, task_id, depends_on) VALUES ? ON CONFLICT DO NOTHING",
                rows,
            )
        };
        self.session.insert(rows, statement).await
    }

    pub async fn remove_dependencies(&mut self, id: &TaskId, others: &[TaskId]) -> Result<()> {
        let statement = sql!(
            "DELETE FROM task_dependencies WHERE tenant = ? AND task_id = ? AND depends_on IN ?",
            &self.tenant,
            id,
            Sql::list(others),
        );
        self.session.execute(statement).await.map(drop)
    }
}
