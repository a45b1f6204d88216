//! Adding and reading tasks.

use jiff::Timestamp;
use scrubjay_core::{
    Principal, Result,
    page::Page,
    task::{Task, TaskId, TaskStatus},
    time,
};
use scrubjay_proto::{
    convert::{Enumeration as _, read_optional},
    v1::{self, CreateTaskRequest, GetTaskRequest, ListTasksRequest, ListTasksResponse},
};
use scrubjay_store::tasks::TaskFilter;

use crate::{
    Board,
    change::{conflict, find},
    input, wire,
};

impl Board {
    pub(crate) async fn create(
        &self,
        caller: Principal,
        request: CreateTaskRequest,
    ) -> Result<v1::Task> {
        let mut change = self.begin(caller).await?;
        let mut task = Task {
            id: read_optional("id", request.id.trim())?.unwrap_or_else(TaskId::generate),
            title: input::title(request.title)?,
            description: input::text("description", request.description)?,
            project: change.place(read_optional("project", &request.project)?).await?,
            status: TaskStatus::Todo,
            assignee: input::label("assignee", &request.assignee)?,
            retry_count: 0,
            version: 0,
            depends_on: Vec::new(),
            creator: change.caller.user.clone(),
            created_at: change.now,
            updated_at: change.now,
            lease_expires_at: None,
        };
        if !change.writer.insert_task(&task).await? {
            return Err(conflict(
                "id_taken",
                format!("a task with the id {} exists already", task.id),
            ));
        }
        change.depend(&mut task, input::dependencies(&request.depends_on)?).await?;
        change.commit(wire::task(task)).await
    }

    pub(crate) async fn get(&self, caller: Principal, request: GetTaskRequest) -> Result<v1::Task> {
        let mut reader = self.store.read(&caller.tenant).await?;
        find(&mut reader, &caller, &request.id.parse()?).await.map(wire::task)
    }

    pub(crate) async fn list(
        &self,
        caller: Principal,
        request: ListTasksRequest,
    ) -> Result<ListTasksResponse> {
        let ListTasksRequest { page_size, page_token, status, project, assignee, ready } = request;
        let arguments = ("tasks", status, &project, &assignee, ready);
        let page = Page::<(Timestamp, String)>::new(page_size, &page_token, &arguments)?;
        let filter = TaskFilter {
            id: None,
            status: TaskStatus::read("status", status)?,
            project: read_optional("project", &project)?,
            assignee: Some(input::label("assignee", &assignee)?).filter(|name| !name.is_empty()),
            ready_at: ready.then(time::now),
        };
        let mut reader = self.store.read(&caller.tenant).await?;
        let mut tasks =
            reader.tasks(&caller, &filter, page.after.clone(), page.fetch_size()).await?;
        let next_page_token =
            page.cut(&mut tasks, |task| (task.created_at, task.id.to_string()), bytes)?;
        Ok(ListTasksResponse {
            tasks: tasks.into_iter().map(wire::task).collect(),
            next_page_token,
        })
    }
}

fn bytes(task: &Task) -> usize {
    let ids: usize = task.depends_on.iter().map(|id| id.to_string().len()).sum();
    task.title.len() + task.description.len() + ids
}
