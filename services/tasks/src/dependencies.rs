//! Which tasks wait for which. They never form a cycle.

use scrubjay_core::{
    Principal, Result, limits,
    task::{Task, TaskId},
};
use scrubjay_proto::v1::{self, AddDependenciesRequest, RemoveDependenciesRequest};

use crate::{
    Board,
    change::{Change, conflict, no_such_task},
    input, wire,
};

impl Board {
    pub(crate) async fn depend(
        &self,
        caller: Principal,
        request: AddDependenciesRequest,
    ) -> Result<v1::Task> {
        let others = input::dependencies(&request.depends_on)?;
        let mut change = self.begin(caller).await?;
        let mut task = change.task(&request.id, None).await?;
        change.depend(&mut task, others).await?;
        change.commit(wire::task(task)).await
    }

    pub(crate) async fn undepend(
        &self,
        caller: Principal,
        request: RemoveDependenciesRequest,
    ) -> Result<v1::Task> {
        let others = input::dependencies(&request.depends_on)?;
        let mut change = self.begin(caller).await?;
        let mut task = change.task(&request.id, None).await?;
        change.writer.remove_dependencies(&task.id, &others).await?;
        task.depends_on.retain(|id| !others.contains(id));
        change.commit(wire::task(task)).await
    }
}

impl Change {
    pub(crate) async fn depend(&mut self, task: &mut Task, mut others: Vec<TaskId>) -> Result<()> {
        others.retain(|id| !task.depends_on.contains(id));
        limits::check(
            "depends_on",
            task.depends_on.len() + others.len(),
            input::DEPENDENCIES,
            "entries",
        )?;
        let known = self.writer.known_tasks(&self.caller, &others).await?;
        if let Some(unknown) = others.iter().find(|id| !known.contains(id)) {
            return Err(no_such_task(unknown).because("unknown_dependency"));
        }
        if let Some(other) = self.closing_a_cycle(&task.id, &others).await?.first() {
            let message = format!("{} cannot depend on {other}: that would be a cycle", task.id);
            return Err(conflict("dependency_cycle", message));
        }
        self.writer.add_dependencies(&task.id, &others).await?;
        task.depends_on.extend(others);
        task.depends_on.sort();
        Ok(())
    }

    /// Those of `others` that `id` cannot depend on.
    pub(crate) async fn closing_a_cycle(
        &mut self,
        id: &TaskId,
        others: &[TaskId],
    ) -> Result<Vec<TaskId>> {
        let mut closing = self.writer.dependants_among(id, others).await?;
        closing.extend(others.contains(id).then(|| id.clone()));
        Ok(closing)
    }
}
